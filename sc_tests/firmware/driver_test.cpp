#include <gmock/gmock.h>

#include <numeric>

#include "driver_fixture.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(DriverTest, RunsAKernelAndLeavesTheInterruptLow) {
  run([&] {
    EXPECT_EQ(gpu->properties.sm_count, 4);
    soc.check_vector_add(stream, 1000);
    EXPECT_TRUE(wl_stream_is_idle(stream));
    EXPECT_FALSE(slot.interrupt.read());
    EXPECT_NEAR(gpu->time_ns, sc_core::sc_time_stamp().to_seconds() * 1e9, 1000);
  });
}

TEST_F(DriverTest, HearsWhatEachKernelTook) {
  run([&] { soc.check_vector_add(stream, 1024); });
  ASSERT_EQ(slot.kernels.size(), 1);
  EXPECT_EQ(slot.kernels[0].warp_instructions, 1024 / 32 * 19);  // vector_add.ptx has 19.
  EXPECT_GT(slot.kernels[0].time_ns, 0);
  EXPECT_GT(slot.kernels[0].energy_nj, 0);
}

TEST_F(DriverTest, FillsAndCopies) {
  run([&] {
    const std::uint64_t data = soc.upload(stream, std::vector<std::uint16_t>{1, 2, 3, 4, 5});
    ASSERT_EQ(wl_stream_fill(stream, data + 2, 0x1234, 2, 4), WL_OK);
    ASSERT_EQ(wl_stream_copy(stream, data + 8, data, 2), WL_OK);
    EXPECT_THAT(soc.download<std::uint16_t>(stream, data, 5), ElementsAre(1, 0x1234, 0x1234, 4, 1));
  });
}

TEST_F(DriverTest, KernelsReachMappedMemory) {
  run([&] {
    auto* words = soc.place(std::vector<std::uint32_t>{1, 2, 3});
    std::uint64_t address = 0;
    ASSERT_EQ(wl_memory_map(gpu, words + 1, 4, &address), WL_OK);
    soc.launch(stream, soc.function(gpu, kPtx, "append"), 1, 1, address, 7);
    soc.finish(stream);
    EXPECT_THAT(std::vector(words, words + 3), ElementsAre(1, 27, 3));
    EXPECT_EQ(wl_memory_free(gpu, address), WL_OK);
  });
}

TEST_F(DriverTest, AllocatesTheFirstGapThatFits) {
  run([&] {
    const std::uint64_t third = wl_mappable_bytes(&gpu->properties) / 3;
    std::uint64_t address = 0;
    ASSERT_EQ(wl_memory_map(gpu, soc.make<int>(), 4, &address), WL_OK);
    const std::uint64_t thirds[] = {soc.allocate(gpu, third), soc.allocate(gpu, third), soc.allocate(gpu, third)};
    expect_refusal(wl_memory_allocate(gpu, 1, &address), WL_OUT_OF_MEMORY, "no free range");
    ASSERT_EQ(wl_memory_free(gpu, thirds[1]), WL_OK);
    EXPECT_EQ(wl_memory_allocate(gpu, third + 1, &address), WL_OUT_OF_MEMORY);
    EXPECT_EQ(wl_memory_allocate(gpu, UINT64_MAX, &address), WL_OUT_OF_MEMORY);

    const std::uint64_t firsts[] = {thirds[0], thirds[2], soc.allocate(gpu, 5), soc.allocate(gpu, third - 512)};
    for (unsigned i = 0; i < 4; ++i) ASSERT_EQ(wl_stream_fill(stream, firsts[i], i + 1, 4, 4), WL_OK);
    for (unsigned i = 0; i < 4; ++i) EXPECT_EQ(value_of(firsts[i]), i + 1);
    expect_refusal(wl_memory_free(gpu, thirds[1]), WL_BAD_ARGUMENT, "no allocation");
    EXPECT_EQ(wl_memory_free(gpu, thirds[0] + 1), WL_BAD_ARGUMENT);
    EXPECT_EQ(wl_memory_allocate(gpu, 0, &address), WL_BAD_ARGUMENT);
    expect_refusal(wl_memory_locate(gpu, thirds[0], &address), WL_BAD_ARGUMENT, "discrete");
  });
}

TEST_F(DriverTest, NamesTheLimitOnAllocations) {
  run([&] {
    for (unsigned i = 0; i < WL_MAX_ALLOCATIONS; ++i) soc.allocate(gpu, 1);
    std::uint64_t address = 0;
    expect_refusal(wl_memory_allocate(gpu, 1, &address), WL_OVER_LIMIT, "WL_MAX_ALLOCATIONS");
  });
}

TEST_F(DriverTest, NamesTheLimitsOnParameters) {
  std::string ptx =
      ".version 8.1\n.target sm_70\n.address_size 64\n.entry large(.param .b8 p[4097]) { ret; }\n.entry many(";
  for (unsigned i = 0; i < WL_MAX_PARAMETERS; ++i) ptx += ".param .u8 p" + std::to_string(i) + ", ";
  ptx += ".param .u8 last) { ret; }";
  run([&] {
    const wl_module module = soc.load(gpu, ptx);
    wl_function function;
    expect_refusal(wl_module_find(&module, "many", &function), WL_OVER_LIMIT, "WL_MAX_PARAMETERS");
    ASSERT_EQ(wl_module_find(&module, "large", &function), WL_OK);
    const std::array<char, WL_ARGUMENT_BYTES + 1> bytes{};
    const wl_argument argument = WL_ARGUMENT(bytes);
    const wl_shape shape = wl_linear_shape(1, 1);
    expect_refusal(wl_stream_launch(stream, &function, &shape, &argument, 1), WL_OVER_LIMIT, "WL_ARGUMENT_BYTES");
  });
}

TEST_F(DriverTest, TakesMoreWorkThanAStreamHolds) {
  run([&] {
    constexpr unsigned kCount = 3 * WL_STREAM_SLOTS;
    const wl_function keep_last = soc.function(gpu, kPtx, "keep_last");
    const std::uint64_t words = soc.allocate(gpu, kCount * 4);
    std::vector<std::uint32_t> expected(kCount);
    std::iota(expected.begin(), expected.end(), 100);
    for (unsigned i = 0; i < kCount; ++i) {
      std::array<std::uint32_t, 250> many{};
      many.back() = expected[i];
      if (i < 20) soc.launch(stream, keep_last, 1, 1, char{}, words + 4 * i, many);
      if (i >= 20) submit(stream, wl_fill_packet(words + 4 * i, expected[i], 4, 4, 0));
    }
    EXPECT_EQ(soc.download<std::uint32_t>(stream, words, kCount), expected);
  });
}

TEST_F(DriverTest, OneStreamFollowsAnother) {
  run([&] {
    const wl_function append = soc.function(gpu, kPtx, "append");
    const std::uint64_t digits = word();
    soc.finish(stream);
    wl_stream* slow = soc.stream(gpu);
    submit(slow, wl_bare_packet(WL_OP_PAUSE, 0));
    soc.launch(slow, append, 1, 1, digits, 1);
    ASSERT_EQ(wl_stream_follow(stream, slow), WL_OK);
    soc.launch(stream, append, 1, 1, digits, 2);

    sc_core::wait(1, sc_core::SC_MS);
    EXPECT_FALSE(wl_stream_is_idle(stream));
    ASSERT_EQ(wl_gpu_service(gpu), WL_OK);
    EXPECT_THAT(slot.other_records, ElementsAre(testing::Field(&wl_record::type, WL_RECORD_PAUSED)));
    wl_packets_resume(&slow->ring);
    EXPECT_EQ(value_of(digits), 12);
  });
}

TEST_F(DriverTest, GoesOnAfterWaitsThatTimedOut) {
  run([&] {
    const std::uint64_t address = word(5);
    submit(stream, wl_bare_packet(WL_OP_PAUSE, 0));
    for (unsigned i = 0; i < 2 * WL_STREAM_SLOTS; ++i) expect_refusal(wl_stream_finish(stream), WL_TIMED_OUT, "timed");
    wl_packets_resume(&stream->ring);
    EXPECT_EQ(value_of(address), 5);
  });
}

TEST_F(DriverTest, PrintsMoreThanTheRecordRingHolds) {
  run([&] {
    soc.launch(stream, soc.function(gpu, kPtx, "say"), 1, 1);
    soc.finish(stream);
  });
  EXPECT_EQ(slot.printed, std::string(8998, ' ') + "11");
}

TEST_F(DriverTest, FindsVariablesAndUnloads) {
  run([&] {
    wl_variable variables[] = {{"a_variable_whose_name_is_so_long_that_it_takes_two_slots_of_the_record_ring", 0, 0},
                               {"first", 0, 0},
                               {"firs", 0, 0}};
    wl_module module;
    const auto load = [&](std::size_t count) {
      return wl_module_load_variables(&module, gpu, "x.ptx", soc.place(kPtx), kPtx.size(), variables, count);
    };
    expect_refusal(load(3), WL_NOT_FOUND, "no variable firs");
    ASSERT_EQ(load(2), WL_OK);
    EXPECT_EQ(variables[0].bytes, 8);
    EXPECT_EQ(value_of(variables[0].address + 4), 33);
    EXPECT_EQ(value_of(variables[1].address), 11);
    EXPECT_EQ(wl_module_unload(&module), WL_OK);
    EXPECT_EQ(gpu->allocation_count, 0);
  });
}

TEST_F(DriverTest, GivesKernelsAHeap) {
  run([&] {
    const std::uint64_t pointer = soc.allocate(gpu, 8);
    ASSERT_EQ(wl_memory_provide_heap(gpu, 4096), WL_OK);
    soc.launch(stream, soc.function(gpu, kPtx, "take"), 1, 1, pointer);
    const std::uint64_t taken = soc.download<std::uint64_t>(stream, pointer, 1)[0];
    ASSERT_EQ(wl_stream_fill(stream, taken, 9, 4, 64), WL_OK);
    EXPECT_EQ(value_of(taken + 60), 9);
  });
}

TEST_F(DriverTest, RefusesBadCodeAndArgumentsAndGoesOn) {
  run([&] {
    const std::string_view bad = ".version 7.0\n.target sm_70\nnonsense";
    wl_module module;
    expect_refusal(wl_module_load(&module, gpu, "bad.ptx", soc.place(bad), bad.size()), WL_BAD_PTX, "bad.ptx:3");

    module = soc.load(gpu, kPtx);
    wl_function function;
    const wl_shape shape = wl_linear_shape(1, 1);
    const std::uint32_t narrow = 0;
    const wl_argument arguments[] = {WL_ARGUMENT(narrow), WL_ARGUMENT(narrow)};
    expect_refusal(wl_module_find(&module, std::string(WL_TEXT_BYTES, 'x').c_str(), &function), WL_OVER_LIMIT, "name");
    expect_refusal(wl_module_find(&module, "absent", &function), WL_NOT_FOUND,
                   "no kernel absent. Give the name after .entry");
    expect_refusal(wl_stream_launch(stream, &function, &shape, nullptr, 0), WL_BAD_ARGUMENT, "no kernel");
    ASSERT_EQ(wl_module_find(&module, "append", &function), WL_OK);
    expect_refusal(wl_stream_launch(stream, &function, &shape, arguments, 1), WL_BAD_ARGUMENT, "number of arguments");
    expect_refusal(wl_stream_launch(stream, &function, &shape, arguments, 2), WL_BAD_ARGUMENT, "size");
    soc.check_vector_add(stream, 100);
  });
}

TEST_F(DriverTest, TellsOfAFaultUntilItIsReset) {
  run([&] {
    const std::uint64_t freed = soc.allocate(gpu, 4);
    ASSERT_EQ(wl_memory_free(gpu, freed), WL_OK);
    soc.launch(stream, soc.function(gpu, kPtx, "append"), 1, 1, freed, 1);
    EXPECT_EQ(wl_stream_finish(stream), WL_FAULTED);
    EXPECT_EQ(gpu->fault, WL_FAULT_ILLEGAL_ADDRESS);
    std::uint64_t address = 0;
    expect_refusal(wl_memory_allocate(gpu, 0, &address), WL_FAULTED, "append");

    ASSERT_EQ(wl_gpu_reset(gpu), WL_OK);
    expect_refusal(wl_stream_finish(stream), WL_BAD_ARGUMENT, "before the last reset");
    soc.check_vector_add(soc.stream(gpu), 100);
  });
}

TEST_F(DriverTest, HearsOfAStrayRead) {
  run([&] {
    const std::uint64_t two = soc.upload(stream, std::vector<float>(2));
    soc.launch(stream, soc.function(gpu, vector_add_ptx(), "vector_add"), 1, 2, word(), two, two, 2);
    soc.finish(stream);
  });
  EXPECT_THAT(slot.warnings, testing::AllOf(HasSubstr("vector_add"), testing::EndsWith("\n")));
}

}  // namespace
}  // namespace warpline::test
