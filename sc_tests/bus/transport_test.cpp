// The DMA socket, and a GPU that shares the memory behind it.
#include <numeric>

#include "rig.h"

namespace warpline::test {
namespace {

using sc_core::SC_NS, sc_core::SC_US, sc_core::sc_time;

constexpr std::uint32_t kCount = 20000;
constexpr std::uint64_t kArrayBytes = kCount * sizeof(float);
constexpr std::uint64_t kCarveOut = SocBase::kRamBase + SocBase::kShareBytes;

/// Checks a vector add, and gives the kernel's time.
std::uint64_t add_vectors_ns(Rig& rig, wl_stream* stream) {
  rig.check_vector_add(stream, kCount);
  return rig.slots[0].kernels.back().time_ns;
}

double upload_us(Rig& rig, std::size_t bytes) {
  wl_stream* stream = rig.stream(rig.open());
  const std::uint64_t target = Rig::allocate(stream->gpu, bytes);
  rig.spy.log.clear();
  const double start_s = sc_core::sc_time_stamp().to_seconds();
  Rig::check(stream->gpu, wl_stream_upload(stream, target, rig.make<char>(bytes), bytes));
  Rig::finish(stream);
  return (sc_core::sc_time_stamp().to_seconds() - start_s) * 1e6;
}

TEST(Dma, WithDmiTheBusSeesNoTransaction) {
  Rig rig({"memory.shared=true"});
  rig.run([&] { add_vectors_ns(rig, rig.stream(rig.open())); });
  EXPECT_THAT(rig.spy.log, testing::IsEmpty());
}

TEST(Dma, ACopyByDmiTakesItsLatencyForEachByte) {
  Rig rig({"command.host_link_gb_per_s=1000"});
  rig.ram.latency = sc_time(256, SC_NS);  // 1 ns a byte, and the bus adds a sixteenth.
  rig.run([&] { EXPECT_NEAR(upload_us(rig, 1'000'000), 1062.5, 5); });
}

TEST(Dma, BurstsKeepToTheirSizeAndBoundaries) {
  Rig rig({"bus.dmi=false", "bus.burst_bytes=64"});
  rig.run([&] { add_vectors_ns(rig, rig.stream(rig.open())); });
  EXPECT_GT(rig.spy.log.size(), 3 * kArrayBytes / 64);
  for (const Spy::Access& access : rig.spy.log) ASSERT_LE(access.address % 64 + access.data.size(), 64);
}

class Quantum : public testing::TestWithParam<unsigned> {};
INSTANTIATE_TEST_SUITE_P(Microseconds, Quantum, testing::Values(0, 2));

TEST_P(Quantum, LetsACopyRunAheadButNotEndSooner) {
  tlm::tlm_global_quantum::instance().set(sc_time(GetParam(), SC_US));
  Rig rig({"bus.dmi=false", "bus.burst_bytes=256", "command.host_link_gb_per_s=1000"});
  constexpr unsigned kBursts = 1000;  // Of 16 cycles on the bus and 40 in the RAM.
  rig.run([&] { EXPECT_NEAR(upload_us(rig, 256 * kBursts), 56 + 2, 2); });
  std::set<sc_time> moments;
  for (const Spy::Access& access : rig.spy.log) moments.insert(access.time);
  EXPECT_THAT(moments.size(), GetParam() == 0 ? testing::Matcher<std::size_t>(testing::Ge(kBursts)) : testing::Lt(50));
}

class NonBlocking : public testing::TestWithParam<Manner> {};
INSTANTIATE_TEST_SUITE_P(Targets, NonBlocking,
                         testing::Values(Manner::four_phases, Manner::no_end_of_request, Manner::answers_in_the_call,
                                         Manner::completes_in_the_call));

TEST_P(NonBlocking, KeepsToTheBaseProtocol) {
  Rig rig({"memory.shared=true", "bus.dmi=false", "bus.non_blocking=true"});
  rig.spy.manner = GetParam();
  rig.run([&] { add_vectors_ns(rig, rig.stream(rig.open())); });
  EXPECT_EQ(rig.spy.blocking_calls, 0);
  EXPECT_GT(rig.checker.responses(), 3 * kArrayBytes / 128);
  EXPECT_EQ(rig.checker.in_flight(), 0);
}

TEST(Dma, AResetNeverCutsShortACallIntoTheBus) {
  Rig rig({"memory.shared=true", "bus.dmi=false"});
  sc_core::sc_mutex lock;
  rig.spy.before = [&](tlm::tlm_generic_payload& /*payload*/) {
    lock.lock();
    sc_core::wait(5, SC_NS);
    lock.unlock();
  };
  rig.run([&] {
    for (unsigned us = 1; us < 80; us += 6) {
      rig.start_vector_add(rig.stream(rig.open()), kCount);
      sc_core::wait(us, SC_US);
      rig.pulse_reset();
    }
    add_vectors_ns(rig, rig.stream(rig.open()));
  });
}

class BothModes : public testing::TestWithParam<Mode> {};
INSTANTIATE_TEST_SUITE_P(Modes, BothModes, testing::Values(Mode::timed, Mode::functional));

TEST_P(BothModes, WithoutDmiEachByteOfAVectorAddCrossesTheBusOnce) {
  Rig rig({"memory.shared=true"}, GetParam());
  rig.ram.allow_dmi(false);
  rig.run([&] { add_vectors_ns(rig, rig.stream(rig.open())); });
  // The copies write two arrays of the carve-out and read one. The kernel does the reverse.
  EXPECT_EQ(rig.spy.bytes_moved(false, kCarveOut, SocBase::kShareBytes), 3 * kArrayBytes);
  EXPECT_EQ(rig.spy.bytes_moved(true, kCarveOut, SocBase::kShareBytes), 3 * kArrayBytes);
  sc_core::sc_start();
  EXPECT_FALSE(sc_core::sc_pending_activity());
}

TEST_P(BothModes, AfterAnInvalidationEveryWriteIsATransactionUntilDmiIsBack) {
  Rig rig({"memory.shared=true"}, GetParam());
  constexpr std::uint32_t kMany = 10 * kCount;
  rig.run([&] {
    wl_stream* stream = rig.stream(rig.open());
    const std::uint64_t sums = rig.start_vector_add(stream, kMany);
    std::uint64_t first = 0;
    Rig::check(stream->gpu, wl_memory_locate(stream->gpu, sums, &first));
    const auto* in_ram = reinterpret_cast<const float*>(rig.ram.data() + (first - SocBase::kRamBase));
    while (in_ram[kMany / 3] == 0) sc_core::wait(100, SC_NS);
    ASSERT_EQ(in_ram[kMany - 1], 0);

    rig.ram.allow_dmi(false);
    std::vector<float> replayed(in_ram, in_ram + kMany);
    rig.expect_sums(stream, sums, kMany);
    for (const Spy::Access& access : rig.spy.log) {
      if (!access.writes || access.address - first >= kMany * sizeof(float)) continue;
      std::memcpy(&replayed[(access.address - first) / sizeof(float)], access.data.data(), access.data.size());
    }
    EXPECT_TRUE(std::equal(replayed.begin(), replayed.end(), in_ram));

    rig.ram.allow_dmi(true);
    add_vectors_ns(rig, stream);
    rig.spy.log.clear();
    add_vectors_ns(rig, stream);
    EXPECT_THAT(rig.spy.log, testing::IsEmpty());
  });
}

TEST_P(BothModes, ARequestForDmiMayInvalidateOtherPointers) {
  Rig rig({"memory.shared=true"}, GetParam());
  rig.spy.lends_one_pointer = true;
  rig.run([&] {
    wl_stream* stream = rig.stream(rig.open());
    const std::uint64_t sums = rig.start_vector_add(stream, kCount);
    std::uint64_t first = 0;
    Rig::check(stream->gpu, wl_memory_locate(stream->gpu, sums, &first));
    rig.ram.allow_dmi(false);
    rig.expect_sums(stream, sums, kCount);
    EXPECT_EQ(rig.spy.bytes_moved(true, first, kArrayBytes), kArrayBytes);
  });
}

TEST_P(BothModes, DmiMayComeAndGoAtAnyMoment) {
  Rig rig({"memory.shared=true"}, GetParam());
  sc_core::sc_spawn([&] {
    for (unsigned turn = 0;; ++turn) {
      sc_core::wait(300 + turn * 7919 % 5000, SC_NS);
      rig.ram.allow_dmi(turn % 2 == 1);
    }
  });
  rig.run([&] {
    wl_stream* stream = rig.stream(rig.open());
    for (int round = 0; round < 8; ++round) rig.check_vector_add(stream, kCount + round);
  });
  EXPECT_THAT(rig.spy.log, testing::Not(testing::IsEmpty()));
}

TEST_P(BothModes, AKernelThatReachesAHoleInTheBusFaultsAndAResetCuresIt) {
  Rig rig({"memory.shared=true"}, GetParam());
  rig.run([&] {
    wl_stream* stream = rig.stream(rig.open());
    wl_packet map{.opcode = WL_OP_MAP, .flags = WL_FLAG_SOURCE_ON_BUS, .map = {0x7000, kArrayBytes, 0x4000'0000}};
    Rig::check(stream->gpu, wl_stream_submit(stream, &map));
    const std::uint64_t hole = map.map.address;
    Rig::launch(stream, rig.function(stream->gpu, vector_add_ptx(), "vector_add"), 64, 256, hole, hole, hole, kCount);
    EXPECT_NE(wl_stream_finish(stream), WL_OK);
    EXPECT_EQ(stream->gpu->fault, WL_FAULT_BUS_ERROR);
    EXPECT_THAT(stream->gpu->message, testing::ContainsRegex("TLM_ADDRESS_ERROR_RESPONSE for 128 bytes at 0x400"));
    add_vectors_ns(rig, rig.stream(rig.open()));
  });
}

class WithAndWithoutDmi : public testing::TestWithParam<bool> {};
INSTANTIATE_TEST_SUITE_P(Dmi, WithAndWithoutDmi, testing::Bool());

TEST_P(WithAndWithoutDmi, SharedMemoryIsNoFasterThanItsLink) {
  Rig rig({"memory.shared=true", "command.host_link_gb_per_s=2"});
  rig.ram.allow_dmi(GetParam());
  const double reading_ns = 2 * kArrayBytes / 2.0;
  rig.run([&] { EXPECT_NEAR(add_vectors_ns(rig, rig.stream(rig.open())), 1.05 * reading_ns, 0.05 * reading_ns); });
}

TEST_P(WithAndWithoutDmi, LatencyLimitsTheTransactionsThatMayBeOutstanding) {
  Rig rig({"memory.shared=true", "bus.outstanding=4"});
  rig.ram.allow_dmi(GetParam());
  rig.ram.latency = sc_time(GetParam() ? 2000 : 1000, SC_NS);  // Either way, a line takes 1 us.
  const double lines = kArrayBytes / 128.0;
  rig.run([&] {
    // Whether the sums go out before the kernel ends is up to the L2.
    EXPECT_THAT(add_vectors_ns(rig, rig.stream(rig.open())),
                testing::AllOf(testing::Ge(2 * lines * 1000 / 4), testing::Le(3.1 * lines * 1000 / 4)));
  });
}

TEST(SharedMemory, AnotherMasterOnTheBusSlowsAKernel) {
  Rig rig({"memory.shared=true", "bus.dmi=false"});
  rig.run([&] {
    wl_stream* stream = rig.stream(rig.open());
    const std::uint64_t alone_ns = add_vectors_ns(rig, stream);
    sc_core::sc_spawn([&rig] {
      for (std::array<char, 16384> burst{};; sc_core::wait(64, SC_NS)) {
        rig.transport(tlm::TLM_READ_COMMAND, SocBase::kRamBase, burst.data(), burst.size());
      }
    });
    EXPECT_GT(add_vectors_ns(rig, stream), 1.5 * alone_ns);
  });
}

}  // namespace
}  // namespace warpline::test
