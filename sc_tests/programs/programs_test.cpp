// Each program checks one feature of CUDA, and passes on a real GPU too.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

class Program : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  void expect_pass(const std::string& options) {
    expect_ending("warpline run --gpu rtx3090 --out out " + options + " -- " + GetParam(), 0);
    EXPECT_THAT(out, testing::EndsWith("PASS\n"));
    EXPECT_EQ(report()["complete"], true);
  }
};

INSTANTIATE_TEST_SUITE_P(All, Program, testing::Values(PROGRAM_NAMES), [](const auto& name) { return name.param; });

TEST_P(Program, PassesWhenTimed) { expect_pass(""); }

TEST_P(Program, PassesInFunctionalMode) { expect_pass("--mode functional"); }

TEST_P(Program, PassesWithoutLowering) { expect_pass("--set ptx.lower=false"); }

// Every access then goes through a mirror, and may have to wait for its data.
TEST_P(Program, PassesOnSharedMemoryWithoutDmi) { expect_pass("--set memory.shared=true --set bus.dmi=false"); }

using Litmus = ShellTest;

TEST_F(Litmus, PassesWhenSampledOrOnTwoThreads) {
  for (const std::string options : {"--mode sampled", "--threads 2"}) {
    expect_ending("warpline run " + options + " -- litmus", 0);
    EXPECT_EQ(out, "PASS\n") << options;
  }
}

using NewerGpus = ShellTest;

TEST_F(NewerGpus, LaunchingTheirKernelIsRefusedByName) {
  expect_ending("warpline run --out out -- newer_gpus launch", 2, {"thread-block clusters", "sm_90"});
  EXPECT_EQ(report()["kernels"].size(), 1);
}

}  // namespace
}  // namespace warpline::test
