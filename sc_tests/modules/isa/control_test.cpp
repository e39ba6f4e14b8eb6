// Divergence, barriers, operations across a warp, and calls.
#include <gmock/gmock.h>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// What each of `threads` threads has in %r0 after `body`.
Words results_of(const std::string& body, unsigned threads = 32, const std::string& prefix = "") {
  return run_every_way(body + "st.b32 [%mine], %r0;", threads, Words(threads), prefix);
}

constexpr const char* kOddInP0 = "and.b32 %r9, %t, 1; setp.eq.u32 %p0, %r9, 1;";

TEST(Divergence, PathsMeetAgainWhereverTheirBlocksAreLaidOut) {
  const std::string body =
      kOddInP0 + std::string(
                     "@%p0 bra odd; mov.b32 %r1, 10; join: activemask.b32 %r0; xor.b32 %r0, %r0, %r1; bra done;"
                     "odd: activemask.b32 %r1; bra join; done:");
  EXPECT_EQ(results_of(body), tabulate(32, [](unsigned t) { return t % 2 == 1 ? 0x55555555 : ~10U; }));
}

TEST(Divergence, LanesLeaveALoopOneByOneAndMeetAfterIt) {
  const std::string body =
      "mov.b32 %r1, 0; bra head; after: activemask.b32 %r0; add.s32 %r0, %r0, %r2; bra done;"
      "head: add.s32 %r2, %r2, %r1; add.s32 %r1, %r1, 1; setp.gt.u32 %p0, %r1, %t; @%p0 bra after; bra head; done:";
  EXPECT_EQ(results_of(body), tabulate(32, [](unsigned t) { return t * (t + 1) / 2 - 1; }));
}

TEST(Divergence, LanesThatContinueEarlyWaitForTheRestOfTheIteration) {
  const std::string body = kOddInP0 + std::string(
                                          "mov.b32 %r0, -1; head: activemask.b32 %r1; and.b32 %r0, %r0, %r1; add.s32 "
                                          "%r2, %r2, 1; setp.eq.u32 %p1, %r2, 5;"
                                          "@%p1 bra done; @%p0 bra head; add.s32 %r3, %r3, 1; bra head; done:");
  EXPECT_THAT(results_of(body), Each(~0U));
}

TEST(Divergence, ALoopOfAtomicsThatWaitsForNothingKeepsItsWarpTogether) {
  EXPECT_THAT(results_of(kOddInP0 + std::string(".shared .b32 s; @%p0 bra done; again: atom.shared.add.u32 %r2, [s], 1;"
                                                "add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 50; @%p1 bra again;"
                                                "done: activemask.b32 %r0;")),
              Each(~0U));
}

TEST(Divergence, ALockContendedWithinAWarpIsTakenByEveryThread) {
  const std::string body =
      "spin: atom.cas.b32 %r0, [%base], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;"
      "ld.b32 %r1, [%base+4]; add.s32 %r1, %r1, 1; st.b32 [%base+4], %r1; membar.gl; atom.exch.b32 %r0, [%base], 0;";
  for (const ptx::Options& options : all_options()) {
    EXPECT_THAT(PtxBench(kernel_around(body), options).run(96, Words(2)), ElementsAre(0, 96));
  }
}

TEST(Divergence, LanesCanWaitForEachOtherInAnyOrder) {
  for (const std::string load : {"ld.volatile.b32", "ld.b32"}) {
    const std::string body = "sub.s32 %r1, 3, %t; wait:" + load +
                             " %r0, [%base]; setp.ne.u32 %p0, %r0, %r1; @%p0 bra wait;"
                             "add.s32 %r0, %r0, 1; st.volatile.b32 [%base], %r0; bar.sync 0;";
    EXPECT_THAT(PtxBench(kernel_around(body)).run(4, Words(1)), ElementsAre(4));
  }
}

TEST(Divergence, AnIndexedBranchTakesEachLaneToItsTarget) {
  EXPECT_EQ(results_of("table: .branchtargets a, b, c; rem.u32 %r1, %t, 3; brx.idx %r1, table;"
                       "a: add.s32 %r0, %r0, 1; b: add.s32 %r0, %r0, 1; c: add.s32 %r0, %r0, 1;"),
            tabulate(32, [](unsigned t) { return 3 - t % 3; }));
}

TEST(Warp, ShufflesFollowTheirSegments) {
  const auto shuffle = [](const std::string& mode, const std::string& operands) {
    return results_of("shfl.sync." + mode + ".b32 %r0|%p0, %t, " + operands + ", -1; @!%p0 add.s32 %r0, %r0, 100;");
  };
  EXPECT_EQ(shuffle("up", "3, 0"), tabulate(32, [](unsigned t) { return t >= 3 ? t - 3 : t + 100; }));
  EXPECT_EQ(shuffle("down", "2, 0x181F"), tabulate(32, [](unsigned t) { return t % 8 < 6 ? t + 2 : t + 100; }));
  EXPECT_EQ(shuffle("bfly", "5, 31"), tabulate(32, [](unsigned t) { return t ^ 5; }));
  EXPECT_EQ(shuffle("idx", "19, 0x101F"), tabulate(32, [](unsigned t) { return t / 16 * 16 + 3; }));
}

TEST(Warp, ShufflesInDifferentBranchesExchangeValues) {
  EXPECT_EQ(
      results_of(kOddInP0 +
                 std::string("@%p0 bra odd; add.s32 %r0, %t, 100; shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1; bra done;"
                             "odd: add.s32 %r2, %t, 200; shfl.sync.bfly.b32 %r0, %r2, 1, 31, -1; done:")),
      tabulate(32, [](unsigned t) { return (t ^ 1) + (t % 2 == 1 ? 100 : 200); }));
}

TEST(Warp, SyncOrdersMemoryAcrossBranches) {
  EXPECT_EQ(results_of(
                kOddInP0 +
                std::string(
                    ".shared .b32 s[2]; @%p0 bra odd; st.shared.b32 [s], 7; bar.warp.sync -1; ld.shared.b32 %r0, [s+4];"
                    "bra done; odd: st.shared.b32 [s+4], 8; bar.warp.sync -1; ld.shared.b32 %r0, [s]; done:")),
            tabulate(32, [](unsigned t) { return t % 2 == 1 ? 7 : 8; }));
}

TEST(Warp, VotesCountOnlyMembersThatAreLive) {
  const std::string odd = kOddInP0;
  EXPECT_THAT(results_of(odd + "vote.ballot.sync.b32 %r0, !%p0, -1;", 20), Each(0x55555U));
  EXPECT_EQ(results_of(odd + "selp.b32 %r1, 0xAAAAAAAA, 0x55555555, %p0; vote.sync.all.pred %p1, %p0, %r1; "
                             "vote.sync.uni.pred %p2, %p0, %r1;"
                             "vote.sync.any.pred %p3, %p0, -1; selp.b32 %r0, 1, 0, %p1; @%p2 add.s32 %r0, %r0, 2; @%p3 "
                             "add.s32 %r0, %r0, 4;"),
            tabulate(32, [](unsigned t) { return 6 + t % 2; }));
}

TEST(Warp, MatchesAndReductions) {
  EXPECT_EQ(results_of("shr.u32 %r1, %t, 3; mov.b64 %rd1, {7, %r1}; match.any.sync.b64 %r0, %rd1, -1;"),
            tabulate(32, [](unsigned t) { return 0xFFU << (t / 8 * 8); }));
  EXPECT_THAT(results_of("match.all.sync.b32 %r0|%p0, %t, -1; @!%p0 add.s32 %r0, %r0, 5;"), Each(5U));
  EXPECT_THAT(results_of("sub.s32 %r1, 3, %t; redux.sync.min.s32 %r2, %r1, -1; redux.sync.add.u32 %r0, %t, -1; add.s32 "
                         "%r0, %r0, %r2;"),
              Each(496U - 28));
}

TEST(Barrier, ExitedThreadsCountAsArrived) {
  const Words result = results_of(
      ".shared .b32 s[128]; setp.ge.u32 %p0, %t, 40; @%p0 ret; st.shared.b32 [%step], %t; bar.sync 0;"
      "sub.s64 %rd1, 156, %step; ld.shared.b32 %r0, [%rd1];",
      128);
  EXPECT_EQ(result, tabulate(128, [](unsigned t) { return t < 40 ? 39 - t : 0; }));
}

TEST(Barrier, ReducesPredicatesEvenFromDifferentBranches) {
  const std::string odd = kOddInP0;
  EXPECT_THAT(
      results_of(
          odd +
              "@%p0 bra odd; barrier.red.popc.u32 %r0, 0, %p0; bra done; odd: barrier.red.popc.u32 %r0, 0, %p0; done:",
          70),
      Each(35U));
  EXPECT_THAT(results_of(odd + "bar.red.and.pred %p1, 0, %p0; bar.red.or.pred %p2, 1, !%p0; selp.b32 %r0, 1, 0, %p1; "
                               "@%p2 add.s32 %r0, %r0, 2;",
                         70),
              Each(2U));
}

TEST(Barrier, AProducerArrivesWithoutWaiting) {
  const Words result = results_of(
      ".shared .b32 s; shr.u32 %r1, %t, 5; setp.eq.u32 %p0, %r1, 0; setp.eq.u32 %p1, %r1, 1;"
      "@%p0 bar.sync 1, 64; @%p0 ld.shared.b32 %r0, [s]; @%p1 membar.cta; @%p1 st.shared.b32 [s], 9; @%p1 bar.arrive "
      "1, 64; bar.sync 0;",
      96);
  EXPECT_EQ(result, tabulate(96, [](unsigned t) { return t < 32 ? 9 : 0; }));
}

TEST(SpecialRegisters, DescribeTheThreadAndItsLaunch) {
  PtxBench bench(kernel_around(
      "mad.lo.u32 %r0, %ctaid.z, %nctaid.y, %ctaid.y; mad.lo.u32 %r0, %r0, %nctaid.x, %ctaid.x; mad.lo.u32 %r0, %r0, "
      "%ntid.z, %tid.z;"
      "mad.lo.u32 %r0, %r0, %ntid.y, %tid.y; mad.lo.u32 %r0, %r0, %ntid.x, %t; mad.wide.u32 %rd0, %r0, 16, %base;"
      "mad.lo.u32 %r1, %warpid, WARP_SZ, %laneid; mad.lo.u32 %r2, %nsmid, 10, %smid; add.s32 %r3, %clock_hi, "
      "%globaltimer_lo;"
      "st.v4.b32 [%rd0], {%r1, %r2, %lanemask_le, %r3};"));
  constexpr unsigned kThreads = 3 * 5 * 3;
  const isa::Region buffer = bench.allocate(Words(4 * kThreads * 12));
  bench.launch({.grid = {2, 3, 2}, .block = {3, 5, 3}}, {buffer.address});
  EXPECT_EQ(PtxBench::words_in(buffer), tabulate(4 * kThreads * 12, [](unsigned at) {
              const unsigned thread = at / 4 % kThreads;
              return Words{thread, 50 + at / 4 / kThreads % 5, (2U << thread % 32) - 1, 5 + 9}[at % 4];
            }));
}

TEST(Calls, PassStructsAndReturnFromSeveralPlaces) {
  const std::string functions =
      ".func (.reg .b32 twice) doubled(.reg .b32 x) { add.s32 twice, x, x; ret; }"
      ".func (.param .b32 out) pick(.param .align 4 .b8 pair[8], .param .b32 which) { .reg .b32 %r<3>; .reg .b64 %rd0; "
      ".reg .pred %p0;"
      "  ld.param.b32 %r0, [which]; setp.gt.u32 %p0, %r0, 1; st.param.b32 [out], 0; @%p0 ret;"
      "  mov.b64 %rd0, pair; mad.wide.u32 %rd0, %r0, 4, %rd0; ld.local.b32 %r1, [%rd0]; call (%r2), doubled, (%r1);"
      "  st.param.b32 [out], %r2; ret; }";
  const std::string body =
      "mov.b32 %r0, 77; setp.ne.u32 %p0, %t, 3; { .param .align 4 .b8 a[8]; .param .b32 b; .param .b32 r;"
      "st.param.b32 [a], 10; st.param.b16 [a+4], 1; st.param.b16 [a+6], 2; st.param.b32 [b], %t;"
      "@%p0 call.uni (r), pick, (a, b); @%p0 ld.param.b32 %r0, [r]; }";
  EXPECT_THAT(results_of(body, 4, functions), ElementsAre(20, 0x40002, 0, 77));
}

std::string text_variable(const std::string& name, const std::string& text) {
  std::string declaration = ".global .b8 " + name + "[] = {";
  for (const char c : text) declaration += std::to_string(c) + ",";
  return declaration + "0};";
}

TEST(Calls, PrintfFormatsEachThreadsArguments) {
  PtxBench bench(kernel_around(
      ".local .align 8 .b8 list[40]; st.local.b32 [list], %t; st.local.f64 [list+8], 2.5; st.local.b64 [list+16], word;"
      "st.local.b32 [list+24], 4; st.local.b32 [list+28], 255; st.local.b64 [list+32], -0x100000000; cvta.local.u64 "
      "%rd0, list;"
      "call (%r0), vprintf, (format, %rd0); st.b32 [%mine], %r0;",
      ".extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);" + text_variable("word", "hi") +
          text_variable("format", "%d:%5.2f %-3s|%0*x %lld%% %n\n")));
  EXPECT_THAT(bench.run(2, Words(2)), Each(6U));
  EXPECT_EQ(bench.printed, "0: 2.50 hi |00ff -4294967296% %n\n1: 2.50 hi |00ff -4294967296% %n\n");
}

TEST(Calls, AFailedAssertionSaysWhatAndWhere) {
  PtxBench bench(kernel_around(
      "setp.eq.u32 %p0, %t, 2; @%p0 call __assertfail, (what, file, 12, function, 1);",
      ".extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);" +
          text_variable("what", "i < n") + text_variable("file", "a.cu") + text_variable("function", "void f()")));
  EXPECT_THAT([&] { bench.run(4, Words(4)); },
              testing::ThrowsMessage<isa::Fault>(testing::AllOf(
                  HasSubstr("thread (2,0,0)"), HasSubstr("a.cu:12: void f(): Assertion `i < n` failed"))));
}

}  // namespace
}  // namespace warpline::test
