// Calls, the stack, linking, and what is refused by name.
#include <gmock/gmock.h>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kHeader = ".version 8.0 .target sm_80 .address_size 64 ";

const std::string kFactorial = R"(
  .func (.reg .b32 result) factorial(.reg .b32 n) {
    .reg .pred done; .reg .b32 less;
    mov.b32 result, 1; setp.eq.u32 done, n, 0; @done ret;
    sub.u32 less, n, 1; call (result), factorial, (less); mul.lo.u32 result, result, n;
  })";

isa::Fault fault_in(const std::string& text, unsigned threads = 1) {
  try {
    PtxBench(text).run(threads, Words(threads));
  } catch (const isa::Fault& fault) {
    return fault;
  }
  throw std::logic_error("the kernel ran to its end");
}

TEST(Calls, EachLaneRecursesToItsOwnDepth) {
  const auto expected = [](unsigned t) {
    std::uint32_t product = 1;
    for (unsigned n = 2; n <= t; ++n) product *= n;
    return product;
  };
  EXPECT_EQ(run_every_way("call (%r0), factorial, (%t); st.b32 [%mine], %r0;", 40, Words(40), kFactorial),
            tabulate(40, expected));
}

TEST(Calls, LanesMeetAgainAfterACallThatSomeSkipOrLeaveEarly) {
  const std::string body =
      "setp.lt.u32 %p0, %t, 9; @%p0 call (%r0), factorial, (%t); call (%r0), factorial, (%t);"
      "activemask.b32 %r1; st.b32 [%mine], %r1;";
  EXPECT_THAT(run_every_way(body, 32, Words(32), kFactorial), testing::Each(~0U));
}

TEST(Calls, PointersSendLanesToDifferentFunctionsThatKeepTheirOwnPredicates) {
  const std::string functions = R"(
    .func (.reg .b32 r) twice(.reg .b32 a) { .reg .pred p; setp.gt.u32 p, a, 9; bar.warp.sync -1; selp.b32 r, 0, a, p; }
    .func (.reg .b32 r) square(.reg .b32 a) { .reg .b32 b; mul.lo.u32 b, a, a; bar.warp.sync -1; mov.b32 r, b; }
    .global .u64 table[2] = {twice, square};)";
  const std::string choose =
      "and.b32 %r0, %t, 1; mul.wide.u32 %rd0, %r0, 8; mov.u64 %rd1, table; add.u64 %rd0, %rd0, %rd1;"
      "ld.global.u64 %rd2, [%rd0];";
  const Words expected = tabulate(32, [](unsigned t) { return t % 2 == 1 ? t * t : (t > 9 ? 0 : t); });
  for (const char* call :
       {"p: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r1), %rd2, (%t), p;",
        "p: .calltargets twice, square; call (%r1), %rd2, (%t), p;", "call (%r1), %rd2, (%t), table;"}) {
    EXPECT_EQ(run_every_way(choose + call + "st.b32 [%mine], %r1;", 32, Words(32), functions), expected) << call;
  }
}

TEST(Calls, LocalVariablesKeepTheirAlignmentAndTheirCallersValues) {
  const std::string function = R"(
    .func (.reg .b32 r) address() { .local .align 64 .b8 mine[4]; st.local.b32 [mine], 9; mov.u32 r, mine; })";
  const std::string body =
      ".local .b32 outer; st.local.b32 [outer], 5; call (%r0), address; and.b32 %r0, %r0, 63;"
      "ld.local.b32 %r1, [outer]; st.v2.b32 [%base], {%r0, %r1};";
  EXPECT_THAT(run_every_way(body, 1, Words(2), function), ElementsAre(0, 5));
}

TEST(Calls, ArraysOfAnySizeAndResultsWithAddressesLieOnTheStack) {
  const std::string function = R"(
    .func (.param .b32 result) pick(.reg .b32 index, .param .align 4 .b8 values[]) {
      .reg .b32 at, value, place;
      mov.u32 at, values; mad.lo.u32 at, index, 4, at; ld.local.b32 value, [at];
      mov.u32 place, result; st.local.b32 [place], value;
    })";
  const std::string body =
      ".param .align 4 .b8 list[12]; .param .b32 got; st.param.v2.b32 [list], {7, 8}; st.param.b32 [list+8], 9;"
      "call (got), pick, (%t, list); ld.param.b32 %r0, [got]; st.b32 [%mine], %r0;";
  EXPECT_THAT(run_every_way(body, 3, Words(3), function), ElementsAre(7, 8, 9));
}

TEST(Calls, PredicatesGoInAndComeOut) {
  const std::string function = R"(
    .func (.reg .pred both, .reg .b32 next) f(.reg .b32 a, .reg .pred given) {
      .reg .pred low; add.u32 next, a, 1; setp.lt.u32 low, a, 3; and.pred both, low, given; @low ret; add.u32 next, a, 2;
    })";
  const std::string body =
      "setp.ne.u32 %p0, %t, 1; call (%p1, %r0), f, (%t, %p0); selp.b32 %r1, %r0, 0, %p1; st.b32 [%mine], %r1;";
  EXPECT_THAT(run_every_way(body, 4, Words(4), function), ElementsAre(1, 0, 3, 0));
}

TEST(Calls, StackRestoreGivesBackWhatAllocaTook) {
  const std::string body =
      "mov.b32 %r0, 0; again: stacksave.u64 %rd0; alloca.u64 %rd1, 512, 8; st.local.b32 [%rd1+508], %r0;"
      "ld.local.b32 %r1, [%rd1+508]; stackrestore.u64 %rd0; add.u32 %r0, %r1, 1; setp.lt.u32 %p0, %r0, 50;"
      "@%p0 bra again; st.b32 [%base], %r0;";
  EXPECT_THAT(run_every_way(body, 1, Words(1)), ElementsAre(50));
}

TEST(Calls, AStackOverflowIsNamed) {
  for (const std::string& text :
       {kernel_around("call (%r0), factorial, (100000);", kFactorial), kernel_around("alloca.u64 %rd0, 2000;")}) {
    const isa::Fault fault = fault_in(text);
    EXPECT_EQ(fault.kind(), isa::FaultKind::stack_overflow);
    EXPECT_THAT(fault.what(), HasSubstr("stack of 1024 bytes"));
  }
}

TEST(Calls, OnlyRecursionAndAllocaNeedTheLaunchsStack) {
  const std::string chain = ".func b { .local .b8 x[100]; } .func a { .local .b8 x[20]; call b; }";
  PtxBench bounded(kernel_around("call a; call b;", chain));
  EXPECT_FALSE(bounded.module().kernel("k")->info().uses_stack);
  EXPECT_EQ(bounded.module().kernel("k")->info().local_bytes, 32 + 112);
  PtxBench recursive(kernel_around("call (%r0), factorial, (3);", kFactorial));
  EXPECT_TRUE(recursive.module().kernel("k")->info().uses_stack);
}

TEST(Calls, AWildPointerAndASecondFreeAreNamed) {
  EXPECT_THAT(fault_in(kernel_around("p: .callprototype _ (); call %base, p;")).what(), HasSubstr("not a function"));
  const std::string heap = ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
  EXPECT_THAT(fault_in(kernel_around("call (%rd0), malloc, (8); call free, (%rd0); call free, (%rd0);", heap)).what(),
              HasSubstr("free already"));
}

TEST(Calls, AFunctionThatCannotRunMattersOnlyIfAPointerReachesIt) {
  const std::string functions =
      ".func fine { } .func too_new { griddepcontrol.wait; } .global .u64 t[2] = {fine, too_new};";
  const std::string call = "p: .callprototype _ (); call %rd0, p; st.b32 [%base], 1;";
  EXPECT_THAT(run_every_way("ld.global.u64 %rd0, [t];" + call, 1, Words(1), functions), ElementsAre(1));
  EXPECT_THAT(fault_in(kernel_around("ld.global.u64 %rd0, [t+8];" + call, functions)).what(),
              AllOf(HasSubstr("too_new"), HasSubstr("griddepcontrol.wait")));
}

TEST(Linking, FilesShareVisibleNamesAndKeepTheirOwn) {
  const std::string first = kernel_around(
      "call (%r0), theirs; call (%r1), own; call (%r2), either; ld.global.b32 %r3, [counter];"
      "st.v4.b32 [%base], {%r0, %r1, %r2, %r3};",
      ".extern .func (.reg .b32 r) theirs(); .extern .global .u32 counter;"
      ".func (.reg .b32 r) own() { mov.b32 r, 1; } .weak .func (.reg .b32 r) either() { mov.b32 r, 2; }");
  const std::string second = kHeader + R"(
    .visible .global .u32 counter = 7;
    .func (.reg .b32 r) own() { mov.b32 r, 3; }
    .visible .func (.reg .b32 r) either() { mov.b32 r, 4; }
    .visible .func (.reg .b32 r) original() { call (r), own; }
    .visible .func (.reg .b32 r) theirs();
    .alias theirs, original;)";
  EXPECT_THAT(PtxBench(first + second).run(1, Words(4)), ElementsAre(3, 1, 4, 7));
  EXPECT_THAT(PtxBench(second + first).run(1, Words(4)), ElementsAre(3, 1, 4, 7));
  EXPECT_THAT([&] { PtxBench(second + second); }, ThrowsMessage<isa::CodeError>(HasSubstr("defined twice")));
}

TEST(Refusal, NamesTheFeatureAndItsArchitecture) {
  const auto decode = [](const std::string& body, const std::string& prefix = "") {
    return [=] { static_cast<void>(PtxBench(kernel_around(body, prefix)).module().kernel("k")); };
  };
  for (const char* body :
       {"wgmma.fence.sync.aligned;", "barrier.cluster.arrive;", "mov.u32 %r0, %cluster_ctarank;",
        "ld.shared::cluster.b32 %r0, [%r1];", "cp.async.bulk.commit_group;", "elect.sync %r0|%p0, -1;"}) {
    EXPECT_THAT(decode(body), ThrowsMessage<isa::CodeError>(HasSubstr("came with sm_90"))) << body;
  }
  EXPECT_THAT(decode("tcgen05.wait::ld.sync.aligned;"), ThrowsMessage<isa::CodeError>(HasSubstr("came with sm_100")));
  EXPECT_THAT(decode("call __cudaCDP2LaunchDeviceV2;", ".extern .func __cudaCDP2LaunchDeviceV2;"),
              ThrowsMessage<isa::CodeError>(HasSubstr("dynamic parallelism")));
}

TEST(LineInfo, AFaultNamesTheUsersOwnLine) {
  EXPECT_THAT(fault_in(kernel_around(".loc 2 41 7\ntrap;") + ".file 2 \"solver.cu\"\n").what(),
              HasSubstr("test.ptx:3 (solver.cu:41)"));
}

}  // namespace
}  // namespace warpline::test
