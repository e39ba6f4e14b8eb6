#include "sm_bench.h"

namespace warpline::test {
namespace {

using isa::Action;
using isa::Space;
using isa::Unit;

TEST(Sm, DependentInstructionsAreTheirUnitsLatencyApart) {
  SmConfig config = plain_sm();
  config.units[static_cast<std::size_t>(Unit::fp64)].latency = 300;  // Longer than a sub-core's wheel.
  SmBench bench(config);
  for (const Unit unit : {Unit::integer, Unit::fp32, Unit::fp64, Unit::fp16, Unit::special}) {
    bench.run(repeat(11, compute(unit, 1, 1)));
    EXPECT_EQ(bench.span(), 10 * config.unit(unit).latency);
  }
  EXPECT_EQ(bench.issued[0].front() - bench.started, config.block_start_latency);
}

TEST(Sm, IndependentInstructionsAreBoundByTheirUnitsLanes) {
  SmBench bench;
  for (const Unit unit : {Unit::fp32, Unit::fp64, Unit::special}) {
    bench.run(repeat(11, compute(unit, isa::kNoRegister)));
    EXPECT_EQ(bench.span(), 10 * 32 / bench.config.unit(unit).lanes);
  }
}

TEST(Sm, EachSubCoreIssuesOneInstructionACycle) {
  SmBench bench;
  std::vector<ScriptLine> lines;
  for (int i = 0; i < 50; ++i) lines.insert(lines.end(), {compute(Unit::fp32, 0), compute(Unit::integer, 0)});
  const unsigned warps = 2 * bench.config.resources.sub_cores;

  bench.run(lines, warps);

  EXPECT_EQ(bench.block_span() + 1, 2 * lines.size());
  EXPECT_EQ(bench.count(Counter::warp_instructions), warps * lines.size());
  EXPECT_EQ(bench.count(Counter::lanes_fp32), warps * 50 * 32);
}

TEST(Sm, TimesADataFreeScriptOf64Lanes) {
  SmConfig config = plain_sm();
  config.resources.warp_width = 64;
  SmBench bench(config);
  std::vector<ScriptLine> lines = repeat(10, compute(Unit::fp32, isa::kNoRegister));
  lines.insert(lines.end(), {access(Action::load, Space::global, 1, 0x1000, 4, 64), use(1)});

  bench.run(lines);

  const std::vector<Cycle>& issued = bench.issued[0];
  EXPECT_EQ(issued[9] - issued[0], 9 * 64 / config.unit(Unit::fp32).lanes);
  EXPECT_EQ(issued[11] - issued[10],
            config.pass_latency + bench.round_trip());  // It waits for the second of two lines.
  EXPECT_EQ(bench.checker.read_sectors(), 64 * 4 / kSectorBytes);
  EXPECT_EQ(bench.count(Counter::thread_instructions), 64 * lines.size());
}

TEST(Sm, AWaitHoldsTheWarpUntilFewEnoughAccessesAreInFlight) {
  SmBench bench;
  const ScriptLine store = access(Action::store, Space::global, 0, 0x4000, 4);
  ScriptLine wait_for_all_but_one = control(Action::wait);
  wait_for_all_but_one.instruction.wait_limit = 1;
  bench.run({store, store, wait_for_all_but_one, control(Action::wait)});

  const std::vector<Cycle>& issued = bench.issued[0];
  EXPECT_EQ(issued[2], issued[0] + bench.round_trip());
  EXPECT_EQ(issued[3], issued[1] + bench.round_trip());
}

TEST(Sm, ATakenBranchDelaysTheNextInstruction) {
  SmBench bench;
  bench.run({control(Action::branch), use(0)});
  EXPECT_EQ(bench.span(), bench.config.branch_latency + bench.config.jump_latency);
}

TEST(Sm, AFenceForOtherSmsTakesItsLatencyAfterTheLastAnswer) {
  SmBench bench;
  ScriptLine fence = control(Action::wait);
  fence.instruction.unit = Unit::load_store;
  bench.run({access(Action::store, Space::global, 0, 0x4000, 4), fence, use(0)});
  EXPECT_EQ(bench.span(), bench.round_trip() + bench.config.fence_latency);
}

TEST(Sm, AnInstructionCanTakeLongerThanOthersOfItsUnit) {
  SmBench bench;
  ScriptLine late = compute(Unit::integer, 1, 1);
  late.instruction.delay = 9;
  bench.run(repeat(11, late));
  EXPECT_EQ(bench.span(), 10 * (4 + 9));

  ScriptLine wide = compute(Unit::fp32, isa::kNoRegister);
  wide.instruction.passes = 2;
  bench.run(repeat(11, wide));
  EXPECT_EQ(bench.span(), 10 * 2 * 2);
}

TEST(Sm, WarpsStartAndLeaveABarrierOneAfterAnother) {
  SmConfig config = plain_sm();
  config.warp_start_cycles = 5;
  SmBench bench(config);
  bench.run({barrier(), use(0)}, 4);
  for (unsigned warp = 0; warp < 4; ++warp) {
    EXPECT_EQ(bench.issued[warp][0], bench.issued[0][0] + 5 * warp);
    EXPECT_EQ(bench.issued[warp][1], bench.issued[3][0] + config.barrier_latency + 5 * warp);
  }
}

TEST(Sm, ABarrierHoldsEveryWarpUntilTheLastArrives) {
  SmBench bench;
  bench.run({access(Action::load, Space::shared, 1, 0, 128), use(1), barrier(), use(0)}, 4);

  Cycle last_arrival = 0;
  for (const auto& warp : bench.issued) last_arrival = std::max(last_arrival, warp[2]);
  EXPECT_LT(bench.issued[0][2], last_arrival);
  for (const auto& warp : bench.issued) EXPECT_EQ(warp[3], last_arrival + bench.config.barrier_latency);
}

TEST(Sm, EachBankConflictAddsAPassToASharedLoad) {
  SmBench bench;
  for (const unsigned ways : {1, 2, 32}) {
    bench.run({access(Action::load, Space::shared, 1, 0, 4 * ways), use(1)});
    EXPECT_EQ(bench.span(), bench.config.unit(Unit::load_store).latency + (ways - 1) * bench.config.pass_latency);
    EXPECT_EQ(bench.count(Counter::shared_wavefronts), ways);
  }
}

TEST(Sm, SubCoresShareOnePassThroughTheBanksEachCycle) {
  SmBench bench;
  bench.run(repeat(100, access(Action::store, Space::shared, 0, 0, 4)), 8);
  EXPECT_NEAR(bench.block_span(), 800, bench.config.load_store_queue + bench.config.resources.sub_cores);
}

TEST(Sm, ALoadIsReadyWhenItsLastLineIsAnswered) {
  SmBench bench;
  for (const unsigned lines : {1, 4, 32}) {
    const std::uint64_t before = bench.checker.requests();
    bench.run({access(Action::load, Space::global, 1, 0x4000, 4 * lines), use(1)});
    EXPECT_EQ(bench.checker.requests() - before, lines + 1);  // With the invalidation.
    EXPECT_EQ(bench.span(), (lines - 1) * bench.config.pass_latency + bench.round_trip());
  }
}

TEST(Sm, LoadsPassTheDataBanksOnlyWhenTheirDataIsThere) {
  SmBench bench;
  constexpr unsigned kWarps = 4;
  bench.run({access(Action::load, Space::global, 1, 0x4000, 128), use(1)}, kWarps);  // 32 words of one bank.

  // The first load's lines come four a cycle. Then all the passes take turns.
  EXPECT_NEAR(bench.block_span(), bench.round_trip() + 32 / 4.0 + kWarps * 32, 2);
}

TEST(Sm, ABlockExitsAtOnceButDrainsOnlyWhenItsStoresAreAnswered) {
  SmBench bench;
  bench.run({access(Action::store, Space::global, 0, 0x4000, 4)});
  EXPECT_EQ(bench.exited, bench.issued[0][0]);
  EXPECT_EQ(bench.drained, bench.exited + bench.round_trip() - 1);
}

TEST(Sm, StopsIssuingAccessesWhileTheL1HoldsItBack) {
  SmBench bench;
  bench.l1.gap = 10;
  bench.run(repeat(200, access(Action::store, Space::global, 0, 0x4000, 4)));

  EXPECT_GT(bench.checker.held_requests(), 0U);
  EXPECT_EQ(bench.issued[0][199] - bench.issued[0][99], 100 * bench.l1.gap);
  EXPECT_EQ(bench.checker.write_sectors(), 200 * 4);
}

TEST(Sm, TellsTheL2HowManyLanesOfAnAtomicCollide) {
  SmBench bench;
  bench.run({access(Action::atomic, Space::global, 0, 0x4000, 0, 20)});
  EXPECT_EQ(bench.l1.records().back().access.tag.kind, AccessKind::atomic);
  EXPECT_EQ(bench.l1.records().back().access.tag.atomic_rounds, 20);
}

ScriptLine swap_loop(unsigned stride, std::uint8_t bytes = 4) {
  ScriptLine line = access(Action::atomic, Space::shared, 0, 0x140, stride);
  line.instruction.is_swap_loop = true;
  line.access.bytes = bytes;
  return line;
}

// The cycles are an H100's, from its curve shared_atomics.
TEST(Sm, ASwapLoopHoldsItsWarpForARoundForEachLaneOnAWord) {
  SmBench bench;
  for (const auto& [line, cycles] : {std::pair{swap_loop(4), 93.2}, {swap_loop(0), 3038}, {swap_loop(8, 8), 113.3}}) {
    bench.run({line, use(1)});
    EXPECT_NEAR(bench.span(), cycles, 0.02 * cycles);
  }
}

TEST(Sm, SwapLoopsOfManyWarpsTakeTurnsAtAWord) {
  constexpr unsigned kWarps = 32;
  constexpr unsigned kRepeats = 16;
  SmBench bench;
  bench.ordered = false;
  for (const auto& [line, cycles] : {std::pair{swap_loop(4), 45.1}, {swap_loop(0), 1389}}) {
    bench.run(repeat(kRepeats, line), kWarps);
    EXPECT_NEAR(bench.block_span(), cycles * kWarps * kRepeats, 0.1 * cycles * kWarps * kRepeats);
  }
}

TEST(Sm, ConstantsMissOnceAndDistinctAddressesTakeTurns) {
  SmBench bench;
  const ScriptLine uniform = access(Action::load, Space::constant, 1, 0x4000, 0);
  bench.run({uniform, use(1), uniform, use(1), access(Action::load, Space::constant, 1, 0x4000, 4, 8), use(1)});

  const std::vector<Cycle>& issued = bench.issued[0];
  EXPECT_EQ(issued[1] - issued[0], bench.round_trip());
  EXPECT_EQ(issued[3] - issued[2], bench.config.constant_latency);
  EXPECT_EQ(issued[5] - issued[4], bench.config.constant_latency + 7 * bench.config.constant_address_cycles);
  EXPECT_EQ(bench.count(Counter::constant_misses), 1U);
}

TEST(Sm, OneLocalVariableIsOneLineForEachWarp) {
  SmBench bench;
  bench.run({access(Action::store, Space::local, 0, 8, 0)}, 2);

  ASSERT_EQ(bench.l1.records().size(), 3U);
  EXPECT_NE(bench.l1.records()[1].access.line, bench.l1.records()[2].access.line);
  EXPECT_TRUE(bench.l1.records()[2].access.bytes == kWholeLine);
}

TEST(Sm, GivesTheL1WhatEachKernelsSharedMemoryLeaves) {
  SmBench bench;
  bench.run({use(0)}, 1, 10 * kKiB);  // Two such blocks fit.
  bench.run({use(0)});

  ASSERT_EQ(bench.l1.records().size(), 2U);
  EXPECT_EQ(bench.l1.records()[0].access.tag.shared_kib, 32);
  EXPECT_EQ(bench.l1.records()[1].access.tag.shared_kib, 0);
}

TEST(Sm, OlderWarpsCannotStarveAYoungerOne) {
  SmConfig config = plain_sm();
  config.resources.sub_cores = 1;
  config.resources.max_warps = 32;
  SmBench bench(config);
  bench.run(repeat(5000, compute(Unit::fp32, isa::kNoRegister)), 2);

  EXPECT_GT(bench.issued[1].front(), bench.issued[0][1000]);  // Greedy, but not for ever.
  EXPECT_LT(bench.issued[1].front(), bench.issued[0].back());
}

TEST(Sm, RoundRobinAlternatesBetweenWarps) {
  SmConfig config = plain_sm();
  config.resources.sub_cores = 1;
  config.resources.max_warps = 32;
  config.scheduler = "round_robin";
  SmBench bench(config);
  bench.run(repeat(10, compute(Unit::fp32, isa::kNoRegister)), 3);

  for (std::size_t line = 1; line < 10; ++line) EXPECT_GT(bench.issued[0][line], bench.issued[2][line - 1]);
}

TEST(Sm, GreedyThenNextGivesEachWarpItsTurn) {
  SmConfig config = plain_sm();
  config.resources.sub_cores = 1;
  config.resources.max_warps = 32;
  config.scheduler = "greedy_then_next";
  SmBench bench(config);
  std::vector<ScriptLine> lines;
  for (int i = 0; i < 20; ++i) lines.insert(lines.end(), {compute(Unit::fp32, 1, 2), compute(Unit::fp32, 2, 1)});
  bench.run(lines, 6);  // Two would keep the unit busy.

  for (std::size_t line = 1; line < lines.size(); ++line) EXPECT_GT(bench.issued[0][line], bench.issued[5][line - 1]);
}

class ComputeThenLoad : public testing::TestWithParam<const char*> {};

// Eight warps each compute, load and wait. Taking turns, all reach their loads at once, and the unit idles until the
// answers come. In two groups, each computes while the other waits.
TEST_P(ComputeThenLoad, OnlyTwoLevelsHideTheLoads) {
  SmConfig config = plain_sm();
  config.resources.sub_cores = 1;
  config.resources.max_warps = 32;
  config.scheduler = GetParam();
  SmBench bench(config);
  bench.l1.latency = 200;
  constexpr unsigned kRounds = 10, kWork = 40, kWarps = 8;
  std::vector<ScriptLine> lines;
  for (unsigned round = 0; round < kRounds; ++round) {
    lines.insert(lines.end(), kWork, compute(Unit::fp32, isa::kNoRegister, 1));
    lines.push_back(access(Action::load, Space::global, 1, 0, 0));
  }
  lines.push_back(use(1));
  bench.run(lines, kWarps);

  const double waits = config.scheduler == "two_level" ? 1 : kRounds;
  const double expected = kRounds * kWarps * kWork * 2 + waits * bench.round_trip();
  EXPECT_NEAR(bench.block_span(), expected, 0.03 * expected);
}

INSTANTIATE_TEST_SUITE_P(Sm, ComputeThenLoad, testing::Values("round_robin", "two_level"),
                         [](const auto& scheduler) { return scheduler.param; });

TEST(Sm, ExecutingAheadOfIssueChangesNoCycleAndNoCount) {
  std::vector<ScriptLine> lines;
  for (unsigned i = 0; i < 300; ++i) {  // Far more than a trace holds.
    lines.insert(lines.end(), {access(Action::load, Space::global, 1, i * 0x1000, 4 * (i % 33)),
                               access(Action::store, Space::shared, 1, 0, 4 * (i % 5)), compute(Unit::fp64, 2, 2)});
    if (i % 7 == 0 || i > 290) lines.push_back(barrier());
  }
  lines.push_back(use(2));
  SmBench bench;
  bench.run(lines, 9);
  const Cycle in_step = bench.drained - bench.started;

  for (unsigned i = 1; i < bench.config.resources.sub_cores; ++i) bench.run({use(0)});  // Back to the same sub-cores.
  bench.ordered = false;
  bench.run(lines, 9);

  EXPECT_EQ(bench.issued[0][5], bench.issued[0][0]);
  EXPECT_GT(bench.span(), in_step / 2);
  EXPECT_EQ(bench.drained - bench.started, in_step);
  EXPECT_EQ(bench.chip.ledger.of(1 + bench.config.resources.sub_cores), bench.chip.ledger.of(1));
}

TEST(Sm, RunsAnotherBlockAfterAFaultWithLoadsInFlight) {
  SmBench bench;
  ScriptLine trap = use(0);
  trap.faults = true;
  bench.run({access(Action::load, Space::global, 1, 0x4000, 128), trap}, 8);
  EXPECT_EQ(bench.fault, "the script trapped");
  EXPECT_EQ(bench.drained, 0U);

  bench.run({access(Action::load, Space::global, 1, 0x4000, 4), use(1)});
  EXPECT_EQ(bench.span(), bench.round_trip());
  EXPECT_EQ(bench.drained, bench.exited);
}

}  // namespace
}  // namespace warpline::test
