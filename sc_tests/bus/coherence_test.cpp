// What the CPU and a kernel see of each other's writes, in memory that has no DMI.
#include <fmt/core.h>

#include "rig.h"

namespace warpline::test {
namespace {

using sc_core::SC_NS;

constexpr std::string_view kHeader = ".version 7.0\n.target sm_70\n.address_size 64\n";

// For round = 1 to 8: waits until words[0] is the round, sets out[i] = in[i] + 1, and then words[1] to the round.
// The first {} reads words[0] into %r4, the second stores out[i], and the third words[1].
constexpr std::string_view kRelay = R"(
.visible .entry relay(.param .u64 words, .param .u64 in, .param .u64 out) {{
  .reg .b32 %r<8>; .reg .b64 %rd<8>; .reg .pred %p<4>;
  ld.param.u64 %rd1, [words]; ld.param.u64 %rd2, [in]; ld.param.u64 %rd3, [out];
  mov.u32 %r1, %tid.x; mul.wide.u32 %rd4, %r1, 4; add.u64 %rd2, %rd2, %rd4; add.u64 %rd3, %rd3, %rd4;
  setp.eq.u32 %p3, %r1, 0; mov.u32 %r2, 1;
ROUND:
  {};
  setp.ne.u32 %p1, %r4, %r2; @%p1 bra ROUND;
  membar.sys;
  ld.global.u32 %r5, [%rd2]; add.u32 %r5, %r5, 1; {} [%rd3], %r5;
  membar.sys; bar.sync 0;
  @%p3 {};
  add.u32 %r2, %r2, 1; setp.le.u32 %p2, %r2, 8; @%p2 bra ROUND;
  ret;
}})";

// Thread i sets bytes[2 i] to i, after it has read bytes[2 i + 1].
constexpr std::string_view kEvenBytes = R"(
.visible .entry even_bytes(.param .u64 bytes) {
  .reg .b32 %r<4>; .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [bytes]; mov.u32 %r1, %tid.x; mul.wide.u32 %rd2, %r1, 2; add.u64 %rd1, %rd1, %rd2;
  ld.global.u8 %r2, [%rd1+1]; add.u32 %r2, %r2, %r1; st.global.u8 [%rd1], %r2;
  ret;
})";

// Reads data[1], idles for 20,000 cycles, waits until the flag is 1, and then sets data[2] to data[0] + data[1].
// The {} reads the flag into %r4.
constexpr std::string_view kLateLook = R"(
.visible .entry late_look(.param .u64 flag, .param .u64 data) {{
  .reg .b32 %r<8>; .reg .b64 %rd<4>; .reg .pred %p<4>;
  ld.param.u64 %rd1, [flag]; ld.param.u64 %rd2, [data];
  ld.global.u32 %r1, [%rd2+4]; mov.u32 %r2, %clock;
IDLE:
  mov.u32 %r3, %clock; sub.u32 %r3, %r3, %r2; setp.lt.u32 %p1, %r3, 20000; @%p1 bra IDLE;
POLL:
  {}; setp.ne.u32 %p2, %r4, 1; @%p2 bra POLL;
  ld.global.u32 %r5, [%rd2]; add.u32 %r5, %r5, %r1; st.global.u32 [%rd2+8], %r5;
  ret;
}})";

struct Style {
  const char* poll;
  const char* store;
  const char* answer;
};

const auto kStyles = testing::Values(
    Style{"ld.volatile.global.u32 %r4, [%rd1]", "st.global.u32", "st.volatile.global.u32 [%rd1+4], %r2"},
    Style{"ld.acquire.sys.global.u32 %r4, [%rd1]", "st.volatile.global.u32", "st.release.sys.global.u32 [%rd1+4], %r2"},
    Style{"atom.sys.global.add.u32 %r4, [%rd1], 0", "st.global.u32", "red.sys.global.add.u32 [%rd1+4], 1"});

class Flags : public testing::TestWithParam<std::tuple<Style, Mode>> {};
INSTANTIATE_TEST_SUITE_P(Styles, Flags, testing::Combine(kStyles, testing::Values(Mode::timed, Mode::functional)));

TEST_P(Flags, CarryDataBothWaysWhileTheKernelRuns) {
  const Style style = std::get<Style>(GetParam());
  Rig rig({"bus.dmi=false"}, std::get<Mode>(GetParam()));
  unsigned calls = 0;  // The bus lets later transactions overtake.
  rig.spy.before = [&](tlm::tlm_generic_payload& /*payload*/) { sc_core::wait(++calls * 37 % 200, SC_NS); };
  constexpr unsigned kThreads = 256;
  rig.run([&] {
    wl_gpu* gpu = rig.open();
    wl_stream* stream = rig.stream(gpu);
    auto* words = rig.make<std::uint32_t>(2);
    auto* in = rig.make<std::uint32_t>(kThreads);
    auto* out = rig.make<std::uint32_t>(kThreads);
    const std::string ptx = std::string(kHeader) + fmt::format(kRelay, style.poll, style.store, style.answer);
    Rig::launch(stream, rig.function(gpu, ptx, "relay"), 1, kThreads, Rig::map(gpu, words, 8),
                Rig::map(gpu, in, 4 * kThreads), Rig::map(gpu, out, 4 * kThreads));
    for (std::uint32_t round = 1; round <= 8; ++round) {
      sc_core::wait(round * 1700, SC_NS);
      for (unsigned i = 0; i < kThreads; ++i) in[i] = 1000 * round + i;
      words[0] = round;
      for (int tries = 0; words[1] != round; sc_core::wait(3, SC_NS)) ASSERT_LT(++tries, 100'000) << "round " << round;
      for (unsigned i = 0; i < kThreads; ++i) ASSERT_EQ(out[i], 1000 * round + i + 1);
      ASSERT_EQ(words[0], round);
    }
    Rig::finish(stream);
  });
  sc_core::sc_start();
  EXPECT_FALSE(sc_core::sc_pending_activity());
}

class LateLook : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Polls, LateLook,
                         testing::Values("ld.acquire.sys.global.u32 %r4, [%rd1]",
                                         "atom.acquire.sys.global.add.u32 %r4, [%rd1], 0",
                                         "atom.acquire.sys.global.cas.b32 %r4, [%rd1], 1, 2"));

TEST_P(LateLook, AFlagThatIsAlreadyUpAtFirstSightStillBringsItsData) {
  Rig rig({"bus.dmi=false"});
  rig.run([&] {
    wl_gpu* gpu = rig.open();
    wl_stream* stream = rig.stream(gpu);
    auto* flag = rig.make<std::uint32_t>(1);
    auto* data = rig.make<std::uint32_t>(3);
    const std::string ptx = std::string(kHeader) + fmt::format(kLateLook, GetParam());
    const wl_function function = rig.function(gpu, ptx, "late_look");
    const std::array addresses{Rig::map(gpu, flag, 4), Rig::map(gpu, data, 12)};
    data[1] = 100;
    for (std::uint32_t round = 1; round <= 2; ++round) {
      *flag = 0;
      const std::uint64_t read_before = rig.spy.bytes_moved(false, rig.bus_address(data), 12);
      Rig::launch(stream, function, 1, 1, addresses[0], addresses[1]);
      while (rig.spy.bytes_moved(false, rig.bus_address(data), 12) == read_before) sc_core::wait(100, SC_NS);
      sc_core::wait(2000, SC_NS);
      data[0] = round;
      *flag = 1;
      Rig::finish(stream);
      EXPECT_EQ(data[2], 100 + round);
    }
  });
}

TEST(Mirror, WritesOnlyWhatTheKernelWroteAndStaysInsideItsMapping) {
  Rig rig({"memory.shared=true", "bus.dmi=false"});
  constexpr unsigned kThreads = 150, kLead = 37;
  rig.run([&] {
    wl_gpu* gpu = rig.open();
    wl_stream* stream = rig.stream(gpu);
    auto* around = rig.make<std::uint8_t>(1024);
    std::uint8_t* bytes = around + kLead;
    const std::uint64_t first = rig.bus_address(bytes);
    const wl_function function = rig.function(gpu, std::string(kHeader) + std::string(kEvenBytes), "even_bytes");
    const std::uint64_t address = Rig::map(gpu, bytes, 2 * kThreads);
    for (std::uint8_t odd = 1; odd <= 2; ++odd) {  // The second kernel must not use what the first one read.
      for (unsigned i = 0; i < kThreads; ++i) bytes[2 * i + 1] = odd;
      Rig::launch(stream, function, 1, kThreads, address);
      Rig::finish(stream);
      for (unsigned i = 0; i < kThreads; ++i) ASSERT_EQ(bytes[2 * i], i + odd);
    }
    for (const Spy::Access& access : rig.spy.log) {
      if (access.address - rig.bus_address(around) >= 1024) continue;
      EXPECT_GE(access.address, first);
      EXPECT_LE(access.address + access.data.size(), first + 2 * kThreads);
      EXPECT_TRUE(!access.writes || (access.data.size() == 1 && (access.address - first) % 2 == 0));
    }
    EXPECT_EQ(rig.spy.bytes_moved(true, first, 2 * kThreads), 2 * kThreads);
  });
}

}  // namespace
}  // namespace warpline::test
