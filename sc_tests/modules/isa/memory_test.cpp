#include <fmt/core.h>
#include <gmock/gmock.h>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Words counting(unsigned count) {
  return tabulate(count, [](unsigned index) { return index; });
}

TEST(Memory, EveryAddressPatternReadsAndWritesTheRightWords) {
  struct Pattern {
    const char* code;  // From %t to an index in %r1.
    unsigned (*index)(unsigned);
  };
  for (const Pattern& pattern : {
           Pattern{"mov.b32 %r1, %t;", [](unsigned t) { return t; }},
           Pattern{"mov.b32 %r1, 5;", [](unsigned) { return 5U; }},
           Pattern{"shr.u32 %r1, %t, 4;", [](unsigned t) { return t / 16; }},
           Pattern{"xor.b32 %r1, %t, 16;", [](unsigned t) { return t ^ 16; }},
           Pattern{"sub.s32 %r1, 63, %t;", [](unsigned t) { return 63 - t; }},
       }) {
    for (const unsigned words : {1, 2, 4}) {
      SCOPED_TRACE(pattern.code + std::to_string(words));
      constexpr unsigned kThreads = 40;  // One full warp and one partial.
      const char* const type = std::array{"b32", "v2.b32", "v4.b32"}[words / 2];
      const char* const values = std::array{"%r4", "{%r4, %r5}", "{%r4, %r5, %r6, %r7}"}[words / 2];
      const std::string body = fmt::format(
          "{0} mad.wide.u32 %rd1, %r1, {1}, %base; mad.wide.u32 %rd2, %t, {1}, %base; mad.lo.u32 %r2, %r1, {1}, tile;"
          "ld.global.{2} {3}, [%rd1]; st.shared.{2} [%r2], {3}; bar.sync 0;"
          "ld.shared.{2} {3}, [%r2]; st.global.{2} [%rd2+1024], {3};",
          pattern.code, 4 * words, type, values);
      const Words result =
          run_every_way(body, kThreads, counting(256 + kThreads * words), ".shared .align 16 .b8 tile[1024];");
      EXPECT_EQ(Words(result.begin() + 256, result.end()), tabulate(kThreads * words, [&](unsigned at) {
                  return pattern.index(at / words) * words + at % words;
                }));
    }
  }
}

TEST(Memory, NarrowLoadsExtendAndNarrowStoresTruncate) {
  EXPECT_THAT(
      run_every_way(
          "prefetch.global.L2 [%base+4096]; ld.s8 %r0, [%base+1]; ld.u16 %r1, [%base+2]; ld.s16 %rd0, [%base+2];"
          "ld.v4.u8 {%h0, %h1, %h2, %h3}, [%base]; st.v4.u8 [%base+4], {%h3, %h2, %h1, %h0};"
          "st.v2.b32 [%base+8], {%r0, %r1}; st.b64 [%base+16], %rd0; st.u8 [%base], %r1;",
          1, {0x8182F304, 0, 0, 0, 0, 0}),
      ElementsAre(0x8182F382, 0x04F38281, 0xFFFFFFF3, 0x8182, 0xFFFF8182, 0xFFFFFFFF));
}

TEST(Memory, OneGenericAccessReachesSeveralSpaces) {
  const std::string body =
      ".local .b32 own[2]; .shared .b32 tile[32]; cvta.local.u64 %rd1, own; cvta.shared.u64 %rd2, tile;"
      "add.s64 %rd2, %rd2, %step; rem.u32 %r1, %t, 3; setp.eq.u32 %p1, %r1, 1; setp.eq.u32 %p2, %r1, 2;"
      "selp.b64 %rd3, %rd1, %mine, %p1; selp.b64 %rd3, %rd2, %rd3, %p2; add.s32 %r2, %t, 100; st.b32 [%rd3], %r2;"
      "ld.local.b32 %r3, [own]; cvta.to.shared.u64 %rd4, %rd2; ld.shared.b32 %r4, [%rd4]; isspacep.shared %p3, %rd3;"
      "@%p1 st.b32 [%mine], %r3; @%p3 st.b32 [%mine], %r4;";
  EXPECT_EQ(run_every_way(body, 32, Words(32)), tabulate(32, [](unsigned t) { return t + 100; }));

  PtxBench bench(kernel_around(body));
  std::vector<isa::MemoryAccess> stores;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action == isa::Action::store) stores.push_back(step.access);
  };
  bench.run(6, Words(6));
  EXPECT_THAT(stores.at(0).lanes, ElementsAre(0b001001, 0b010010, 0b100100, 0));
  EXPECT_EQ(stores[0].address_of(3), PtxBench::kFirstPhysical + 12);
  EXPECT_EQ(stores[0].address_of(5), 20U);
}

TEST(Memory, StepsSayWhereLanesWent) {
  for (const ptx::Options& options : all_options()) {
    PtxBench bench(kernel_around("ld.global.b32 %r0, [%mine+4]; ld.volatile.global.b32 %r1, [%base];"
                                 "xor.b64 %rd1, %mine, 64; st.global.b32 [%rd1], %r0;"),
                   options);
    std::vector<isa::MemoryAccess> accesses;
    bench.on_step = [&](const isa::Step& step) {
      if (step.begin->unit == isa::Unit::load_store) accesses.push_back(step.access);
    };
    bench.run(32, Words(33));
    ASSERT_EQ(accesses.size(), 3U);
    EXPECT_TRUE(accesses[0].linear && !accesses[0].bypasses_l1 && accesses[1].linear && accesses[1].bypasses_l1);
    for (unsigned lane = 0; lane < 32; ++lane) {
      EXPECT_EQ(accesses[0].address_of(lane), PtxBench::kFirstPhysical + 4 * lane + 4);
      EXPECT_EQ(accesses[1].address_of(lane), PtxBench::kFirstPhysical);
      EXPECT_EQ(accesses[2].address_of(lane), PtxBench::kFirstPhysical + 4 * (lane ^ 16));
    }
  }
}

TEST(Memory, VariablesAreInitialised) {
  const std::string variables =
      ".const .f32 grid[2][3] = {{1.0}, {2.0, -0.5}}; .global .u16 shorts[] = {7, 8, 9};"
      ".global .u64 pointer = generic(shorts) + 4; .global .u32 unset;";
  EXPECT_THAT(
      run_every_way(
          "ld.const.f32 %r0, [grid+16]; ld.const.f32 %r1, [grid+4]; ld.global.u64 %rd0, [pointer]; ld.u16 %r2, [%rd0];"
          "cvta.const.u64 %rd1, grid; ld.f32 %r3, [%rd1+12]; ld.u32 %r4, [unset];"
          "st.v4.b32 [%base], {%r0, %r1, %r2, %r3}; st.b32 [%base+16], %r4;",
          1, Words(5, 99), variables),
      ElementsAre(0xBF000000, 0, 9, 0x40000000, 0));
}

TEST(Memory, DynamicSharedMemoryFollowsTheStatic) {
  PtxBench bench(
      kernel_around(".shared .b8 fixed[5]; mov.u32 %r0, extra; mov.u32 %r1, %dynamic_smem_size;"
                    "st.shared.b32 [extra+60], %r1; ld.shared.b32 %r1, [%r0+60]; st.v2.b32 [%base], {%r0, %r1};",
                    ".extern .shared .align 16 .b8 extra[];"));
  const isa::Region buffer = bench.allocate(Words(2));
  bench.launch({.grid = {}, .block = {}, .dynamic_shared_bytes = 64}, {buffer.address});
  EXPECT_THAT(PtxBench::words_in(buffer), ElementsAre(16, 64));
  EXPECT_THROW(bench.launch({.grid = {}, .block = {}, .dynamic_shared_bytes = 60}, {buffer.address}), isa::Fault);
}

TEST(Memory, StructParametersAreReadByFieldAndByIndex) {
  PtxBench bench(
      ".version 8.0 .entry k(.param .u8 flag, .param .align 8 .b8 s[16]) { .reg .b32 %r<4>; .reg .b64 %rd<4>;"
      "ld.param.u64 %rd0, [s]; ld.param.s16 %r0, [s+10]; ld.param.u8 %r1, [flag]; mov.b64 %rd1, s;"
      "mad.wide.u32 %rd1, %r1, 4, %rd1; ld.param.u32 %r2, [%rd1]; st.v2.b32 [%rd0], {%r0, %r2}; }");
  EXPECT_EQ(bench.module().kernel("k")->info().parameters.at(1).offset, 8U);
  const isa::Region buffer = bench.allocate(Words(2));
  bench.launch({}, {0xFF03, buffer.address, 0x12345678'FFFE0000});
  EXPECT_THAT(PtxBench::words_in(buffer), ElementsAre(0xFFFFFFFE, 0x12345678));
}

TEST(Memory, AtomicsApplyEveryLane) {
  EXPECT_THAT(
      run_every_way(".shared .b32 total; atom.global.add.u32 %r0, [%base], %t; red.global.add.f32 [%base+4], 0.5;"
                    "sub.s32 %r1, 7, %t; red.min.s32 [%base+8], %r1; atom.inc.u32 %r0, [%base+12], 9;"
                    "red.add.u64 [%base+16], 0x80000000; add.s32 %r2, %t, 1; atom.cas.b32 %r0, [%base+24], %t, %r2;"
                    "atom.shared.add.u32 %r3, [total], 2; red.max.u32 [%base+28], %r3;",
                    64, Words(8)),
      ElementsAre(63 * 64 / 2, 0x42000000, static_cast<std::uint32_t>(7 - 63), 64 % 10, 0, 32, 64, 126));
}

TEST(Memory, NothingIsLeftOverFromAnEarlierBlock) {
  PtxBench bench(
      kernel_around(".shared .b32 s; .local .b32 l; ld.shared.b32 %r0, [s]; ld.local.b32 %r1, [l];"
                    "lop3.b32 %r3, %r0, %r1, %r2, 0xFE; red.or.b32 [%base], %r3;"
                    "mov.b32 %r2, 1; st.shared.b32 [s], %r2; st.local.b32 [l], %r2; st.b32 [%base+4], %r2;"));
  const isa::Region buffer = bench.allocate(Words(2));
  const auto* const address = reinterpret_cast<const std::byte*>(&buffer.address);
  const auto grid = bench.module().kernel("k")->launch({.grid = {2}, .block = {}}, {address, address + 8}, bench);
  for (const unsigned index : {0, 1}) {
    const auto block = grid->start_block(index, 0);
    for (isa::Step step; !step.exited;) block->step(0, step);
  }
  EXPECT_THAT(PtxBench::words_in(buffer), ElementsAre(0, 1));
}

void expect_fault(const std::string& body, isa::FaultKind kind, const testing::Matcher<std::string>& message,
                  std::uint64_t slack = 0) {
  for (const ptx::Options& options : all_options()) {
    PtxBench bench(kernel_around(body, ".const .b32 table[4];"), options);
    bench.slack = slack;
    try {
      bench.run(64, Words(64));
      ADD_FAILURE() << "no fault in " << body;
    } catch (const isa::Fault& fault) {
      EXPECT_EQ(fault.kind(), kind) << body;
      EXPECT_THAT(fault.what(), message);
    }
  }
}

TEST(Faults, NameTheThreadTheInstructionAndTheNearestAllocation) {
  expect_fault(
      "\nst.global.b32   [%mine+8], %t;", isa::FaultKind::illegal_address,
      "kernel k, block (0,0,0), thread (62,0,0): 'st.global.b32 [%mine+8], %t' at test.ptx:3 writes 4 bytes at "
      "0x200020100, 0 bytes past the end of the 256-byte allocation at 0x200020000",
      1024);
}

TEST(Faults, EverySpaceHasBounds) {
  constexpr auto kIllegal = isa::FaultKind::illegal_address;
  expect_fault("ld.global.b32 %r0, [%mine-4];", kIllegal, HasSubstr("4 bytes before the 256-byte"));
  expect_fault("ld.b32 %r0, [0];", kIllegal, HasSubstr("reads 4 bytes at 0x0"), 1024);
  expect_fault("cvt.u64.u32 %rd0, %t; shl.b64 %rd0, %rd0, 32; add.s64 %rd0, %rd0, %base; ld.global.b32 %r0, [%rd0];",
               kIllegal, HasSubstr("thread (1,0,0)"));
  expect_fault(".shared .b32 s[63]; st.shared.b32 [%step], %t;", kIllegal,
               AllOf(HasSubstr("(63,0,0)"), HasSubstr("shared memory, which has 252")));
  expect_fault(".local .b32 l[2]; ld.local.b32 %r0, [%step];", kIllegal,
               AllOf(HasSubstr("(2,0,0)"), HasSubstr("local memory")));
  expect_fault("ld.const.b32 %r0, [%step];", kIllegal, AllOf(HasSubstr("(4,0,0)"), HasSubstr("constant memory")));
  expect_fault("red.add.u32 [%mine+4], 1;", kIllegal, HasSubstr("(63,0,0)"), 1024);
}

TEST(Faults, AccessesMustBeAligned) {
  expect_fault("ld.global.b64 %rd0, [%mine];", isa::FaultKind::misaligned_address, HasSubstr("thread (1,0,0)"));
  expect_fault(".shared .b32 s[99]; st.shared.b32 [%step+2], %t;", isa::FaultKind::misaligned_address,
               HasSubstr("offset 2"));
}

TEST(Faults, TrapsAndStuckBarriersEndTheKernel) {
  expect_fault("setp.eq.u32 %p0, %t, 40; @%p0 trap;", isa::FaultKind::trap, HasSubstr("thread (40,0,0): '@%p0 trap'"));
  expect_fault("shr.u32 %r0, %t, 5; bar.sync %r0;", isa::FaultKind::deadlock,
               HasSubstr("'bar.sync %r0' at test.ptx:2"));
  expect_fault("bar.sync 1, 128;", isa::FaultKind::deadlock, HasSubstr("can never complete"));
  expect_fault("setp.eq.u32 %p0, %t, 40; @%p0 bar.warp.sync -1; bar.sync 0;", isa::FaultKind::deadlock,
               HasSubstr("can never complete"));
}

TEST(Faults, AReadJustOutsideGivesZerosAndOneWarning) {
  PtxBench bench(kernel_around("ld.global.b32 %r0, [%mine+8]; bar.sync 0; st.global.b32 [%mine], %r0;"));
  bench.slack = 64;
  EXPECT_THAT(bench.run(4, {1, 2, 3, 4}), ElementsAre(3, 4, 0, 0));
  bench.run(4, Words(4));
  EXPECT_THAT(bench.warnings, ElementsAre(AllOf(HasSubstr("thread (2,0,0)"), HasSubstr("16-byte allocation"))));
}

TEST(Faults, MemoryThatIsFreedWhileAKernelRunsIsGone) {
  PtxBench bench(kernel_around("again: st.global.b32 [%mine], %t; bra again;"));
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action == isa::Action::store) bench.free_all();
  };
  EXPECT_THROW(bench.run(32, Words(32)), isa::Fault);
}

}  // namespace
}  // namespace warpline::test
