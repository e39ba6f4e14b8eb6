// HIP programs on r9nano, through the command. The programs check themselves.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

const std::string kRun = "warpline run --gpu r9nano --views none --out out ";
const std::string kModule = PROGRAMS "/hip_module.co";

class Hip : public ShellTest {
 protected:
  void expect_pass(const std::string& rest) {
    expect_ending(kRun + rest, 0);
    EXPECT_EQ(out, "PASS\n") << rest;
    EXPECT_EQ(report()["complete"], true) << rest;
  }
};

TEST_F(Hip, OnlyAKernelThatCanNeverEndIsStopped) {
  for (const char* mode : {"--mode functional ", "--mode timed "}) {
    expect_ending(kRun + mode + "hip_spins flag", 3, {"the GPU hangs", "await_flag", "flat_load_dword"});
    expect_ending(kRun + mode + "hip_spins shared_flag", 3, {"the GPU hangs", "waits at the barrier"});
    for (const char* name : {"time_limit", "other_stream", "memory_alone"}) {
      expect_ending(kRun + mode + "hip_spins " + name, 0);
    }
  }
}

TEST_F(Hip, AWaveSleepsFor64CyclesForEachUnit) {
  constexpr double kAsleep = 256 * 7 * 64;
  expect_ending(kRun + "hip_spins short_naps", 0);
  EXPECT_NEAR(report()["kernels"][0]["breakdown"]["stall"]["sleeping"]["warp_cycles"], kAsleep, 0.02 * kAsleep);
}

class HipWorkload : public Hip, public testing::WithParamInterface<std::string> {};

// No size is a multiple of a wavefront.
INSTANTIATE_TEST_SUITE_P(All, HipWorkload,
                         testing::Values("vector_add 1000", "transpose 45", "sgemm 37 21", "reduction 5001",
                                         "stencil 41 2", "histogram 9001", "bfs 300", "nbody 150 131", "spmv 333",
                                         "streams 700"),
                         [](const auto& command) { return command.param.substr(0, command.param.find(' ')); });

TEST_P(HipWorkload, PassesInBothModesOptimisedOrNot) {
  for (const char* level : {"_O0", "_O2"}) {
    const std::string program = "hip_" + std::string(GetParam()).insert(GetParam().find(' '), level);
    for (const char* mode : {"--mode functional ", "--mode timed "}) {
      expect_pass(mode + program);
      EXPECT_THAT(report()["warnings"], testing::IsEmpty()) << program;
      EXPECT_THAT(report()["kernels"], testing::Not(testing::IsEmpty())) << program;
    }
  }
}

TEST_F(Hip, GivesTheSameReportOnAnyNumberOfThreads) {
  expect_pass("hip_histogram_O2 300000");
  expect_ending("mv out one && " + kRun + "--threads 3 hip_histogram_O2 300000 && cmp {one,out}/report.json", 0);
}

TEST_F(Hip, TheApiBehavesAsDocumented) {
  for (const char* mode : {"--mode functional", "--mode timed"}) {
    for (const char* part : {"device", "memory", "copies", "symbols", "launches", "streams"}) {
      expect_pass(mode + std::string(" hip_api ") + part);
    }
    expect_pass(mode + (" hip_api modules " + kModule));
  }
}

TEST_F(Hip, ReportsNameTheCallsThatTheProgramMade) {
  expect_pass("hip_api modules " + kModule);
  const nlohmann::json calls = report()["api_calls"];
  for (const char* name : {"hipMalloc", "hipModuleLaunchKernel", "hipExtModuleLaunchKernel"}) {
    const auto call = std::ranges::find(calls, name, [](const nlohmann::json& each) { return each["name"]; });
    ASSERT_NE(call, calls.end()) << name;
    EXPECT_EQ((*call)["calls"], 3) << name;
  }
}

TEST_F(Hip, TheProfilersRangeChoosesWhatIsTimed) {
  expect_pass("--time range=profiler hip_api launches");
  const nlohmann::json kernels = report()["kernels"];
  ASSERT_EQ(kernels.size(), 2);
  EXPECT_FALSE(kernels[0].contains("cycles"));
  EXPECT_GT(kernels[1].value("cycles", 0), 0);
}

TEST_F(Hip, ExportsEveryNameOfAmdsLibraryUnderItsVersion) {
  const auto names_in = [](const std::string& library) {
    return "<(nm -D --defined-only " + library + " | grep -o '[^ ]*@@.*' | sort)";
  };
  expect_ending("diff " + names_in(AMD_RUNTIME) + " " + names_in(OUR_RUNTIME) + " >&2", 0);
  expect_ending("grep -qx hipMalloc@@hip_4.2 " + names_in(OUR_RUNTIME), 0);
}

TEST_F(Hip, AMissingCallFailsTheRunByName) {
  expect_ending(kRun + "hip_api missing", 2, {"uses hipIpcGetMemHandle, which Warpline does not support"});
  EXPECT_EQ(out, "PASS\n");
}

TEST_F(Hip, AMemoryFaultFailsTheRunAndStays) {
  expect_ending(kRun + "hip_api fault", 3, {"add(int*, int)", "address"});
  EXPECT_EQ(out, "PASS\n");
}

TEST_F(Hip, KernelsPrintAndAssert) {
  expect_ending(kRun + "hip_api speech", 3, {"greet(int)", "i < limit"});
  EXPECT_EQ(out, "thread 65: 16.25\nPASS\n");
}

TEST_F(Hip, ASourceFileIsCompiledOnceForRunsAndSweeps) {
  folder.write("my size.h", "constexpr int kThreads = 65;\n");
  folder.write("tiny.hip", R"(#include <hip/hip_runtime.h>
#include "my size.h"
__global__ void nothing() {}
int main() { nothing<<<1, kThreads>>>(); })");
  expect_ending(kRun + "tiny.hip", 0, {"compiling tiny.hip"});
  EXPECT_EQ(report()["kernels"][0]["block"][0], 65);

  folder.write("study.yaml",
               "gpu: r9nano\nworkloads: [{name: tiny, command: [tiny.hip]}]\ngrid: {sm.count: [8, 16]}\n");
  expect_ending("warpline sweep study.yaml --out study", 0);
  EXPECT_THAT(err, testing::Not(HasSubstr("compiling")));
  folder.write("study.yaml", "workloads: [{name: tiny, command: [tiny.hip]}]\ngrid: {gpu: [r9nano, a100]}\n");
  expect_ending("warpline sweep study.yaml --out mixed", 2, {"tiny.hip is for AMD GPUs, but a100"});

  folder.write("my size.h", "#error changed\n");
  expect_ending(kRun + "tiny.hip", 2, {"error: changed", "hipcc could not compile"});
}

TEST_F(Hip, AProgramForTheOtherVendorIsRefused) {
  for (const char* program : {"hip_vector_add_O2", "sh -c hip_vector_add_O2", SOURCES "/api.hip"}) {
    expect_ending("warpline run --gpu tiny " + std::string(program), 2, {"is for AMD GPUs, but tiny", "--gpu r9nano"});
  }
  for (const char* file : {"a.cu", "a.yaml", "kernelslist.g"}) {
    folder.write(file, "");
    expect_ending(kRun + file, 2, {"is for NVIDIA GPUs, but r9nano", "--gpu v100"});
  }
  if (!std::filesystem::exists(PROGRAMS "/vector_add")) GTEST_SKIP() << "no CUDA program is built";
  for (const char* program : {"vector_add", "sh -c vector_add"}) {
    expect_ending(kRun + program, 2, {"vector_add is for NVIDIA GPUs, but r9nano"});
  }
}

TEST_F(Hip, CodeThatCannotRunIsRefusedWithWhatToDo) {
  const std::string advice = "--offload-arch=gfx803";
  const auto expect_refusal = [&](const std::string& edit, const std::string& reason) {
    expect_ending(edit + " " PROGRAMS "/hip_vector_add_O2 >bad && chmod +x bad && " + kRun + "./bad", 2,
                  {"cannot load vector_add(", reason, advice});
  };
  expect_refusal("sed s/gfx803/gfx906/g", "only for gfx906");
  expect_refusal("sed s/OFFLOAD_BUNDLE/OFFLOAD_BUNGLE/", "neither an offload bundle nor a code object");
  expect_refusal("sed s/amdhsa.kernels/amdhsa.kennels/", "the code object in bad");

  const std::string cut_and_load = " " + kModule + " >cut.co && " + kRun + "hip_api modules cut.co";
  for (const char* head : {"head -c 0", "head -c 30", "head -c 100", "head -c 5000"}) {
    expect_ending(head + cut_and_load, 2, {"cannot load a module from cut.co", advice});
  }
}

TEST_F(Hip, OptionsThatNeedPtxAreRefused) {
  expect_ending(kRun + "--capture kernel=vector_add hip_vector_add_O2", 2, {"--capture needs PTX"});
  expect_ending(kRun + "--trace kernel=vector_add hip_vector_add_O2", 2, {"needs PTX"});
  expect_ending("warpline build --gpu r9nano -- true", 2, {"hipcc --offload-arch=gfx803"});
}

}  // namespace
}  // namespace warpline::test
