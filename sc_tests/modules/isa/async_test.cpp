#include <fmt/core.h>
#include <gmock/gmock.h>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using isa::Action;
using isa::Progress;
using isa::Space;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const char* const kShared = ".shared .align 16 .b8 tile[512]; .shared .align 8 .b64 bar;";

/// Each thread fills its 16 bytes of the tile with ones, makes `copy` from %rd0 to %r0, and writes the 16 bytes back.
Words copied(const std::string& copy, const Words& words) {
  return run_every_way(fmt::format(R"(
    mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 16, %r0; mad.wide.u32 %rd0, %t, 16, %base;
    mov.b32 %r1, -1; st.shared.v4.b32 [%r0], {{%r1, %r1, %r1, %r1}};
    {} cp.async.commit_group; cp.async.wait_group 0;
    ld.shared.v4.b32 {{%r1, %r2, %r3, %r4}}, [%r0]; st.global.v4.b32 [%rd0], {{%r1, %r2, %r3, %r4}};)",
                                   copy),
                       32, words, kShared);
}

const Words kDistinct = tabulate(128, [](unsigned index) { return 0x01010101 * (index + 1); });

TEST(AsyncCopy, MovesItsSizeBetweenItsOffsets) {
  EXPECT_EQ(copied("cp.async.cg.shared.global.L2::128B [%r0], [%rd0], 16;", kDistinct), kDistinct);
  EXPECT_EQ(copied("cp.async.ca.shared::cta.global [%r0+8], [%rd0], 8;", kDistinct),
            tabulate(128, [](unsigned index) { return index % 4 < 2 ? ~0U : kDistinct[index - 2]; }));
  EXPECT_EQ(copied("createpolicy.fractional.L2::evict_first.b64 %rd1, 0.5;"
                   "cp.async.ca.shared.global.L2::cache_hint [%r0], [%rd0+12], 4, %rd1;",
                   kDistinct),
            tabulate(128, [](unsigned index) { return index % 4 != 0 ? ~0U : kDistinct[index + 3]; }));
}

TEST(AsyncCopy, FillsWhatItDoesNotReadWithZeros) {
  Words wanted = kDistinct;
  auto* const bytes = reinterpret_cast<unsigned char*>(wanted.data());
  for (unsigned thread = 0; thread < 32; ++thread)
    std::fill(bytes + 16 * thread + thread % 17, bytes + 16 * thread + 16, 0);
  EXPECT_EQ(copied("rem.u32 %r5, %t, 17; cp.async.cg.shared.global [%r0], [%rd0], 16, %r5;", kDistinct), wanted);
  EXPECT_EQ(
      copied("setp.ge.u32 %p0, %t, 3; selp.b64 %rd1, 1, %rd0, %p0; cp.async.cg.shared.global [%r0], [%rd1], 16, %p0;",
             kDistinct),
      tabulate(128, [](unsigned index) { return index < 12 ? kDistinct[index] : 0; }));
}

TEST(AsyncCopy, MayReadUpToTheEndOfAnAllocation) {
  const std::string body =
      "cp.async.cg.shared.global [tile], [%base+16], 16, 4; cp.async.wait_all; ld.shared.v2.b32 {%r0, %r1}, [tile]; "
      "st.v2.b32 [%base], {%r0, %r1};";
  EXPECT_THAT(run_every_way(body, 1, {1, 2, 3, 4, 5}, kShared), ElementsAre(5, 0, 3, 4, 5));
}

TEST(AsyncCopy, ReportsBothOfItsSidesAndHoldsNoRegister) {
  PtxBench bench(
      kernel_around("mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 8, %r0; cp.async.ca.shared.global [%r0], [%mine], 4;"
                    "cp.async.commit_group; cp.async.wait_group 2;",
                    kShared));
  std::vector<Action> actions;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action != Action::compute) actions.push_back(step.begin->action);
    EXPECT_FALSE(step.begin->ordered);
    EXPECT_EQ(step.begin->wait_limit, step.begin->action == Action::wait_for_copies ? 2 : 0);
    if (step.begin->action != Action::copy) return;
    EXPECT_EQ(step.begin->writes[0], isa::kNoRegister);
    EXPECT_EQ(step.access.lanes_in(Space::global), 0xFFU);
    EXPECT_EQ(step.access.lanes_in(Space::shared), 0xFFULL << 32);
    EXPECT_EQ(step.access.address_of(7), PtxBench::kFirstPhysical + 28);
    EXPECT_EQ(step.access.address_of(32 + 7), 56U);
  };
  bench.run(8, Words(32));
  EXPECT_THAT(actions, ElementsAre(Action::copy, Action::commit_copies, Action::wait_for_copies));
}

auto running(const std::string& body) {
  return [=] { PtxBench(kernel_around(body, kShared)).run(1, Words(8)); };
}

TEST(AsyncCopy, IsChecked) {
  const auto faults = [](const char* message) { return ThrowsMessage<isa::Fault>(HasSubstr(message)); };
  EXPECT_THAT(running("cp.async.cg.shared.global [tile+1024], [%base], 16;"), faults("writes 16 bytes at offset 1024"));
  EXPECT_THAT(running("cp.async.cg.shared.global [tile], [%base+32], 16;"), faults("0 bytes past the end"));
  EXPECT_THAT(running("cp.async.cg.shared.global [tile], [%base+4], 16, 4;"), faults("is misaligned"));
  EXPECT_THAT(running("cp.async.ca.shared.global [tile], [%base], 4, 5;"), faults("reads 5 bytes for a copy of 4"));
  EXPECT_THAT(running("cp.async.cg.shared.global [tile], [%base], 8;"),
              ThrowsMessage<isa::CodeError>(HasSubstr("cannot have this size")));
}

TEST(MemoryBarrier, CountsArrivalsAndDrops) {
  const auto record = [](unsigned word, const char* test) {
    return fmt::format("mbarrier.test_wait{}; selp.b32 %r0, 1, 0, %p0; st.b32 [%base+{}], %r0;", test, 4 * word);
  };
  const char* const by_state = ".shared.b64 %p0, [bar], %rd0";
  const std::string body =
      "mbarrier.init.shared.b64 [bar], 7; cvta.shared.u64 %rd1, bar;" + record(0, ".parity.b64 %p0, [%rd1], 1") +
      "mbarrier.arrive.noComplete.shared.b64 _, [bar], 2; mbarrier.arrive_drop.noComplete.b64 %rd0, [%rd1], 3;"
      "mbarrier.pending_count.b64 %r0, %rd0; st.b32 [%base+4], %r0;"
      "cp.async.mbarrier.arrive.shared.b64 [bar]; cp.async.mbarrier.arrive.noinc.shared.b64 [bar];" +
      record(2, by_state) + "mbarrier.arrive.release.cta.shared.b64 _, [bar];" + record(3, by_state) +
      record(4, ".parity.b64 %p0, [%rd1], 1") +
      "mbarrier.arrive.noComplete.shared.b64 %rd0, [bar], 1; mbarrier.pending_count.b64 %r0, %rd0; st.b32 [%base+20], "
      "%r0;"
      "mbarrier.inval.shared.b64 [bar];";
  EXPECT_THAT(run_every_way(body, 1, Words(6), kShared), ElementsAre(1, 5, 0, 1, 0, 4));
}

TEST(MemoryBarrier, LanesOfOneWarpCanWaitForEachOther) {
  const Words result = run_every_way(R"(
    setp.eq.u32 %p0, %t, 0; @%p0 mbarrier.init.shared.b64 [bar], 1; bar.sync 0;
    setp.eq.u32 %p0, %t, 33; @%p0 bra produce;
    wait: mbarrier.test_wait.parity.shared.b64 %p1, [bar], 0; @!%p1 bra wait;
    ld.shared.b32 %r0, [tile]; st.b32 [%mine], %r0; ret;
    produce: st.shared.b32 [tile], 9; mbarrier.arrive.shared.b64 _, [bar];)",
                                     64, Words(64), kShared);
  EXPECT_EQ(result, tabulate(64, [](unsigned thread) { return thread == 33 ? 0 : 9; }));
}

TEST(MemoryBarrier, TellsTheSmWhenAWarpIsStuck) {
  PtxBench bench(
      kernel_around(R"(mbarrier.init.shared.b64 [bar], 32; mbarrier.test_wait.parity.shared.b64 %p0, [bar], 0;
    mbarrier.arrive.shared.b64 %rd0, [bar]; mbarrier.test_wait.shared.b64 %p0, [bar], %rd0;)",
                    kShared));
  std::vector<Progress> seen;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action >= Action::poll && step.begin->ordered) seen.push_back(step.progress);
  };
  bench.run(32, Words(1));
  EXPECT_THAT(seen, ElementsAre(Progress::none, Progress::stuck, Progress::phase_complete, Progress::phase_complete));
}

TEST(MemoryBarrier, OneLaneIsStuckOnlyOnceTheOthersWaitForIt) {
  PtxBench bench(kernel_around(R"(setp.ne.u32 %p0, %t, 0; @%p0 bra others; mbarrier.init.shared.b64 [bar], 1;
    wait: mbarrier.test_wait.parity.shared.b64 %p1, [bar], 0; add.u32 %r0, %r0, 1; setp.lt.and.u32 %p1, %r0, 6, !%p1;
    @%p1 bra wait;
    others: bar.warp.sync -1;)",
                               kShared));
  std::vector<Progress> seen;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action == Action::poll) seen.push_back(step.progress);
  };
  bench.run(32, Words(1));
  EXPECT_EQ(seen.front(), Progress::none);
  EXPECT_EQ(seen.back(), Progress::stuck);
}

TEST(MemoryBarrier, NamesMisuse) {
  EXPECT_THAT(running("mbarrier.arrive.shared.b64 _, [bar];"),
              ThrowsMessage<isa::Fault>(HasSubstr("was not initialised")));
  EXPECT_THAT(running("mbarrier.init.shared.b64 [bar], 0x100000;"),
              ThrowsMessage<isa::Fault>(HasSubstr("at most 1048575")));
  EXPECT_THAT(running("mbarrier.init.shared.b64 [bar], 2; mbarrier.arrive.noComplete.shared.b64 _, [bar], 3;"),
              ThrowsMessage<isa::Fault>(HasSubstr("a count of 3, where the barrier takes at most 2")));
}

TEST(CacheHints, APrefetchReportsTheLanesThatHaveMemoryAndNeverFaults) {
  PtxBench bench(
      kernel_around(R"(prefetch.global.L1 [%mine]; prefetch.global.L2::evict_last [%mine+4]; prefetchu.L1 [%mine+8];
    cvta.shared.u64 %rd0, tile; prefetch.L2 [%rd0];)",
                    kShared));
  std::vector<std::pair<isa::LaneMask, bool>> seen;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action != Action::prefetch) return;
    seen.emplace_back(step.access.lanes_in(Space::global) | step.access.lanes_in(Space::shared),
                      step.access.bypasses_l1);
  };
  bench.run(32, Words(4));
  EXPECT_EQ(seen, (decltype(seen){{15, false}, {7, true}, {3, false}, {0, true}}));
}

TEST(CacheHints, ChangeNoData) {
  EXPECT_THAT(run_every_way(R"(
    createpolicy.range.L2::evict_last.L2::evict_first.b64 %rd0, [%base], 128, 256; createpolicy.cvt.L2.b64 %rd1, %rd0;
    createpolicy.fractional.L2::evict_last.b64 %rd2;
    ld.global.nc.L1::no_allocate.L2::cache_hint.L2::256B.b32 %r0, [%base], %rd0; ld.global.cs.nc.b32 %r1, [%base+4];
    ld.global.L1::evict_first.b32 %r2, [%base+8]; fence.proxy.alias; membar.proxy.alias; fence.acq_rel.sys; fence.cta;
    applypriority.global.L2::evict_normal [%base], 128; discard.global.L2 [%base+128], 128;
    st.global.L1::evict_last.L2::cache_hint.b32 [%base+12], %r0, %rd1; st.release.gpu.b32 [%base+16], %r1;
    red.global.add.L2::cache_hint.u32 [%base+20], %r2, %rd2;)",
                            1, {1, 2, 3, 0, 0, 10}),
              ElementsAre(1, 2, 3, 1, 2, 13));
}

TEST(Windows, KernelParametersLieWithinGlobalMemory) {
  EXPECT_THAT(run_every_way(R"(
    cvta.param.u64 %rd0, data; cvta.shared.u64 %rd1, tile;
    isspacep.param %p0, %rd0; isspacep.global %p1, %rd0; isspacep.global %p2, %rd1; isspacep.param %p3, %base;
    selp.b32 %r0, 1, 0, %p0; selp.b32 %r1, 1, 0, %p1; selp.b32 %r2, 1, 0, %p2; selp.b32 %r3, 1, 0, %p3;
    st.v4.b32 [%base], {%r0, %r1, %r2, %r3};
    cvta.to.global.u64 %rd0, %rd0; ld.global.b32 %r0, [%rd0+4]; st.b32 [%base+16], %r0;)",
                            1, Words(5), kShared),
              ElementsAre(1, 1, 0, 0, PtxBench::kFirstAddress >> 32));
}

}  // namespace
}  // namespace warpline::test
