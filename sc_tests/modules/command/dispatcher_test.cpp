#include <gmock/gmock.h>

#include "firmware_bench.h"

namespace warpline::test {
namespace {

Cycle duration(const KernelRun& run) { return run.end_cycle - run.start_cycle; }

TEST(Dispatcher, AKernelLastsItsStartItsWavesAndItsEnd) {
  FirmwareBench bench;
  bench.run([&] {
    bench.submit(0, launch(1, 1024));
    bench.submit(0, launch(3 * 2 * kSms, 1024));  // Three waves of two blocks for each SM.
    bench.finish(0);
  });

  const Cycle overhead = bench.config.kernel_start_cycles + bench.config.kernel_end_cycles;
  ASSERT_EQ(bench.finished.size(), 2U);
  EXPECT_EQ(duration(bench.finished[0]), overhead + kBlockCycles);
  // One block is dealt each cycle, and a place is refilled in the cycle after it frees.
  EXPECT_EQ(duration(bench.finished[1]), overhead + 3 * kBlockCycles + (2 * kSms - 1) + 2);
  EXPECT_NEAR(bench.finished[1].start_ns - bench.finished[0].end_ns, bench.config.packet_ns + bench.config.launch_ns,
              1);
}

TEST(Dispatcher, APreparedLaunchStartsSooner) {
  FirmwareBench bench;
  bench.run([&] {
    wl_packet prepared = launch(1, 32);
    prepared.flags |= WL_FLAG_PREPARED;
    bench.submit(0, launch(1, 32));
    bench.submit(0, prepared);
    bench.finish(0);
  });

  const CommandConfig& config = bench.config;
  EXPECT_EQ(duration(bench.finished.at(1)), config.prepared_start_cycles + kBlockCycles + config.kernel_end_cycles);
  EXPECT_NEAR(bench.finished[1].start_ns - bench.finished[0].end_ns, config.packet_ns, 1);
}

TEST(Dispatcher, DealsBlocksAtAFractionalRate) {
  CommandConfig config;
  config.blocks_per_cycle = 0.25;
  FirmwareBench bench(config);
  bench.run([&] {
    bench.submit(0, launch(1, 32));
    bench.submit(0, launch(101, 32));
    bench.finish(0);
  });

  EXPECT_EQ(duration(bench.finished.at(1)) - duration(bench.finished[0]), 100 * 4);
}

TEST(Dispatcher, OccupancyIsBoundByBlocksThreadsRegistersAndSharedMemory) {
  FirmwareBench bench;
  const auto resident = [&](const wl_packet& kernel) {
    bench.sms[0].most_blocks = 0;
    bench.submit(0, kernel);
    bench.finish(0);
    EXPECT_EQ(bench.finished.back().blocks_per_sm, bench.sms[0].most_blocks);
    return bench.sms[0].most_blocks;
  };
  // As CUDA's occupancy calculator gives for compute capability 7.0.
  bench.run([&] {
    EXPECT_EQ(resident(launch(200, 32)), 32U);
    EXPECT_EQ(resident(launch(200, 288)), 7U);
    EXPECT_EQ(resident(launch(200, 256, 65)), 3U);
    EXPECT_EQ(resident(launch(200, 64, 0, 20000)), 4U);
  });
}

TEST(Dispatcher, KernelsOfDifferentStreamsShareAnSm) {
  FirmwareBench bench;
  bench.run([&] {
    bench.submit(1, launch(kSms, 1024));
    bench.submit(2, launch(kSms, 1024));
    bench.finish(2);
  });

  ASSERT_EQ(bench.finished.size(), 2U);
  EXPECT_EQ(bench.finished[1].stream, 2U);
  EXPECT_LT(bench.finished[1].start_cycle, bench.finished[0].end_cycle);
  for (const StandInSm& sm : bench.sms) EXPECT_EQ(sm.most_blocks, 2U);
  EXPECT_EQ(bench.chip.ledger.of(2)[Counter::sm_active_cycles], kSms * kBlockCycles);
}

TEST(Dispatcher, KernelsThatShareAnSmShareItsRegistersAndWarps) {
  // A block takes 40,960 of the 65,536 registers, or two take 48 of the 64 warps.
  const std::array pairs{std::pair{launch(kSms, 512, 80), 1U}, std::pair{launch(2 * kSms, 768, 16), 2U}};
  FirmwareBench bench;
  bench.run([&] {
    for (const auto& [kernel, blocks] : pairs) {
      for (const unsigned stream : {1, 2}) bench.submit(stream, kernel);
      bench.finish(2);
      EXPECT_EQ(bench.sms[0].most_blocks, blocks);
    }
  });
}

std::vector<std::size_t> most_blocks(const FirmwareBench& bench) {
  std::vector<std::size_t> blocks;
  blocks.reserve(bench.sms.size());
  for (const StandInSm& sm : bench.sms) blocks.push_back(sm.most_blocks);
  return blocks;
}

class Placement : public testing::TestWithParam<std::pair<const char*, std::vector<std::size_t>>> {};

TEST_P(Placement, OfSixSmallBlocksAfterALargeOne) {
  FirmwareBench bench({.block_placement = GetParam().first, .bus = {}});
  bench.run([&] {
    bench.submit(1, launch(1, 1024));
    bench.submit(2, launch(6, 256));
    bench.finish(2);
  });
  EXPECT_EQ(most_blocks(bench), GetParam().second);
}

INSTANTIATE_TEST_SUITE_P(Dispatcher, Placement,
                         testing::Values(Placement::ParamType{"round_robin", {2, 2, 2, 1}},
                                         Placement::ParamType{"emptiest", {1, 2, 2, 2}},
                                         Placement::ParamType{"packed", {5, 2, 0, 0}}),
                         [](const auto& placement) { return placement.param.first; });

CommandConfig three_to_one() { return {.sm_sharing = "partitioned", .sm_shares = {3, 1}, .bus = {}}; }

TEST(Dispatcher, EachStreamRunsOnItsOwnShareOfTheSmsAtOnce) {
  FirmwareBench bench(three_to_one());
  bench.run([&] {
    for (const unsigned stream : {1, 2}) bench.submit(stream, launch(12, 1024));
    bench.finish(2);
  });

  const Cycle overhead = bench.config.kernel_start_cycles + bench.config.kernel_end_cycles;
  ASSERT_EQ(bench.finished.size(), 2U);
  EXPECT_NEAR(duration(bench.finished[0]), overhead + 2 * kBlockCycles, 20);  // Six at a time, and two.
  EXPECT_NEAR(duration(bench.finished[1]), overhead + 6 * kBlockCycles, 20);
  EXPECT_LT(bench.finished[1].start_cycle, bench.finished[0].start_cycle + kBlockCycles / 10);
}

TEST(Dispatcher, TheDefaultStreamAndACooperativeGridHaveEveryPartition) {
  FirmwareBench bench(three_to_one());
  bench.run([&] {
    bench.submit(0, launch(2 * kSms, 1024));
    bench.finish(0);
    wl_packet workspace = packet(WL_OP_MAP), cooperative = launch(2 * kSms, 1024);
    workspace.map = {0x10000, WL_GRID_WORKSPACE_BYTES, 0};
    cooperative.launch.grid_workspace = workspace.map.address;
    bench.submit(2, workspace);
    bench.submit(2, cooperative);
    bench.finish(2);
  });
  ASSERT_EQ(bench.finished.size(), 2U);
  for (const KernelRun& run : bench.finished) EXPECT_LT(duration(run), 2 * kBlockCycles);
}

TEST(Dispatcher, TimeSpentWaitingForRoomIsNotPartOfAKernel) {
  FirmwareBench bench;
  bench.run([&] {
    bench.submit(1, launch(kSms, 32, 0, 90000));
    bench.submit(2, launch(kSms, 32, 0, 90000));
    bench.finish(2);
  });

  ASSERT_EQ(bench.finished.size(), 2U);
  EXPECT_EQ(bench.sms[0].most_blocks, 1U);
  EXPECT_NEAR(duration(bench.finished[1]), duration(bench.finished[0]), kSms);
}

wl_packet urgent(wl_packet kernel) {
  kernel.flags |= 1U << WL_URGENCY_SHIFT;
  return kernel;
}

/// A kernel of five waves is running, and another is waiting, when an urgent one comes.
void submit_late_urgent_kernel(FirmwareBench& bench, const wl_packet& first) {
  bench.submit(1, first);
  bench.submit(2, launch(1, 1024));
  sc_core::wait(3, sc_core::SC_US);
  bench.submit(3, urgent(launch(1, 1024)));
  for (const unsigned stream : {1, 2, 3}) bench.finish(stream);
}

std::vector<std::uint32_t> streams_of(const std::vector<KernelRun>& runs) {
  std::vector<std::uint32_t> streams(runs.size());
  std::ranges::transform(runs, streams.begin(), &KernelRun::stream);
  return streams;
}

TEST(Dispatcher, AnUrgentKernelTakesTheNextFreePlace) {
  FirmwareBench bench;
  bench.run([&] { submit_late_urgent_kernel(bench, launch(5 * 2 * kSms, 1024)); });
  ASSERT_THAT(streams_of(bench.finished), testing::ElementsAre(3, 1, 2));
  EXPECT_NEAR(bench.finished[0].start_cycle - bench.finished[1].start_cycle,
              bench.config.kernel_start_cycles + kBlockCycles, 2);
}

TEST(Dispatcher, AnUrgentKernelThatMayNotStartYetDoesNotHoldUpTheOneThatIsRunning) {
  FirmwareBench bench({.max_kernels = 1, .bus = {}});
  bench.run([&] { submit_late_urgent_kernel(bench, launch(5 * 2 * kSms, 1024)); });
  EXPECT_THAT(streams_of(bench.finished), testing::ElementsAre(1, 3, 2));
}

TEST(Dispatcher, RunsNoMoreKernelsAtOnceThanItsLimit) {
  FirmwareBench bench({.max_kernels = 1, .bus = {}});
  bench.run([&] {
    bench.submit(1, launch(1, 32));
    bench.submit(2, launch(1, 32));
    bench.finish(2);
  });
  ASSERT_EQ(bench.finished.size(), 2U);
  EXPECT_EQ(bench.finished[1].start_cycle, bench.finished[0].end_cycle);
}

}  // namespace
}  // namespace warpline::test
