// Running executables and .cu files, which needs a CUDA toolkit.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Prints ANSWER by way of the GPU.
constexpr const char* kSource = R"(
  #include <cstdio>
  #include "answer.h"
  __global__ void answer() { printf("%d\n", ANSWER); }
  int main() {
    answer<<<1, 1>>>();
    cudaDeviceSynchronize();
  }
)";

class CudaProgram : public ShellTest {
 protected:
  void SetUp() override {
    if (!HAVE_CUDA) GTEST_SKIP() << "needs a CUDA toolkit";
    write_source("main.cu", "answer.h");
  }

  void write_source(const std::string& source, const std::string& header) const {
    folder.write(source, kSource);
    folder.write(header, "#define ANSWER 42\n");
  }

  /// The scenario goes wrong after its first kernel.
  void expect_cut_short(const std::string& arguments, int status, const std::vector<std::string>& words) {
    expect_ending("exec warpline run --gpu tiny --out out " + arguments, status, words);
    nlohmann::json actual = report();
    EXPECT_EQ(actual["complete"], false);
    ASSERT_EQ(actual["kernels"].size(), 1);
    EXPECT_EQ(actual["kernels"][0]["name"], "healthy(int*)");
  }
};

TEST_F(CudaProgram, StdinStdoutArgumentsAndStatusPassThrough) {
  expect_ending(R"(printf 'in\r' | warpline run sh -c 'cat; printf "<%s>" "$@"; exit 9' sh --gpu -- '[a,b]' '')", 9,
                {"never used"});
  EXPECT_EQ(out, "in\r<--gpu><--><[a,b]><>");
}

TEST_F(CudaProgram, ItsOwnFailingStatusLeavesTheRunComplete) {
  expect_ending("warpline run --out out -- cli_scenarios exit_7", 7, {"healthy"});
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, Not(HasSubstr("\033")));
  EXPECT_EQ(report()["complete"], true);
  EXPECT_EQ(report()["exit_status"], 7);
}

TEST_F(CudaProgram, DeviceFaultsExit3ThoughTheProgramIgnoresThem) {
  for (const std::string mode : {"--mode timed", "--mode functional"}) {
    expect_cut_short(mode + " cli_scenarios store_outside", 3, {"store_at", "thread", "st.global", "0x", "allocation"});
    expect_cut_short(mode + " cli_scenarios store_misaligned", 3, {"store_at", "misaligned"});
    expect_cut_short(mode + " cli_scenarios split_barrier", 3, {"split_barrier", "barrier"});
    expect_cut_short(mode + " cli_scenarios deep_recursion", 3, {"recurse", "overflows", "cudaLimitStackSize"});
    expect_cut_short(mode + " --max-cycles 1e6 cli_scenarios spin", 3, {"--max-cycles"});
  }
}

TEST_F(CudaProgram, ALoadJustOutsideIsAWarningUnlessMadeFatal) {
  expect_ending("warpline run --out out cli_scenarios load_just_outside", 0, {"warning", "load_at"});
  EXPECT_EQ(report()["complete"], true);
  EXPECT_EQ(report()["warnings"].size(), 1);
  expect_cut_short("--set memory.read_slack_bytes=0 cli_scenarios load_just_outside", 3, {"load_at"});
}

TEST_F(CudaProgram, ACrashKeepsFinishedKernels) { expect_cut_short("cli_scenarios crash", -SIGABRT, {"Aborted"}); }

TEST_F(CudaProgram, CtrlCKeepsFinishedKernels) {
  expect_cut_short("--set host.stops_hangs=false cli_scenarios interrupt", -SIGINT, {"Interrupt"});
}

TEST_F(CudaProgram, AStaticRuntimeIsRefusedAndTheAdviceWorks) {
  const std::string compile = "nvcc -gencode arch=compute_75,code=sm_75 main.cu -o main";
  expect_ending(compile + " && warpline run --out out ./main", 2, {"statically", "-cudart shared", "warpline build"});
  EXPECT_EQ(report()["complete"], false);
  expect_ending("warpline build -- " + compile + " && warpline run ./main", 0);
  EXPECT_EQ(out, "42\n");
}

TEST_F(CudaProgram, AProgramWithoutPtxIsRefused) {
  expect_ending("nvcc -cudart shared -gencode arch=compute_75,code=sm_75 main.cu -o main && warpline run ./main", 2,
                {"PTX", "code=compute_"});
}

TEST_F(CudaProgram, TheRuntimeWinsOverRpathAndAWrapperScript) {
  folder.write("decoy/libcudart.so.13", "Loading this would fail.");
  expect_ending(
      "nvcc -cudart shared main.cu -o main -Xlinker --disable-new-dtags,-rpath,$PWD/decoy && "
      "warpline run -- sh -c 'LD_LIBRARY_PATH=$PWD/decoy ./main'",
      0);
  EXPECT_EQ(out, "42\n");
}

TEST_F(CudaProgram, ASourceFileIsCompiledAgainOnlyAfterAChange) {
  write_source("my $(touch oops) files/a b.cu", "my $(touch oops) files/answer.h");
  const std::string run = "warpline run --gpu tiny my*/*.cu";
  expect_ending(run, 0, {"compiling"});
  EXPECT_EQ(out, "42\n");
  expect_ending(run, 0);
  EXPECT_THAT(err, Not(HasSubstr("compiling")));
  // The header keeps its size and its modification time.
  expect_ending("cp -p my*/*.h old && sed -i s/42/43/ my*/*.h && touch -r old my*/*.h && " + run, 0, {"compiling"});
  EXPECT_EQ(out, "43\n");
  EXPECT_FALSE(exists(folder.path() / "oops"));
}

TEST_F(CudaProgram, ACompileErrorExits2) {
  folder.write("answer.h", "#error no answer\n");
  expect_ending("warpline run main.cu", 2, {"answer.h:1", "no answer", "could not compile"});
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, testing::Not(testing::HasSubstr("dropped")));
}

TEST_F(CudaProgram, TheAdviceOnACallThatCuda13DroppedWorks) {
  const std::string advice = "NVCC_APPEND_FLAGS=-DcudaThreadSynchronize=cudaDeviceSynchronize";
  folder.write("old.cu", "int main() { return cudaThreadSynchronize(); }\n");
  expect_ending("warpline run old.cu", 2, {advice});
  expect_ending(advice + " warpline run old.cu", 0);
}

}  // namespace
}  // namespace warpline::test
