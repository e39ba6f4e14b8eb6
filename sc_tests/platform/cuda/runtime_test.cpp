// CUDA programs under `warpline run`.
#include <fmt/core.h>

#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Runtime : public ShellTest {
 protected:
  void run(const std::string& arguments, int status = 0, const std::vector<std::string>& words = {}) {
    expect_ending("warpline run --gpu tiny --out out " + arguments, status, words);
  }

  /// A case of go_wrong(), in both modes.
  void expect_fault(const std::string& arguments, const std::string& error, const std::vector<std::string>& words) {
    for (const std::string mode : {"--mode timed ", "--mode functional "}) {
      run(mode + arguments, 3, words);
      EXPECT_THAT(out, EndsWith('\n' + error + '\n'));
      expect_only_the_sound_kernel();
    }
  }

  void expect_only_the_sound_kernel() {
    EXPECT_EQ(report()["complete"], false);
    ASSERT_EQ(report()["kernels"].size(), 1);
    EXPECT_EQ(report()["kernels"][0]["name"], "append(int*, int, int)");
  }

  /// An address within or near the array whose start the case printed.
  [[nodiscard]] std::string address(int offset) const {
    return fmt::format("{:#x}", std::stoull(out, {}, 16) + offset);
  }
};

class SelfCheckingCase : public Runtime, public testing::WithParamInterface<std::string> {};

TEST_P(SelfCheckingCase, Passes) {
  run("api_cases " + GetParam());
  EXPECT_EQ(out, "");
  EXPECT_EQ(report()["complete"], true);
}

INSTANTIATE_TEST_SUITE_P(Runtime, SelfCheckingCase,
                         testing::Values("copies", "pitched_copies", "symbols", "launches", "errors", "threads",
                                         "more_threads_than_streams", "forked_child", "bad_handles", "many_managed"),
                         [](const auto& test) { return test.param; });

TEST_F(Runtime, AliasesAndTheHostSeeTheSameBytes) {
  for (const std::string mode : {"timed", "functional"}) {
    expect_ending("warpline run --gpu rtx3090 --mode " + mode + " same_bytes", 0);
    EXPECT_EQ(out, "PASS\n") << mode;
  }
}

TEST_F(Runtime, OccupancyIsWhatNvidiasCalculatorGives) {
  for (const std::string gpu : {"v100", "rtx3090"}) {
    expect_ending("warpline run --gpu " + gpu + " api_cases occupancy", 0);
    EXPECT_EQ(out, "") << gpu;
  }
}

TEST_F(Runtime, PropertiesFollowTheConfig) {
  run("--set sm.count=3 --set clocks.core_mhz=750 --set memory.size_mib=96 api_cases properties");
  EXPECT_EQ(out, "Warpline tiny, 7.0, 3 SMs, 750000 kHz, 96 MiB\n");
}

TEST_F(Runtime, EventsMeasureTheKernelBetweenThem) {
  run("--set host.api_call_ns=0 api_cases events");
  const nlohmann::json slow = report()["kernels"][1];  // The first two are ready at once, so stream 0 goes first.
  EXPECT_EQ(slow["stream"], 1);
  EXPECT_NEAR(std::stod(out) * 1e6 / slow["time_ns"].get<double>(), 1, 0.01) << out;
}

TEST_F(Runtime, PrintfKeepsItsPlaceAndWorkLeftAtExitFinishes) {
  run("api_cases printing");
  EXPECT_EQ(out, "host before\nkernel 1 0.25\nhost after\nkernel 2 0.50\nkernel 3 0.75\n");
  EXPECT_THAT(err, Not(HasSubstr("SystemC")));
  EXPECT_EQ(report()["kernels"].size(), 3);
  EXPECT_EQ(report()["complete"], true);
}

TEST_F(Runtime, PromptHostFunctionsLeaveARunReproducibleAndThreadsDoNot) {
  run("--set host.watchdog_ms=0 api_cases host_function");
  const nlohmann::json first = report();
  EXPECT_EQ(first["reproducible"], true);
  run("--set host.watchdog_ms=0 api_cases host_function");
  EXPECT_EQ(report(), first);

  run("api_cases threads");
  EXPECT_EQ(report()["reproducible"], false);
  EXPECT_THAT(report()["not_reproducible_because"].get<std::string>(), HasSubstr("threads"));
}

TEST_F(Runtime, AConditionalNodeIsRefusedByName) {
  run("api_cases conditional_node", 2, {"conditional graph nodes"});
  EXPECT_EQ(out, "");
}

TEST_F(Runtime, ARefusedLaunchIsAWarning) {
  run("api_cases errors", 0, {"cannot launch append(int*, int, int)", "(1025, 1, 1)"});
}

TEST_F(Runtime, AnUnsupportedCallIsNamedAndFailsTheRun) {
  run("api_cases unsupported", 2, {"cudaIpcGetMemHandle"});
  EXPECT_EQ(out, "");
}

TEST_F(Runtime, AStoreOutsideIsASticky700) {
  expect_fault("api_cases store_outside", "cudaErrorIllegalAddress",
               {"store_by_thread_5", "thread (5", "st.global", "8 bytes past", "400-byte"});
  EXPECT_THAT(err, HasSubstr(address(408)));
  EXPECT_THAT(err, HasSubstr(address(0)));
}

TEST_F(Runtime, AMisalignedStoreIsASticky716) {
  expect_fault("api_cases store_misaligned", "cudaErrorMisalignedAddress",
               {"store_by_thread_5", "thread (5", "st.global", "400-byte"});
  EXPECT_THAT(err, HasSubstr(address(2)));
}

TEST_F(Runtime, AFailedAssertionIsASticky710) {
  expect_fault("api_cases failed_assertion", "cudaErrorAssert", {"insist_on_zero", "value == 0"});
}

TEST_F(Runtime, ABarrierThatCannotCompleteEndsTheKernel) {
  expect_fault("api_cases parted_barriers", "cudaErrorLaunchTimeout", {"part_at_barriers", "barrier"});
}

TEST_F(Runtime, AReadJustOutsideIsReportedOnceUnlessThereIsNoSlack) {
  run("api_cases read_just_outside", 0, {"copy_word", "ld.global", "400-byte"});
  EXPECT_THAT(out, EndsWith("cudaSuccess\n"));
  EXPECT_EQ(report()["warnings"].size(), 1);
  EXPECT_EQ(report()["kernels"].size(), 3);
  expect_fault("--set memory.read_slack_bytes=0 api_cases read_just_outside", "cudaErrorIllegalAddress", {"copy_word"});
}

TEST_F(Runtime, TheCycleBoundOrAHangStopsAProgramThatIgnoresErrors) {
  for (const std::string mode : {"--mode timed", "--mode functional"}) {
    run(mode + " --max-cycles 100000 api_cases poll_for_ever", 3, {"100000 cycles"});
    expect_only_the_sound_kernel();
    run(mode + " api_cases poll_for_ever", 3, {"the GPU hangs"});
    expect_only_the_sound_kernel();
  }
}

TEST_F(Runtime, ThePtxIsTheNewestThatTheGpuCanRunOrElseTheOldest) {
  for (const auto& [capability, chosen] : {std::pair{70, 75}, {80, 75}, {89, 86}, {90, 86}}) {
    run(fmt::format("--set compute_capability={} packaged_lz4", capability));
    EXPECT_THAT(out, StartsWith(fmt::format("ran {0}, says {0}\n", chosen)));
  }
}

TEST_F(Runtime, RegistersAreTheAssemblersEvenFromACompressedCubin) {
  run("packaged_zstd");
  const std::string used = out.substr(out.find('\n') + 1);
  ASSERT_THAT(used, StartsWith("Used"));
  expect_ending("nvcc -arch=sm_75 -cubin --resource-usage '" PACKAGED_SOURCE "' >&2", 0, {used});
}

TEST_F(Runtime, APerThreadDefaultStreamIsAStreamOfItsOwn) {
  run("packaged_plain_per_thread");
  EXPECT_THAT(out, StartsWith("ran 75"));
  EXPECT_EQ(report()["kernels"][0]["stream"], 1);
}

TEST_F(Runtime, CodeThatCannotBeLoadedIsRefusedWithTheWayToRebuild) {
  // Behind a shell, only the runtime can see what a program holds.
  run("sh -c packaged_sass", 2, {"report_architecture", "SASS", "code=compute_75"});
  EXPECT_EQ(out, "cudaErrorNoKernelImageForDevice\n");
}

TEST_F(Runtime, RelocatableCodeHasTheRegistersOfItsLinkedCubin) {
  run("packaged_relocatable");
  EXPECT_THAT(out, StartsWith("ran 75, says 75\n"));
  EXPECT_EQ(report()["kernels"][0]["registers_source"], "assembler");
}

TEST_F(Runtime, StartedDirectlyItSaysHowToStart) {
  expect_ending("LD_LIBRARY_PATH=$(dirname '" OUR_RUNTIME "') packaged_zstd", 2, {"warpline run -- packaged_zstd"});
}

TEST_F(Runtime, ItExportsWhatNvidiasLibraryDoes) {
  expect_ending("names() { nm -D --defined-only --format=just-symbols \"$1\" | sort; }; diff <(names '" NVIDIA_RUNTIME
                "') <(names '" OUR_RUNTIME "') | grep '^[<>]'; true",
                0);
  EXPECT_EQ(out, "");
}

}  // namespace
}  // namespace warpline::test
