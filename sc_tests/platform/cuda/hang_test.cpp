// Kernels that can never end are stopped, and no others.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

struct Hang {
  std::string name;
  std::vector<std::string> words;
};

const std::vector<std::string> kWays{"--mode timed", "--mode functional", "--mode sampled --threads 2"};

std::string command(const std::string& way, const std::string& name) {
  return "warpline run --gpu tiny --views none --out out " + way + " spins " + name;
}

class HungKernel : public ShellTest, public testing::WithParamInterface<Hang> {};

INSTANTIATE_TEST_SUITE_P(
    All, HungKernel,
    testing::Values(Hang{"flag", {"await_flag", "polls address 0x", "ld.volatile.global"}},
                    Hang{"counted_polls", {"count_polls", "polls"}}, Hang{"backing_off", {"back_off", "polls"}},
                    Hang{"kept_lock", {"keep_lock", "atom.global.cas"}},
                    Hang{"shared_flag", {"thread (40,0,0): polls", "thread (0,0,0): waits for other threads in 'bar"}},
                    Hang{"grid_too_large", {"meet_all_blocks", "more warps"}}, Hang{"raised_too_late", {"await_flag"}}),
    [](const auto& test) { return test.param.name; });

TEST_P(HungKernel, IsStoppedWithWhatItsWarpsWaitFor) {
  for (const std::string& way : kWays) {
    expect_ending(command(way, GetParam().name), 3, GetParam().words);
    EXPECT_THAT(err, HasSubstr("the GPU hangs")) << way;
    EXPECT_EQ(out, "") << way;
    EXPECT_EQ(report()["deadlock"], true) << way;
  }
}

class WaitingKernel : public ShellTest, public testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(All, WaitingKernel,
                         testing::Values("count_limit", "time_limit", "busy_lock", "memory_alone", "other_stream",
                                         "rare_polls", "other_thread", "same_thread", "host_function", "long_naps"),
                         [](const auto& test) { return test.param; });

TEST_P(WaitingKernel, IsLeftToFinish) {
  for (const std::string& way : kWays) {
    expect_ending(command(way, GetParam()), 0);
    EXPECT_EQ(out, "cudaSuccess\n") << way;
  }
}

using SleepingKernel = ShellTest;

// The time of an H100's `stress sleep 1 1 1`.
TEST_F(SleepingKernel, TakesAsLongAsOnHardware) {
  expect_ending("warpline run --gpu h100 --views none --out out spins short_naps", 0);
  const nlohmann::json kernel = report()["kernels"][0];
  EXPECT_NEAR(kernel["time_ns"], 263712, 0.01 * 263712);
  EXPECT_GT(kernel["breakdown"]["stall"]["sleeping"]["warp_cycles"], 0.95 * kernel["cycles"].get<double>());
}

TEST_F(SleepingKernel, SleepsForAboutAMillisecondAtMost) {
  expect_ending(command("", "long_naps"), 0);
  EXPECT_THAT(report()["kernels"][0]["time_ns"].get<double>(), testing::AllOf(testing::Gt(2e6), testing::Lt(3.2e6)));
}

using LookingForHangs = ShellTest;

TEST_F(LookingForHangs, ChangesNoResult) {
  expect_ending(command("", "busy_lock"), 0);
  const nlohmann::json watched = report();
  expect_ending(command("--set host.stops_hangs=false", "busy_lock"), 0);
  EXPECT_EQ(report()["kernels"], watched["kernels"]);
  EXPECT_EQ(report()["totals"], watched["totals"]);
}

}  // namespace
}  // namespace warpline::test
