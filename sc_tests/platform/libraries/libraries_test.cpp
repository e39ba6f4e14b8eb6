// The libraries that programs link, and the forms in which programs hold their code.
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using nlohmann::json;

constexpr const char* kGreet = R"(
  #include <cstdio>
  extern "C" __global__ void greet() { printf("hello\n"); }
)";

class Libraries : public ShellTest {
 protected:
  void run(const std::string& arguments, int status = 0, const std::vector<std::string>& words = {}) {
    expect_ending("warpline run --gpu tiny --out out " + arguments, status, words);
  }

  void compile(const std::string& arguments) { expect_ending("nvcc -cudart shared " + arguments, 0); }

  /// But for those that no header declares.
  void expect_every_name(const std::string& ours, const std::string& nvidias) {
    expect_ending(
        "names() { nm -D --defined-only --format=just-symbols \"$1\" | grep '^_*cu' | "
        "grep -v -e ^cudbg -e ^cuDriverGetGpuCodeIsaVersion | sort; }; "
        "test -f " +
            nvidias + " && comm -13 <(names " OURS "/" + ours + ") <(names " + nvidias + ")",
        0);
    EXPECT_EQ(out, "");
  }

  /// Its kernels, as annotated.cu tells them apart.
  [[nodiscard]] std::vector<int> grids_in(const json& range) const {
    std::vector<int> grids;
    for (const std::size_t id : range["kernels"]) grids.push_back(report()["kernels"][id - 1]["grid"][0]);
    return grids;
  }
};

class Cuda12 : public Libraries {
 protected:
  void SetUp() override {
    if (std::string(NVCC12).empty()) GTEST_SKIP() << "needs a CUDA 12 toolkit, which scripts/test installs";
  }
};

TEST_F(Cuda12, EveryNameOfNvidiasRuntimeIsThere) {
  expect_every_name("libcudart.so.12", "$(ls $(dirname " NVCC12 ")/../lib*/libcudart.so.12 | head -1)");
}

TEST_F(Cuda12, AProgramSeesItsOwnSignaturesAndStructures) {
  expect_ending("warpline build -- " NVCC12 " -std=c++17 " HERE "/cuda12.cu -lcuda -o main", 0);
  expect_ending("warpline run --gpu rtx3090 ./main", 0);
  EXPECT_EQ(out, "PASS\n");
}

TEST_F(Libraries, EveryNameOfNvidiasDriverIsThere) { expect_every_name("libcuda.so.1", NVIDIAS "/stubs/libcuda.so"); }

TEST_F(Libraries, TheCoveragePageIsCurrent) { expect_ending(ROOT "/scripts/cuda-coverage --check " OURS, 0); }

TEST_F(Libraries, AMissingDriverCallIsNamed) {
  run("images missing", 2, {"cuIpcGetMemHandle"});
  EXPECT_EQ(out, "CUDA_ERROR_NOT_SUPPORTED\n");
}

TEST_F(Libraries, PythonFindsOneGpuBehindAllThree) {
  folder.write("host.py", R"(from ctypes import *
driver, old, new = (CDLL(name) for name in ("libcuda.so.1", "libcudart.so.12", "libcudart.so.13"))
memory, value = c_void_p(), c_int()
assert old.cudaMalloc(byref(memory), 4) == 0
assert driver.cuMemsetD32_v2(memory, 1234, 1) == 0
assert new.cudaMemcpy(byref(value), memory, 4, 2) == 0
print(value.value)
)");
  run("python3 host.py");
  EXPECT_EQ(out, "1234\n");
  EXPECT_EQ(report()["complete"], true);
}

TEST_F(Libraries, AStaticRuntimeBehindAScriptIsNamed) {
  folder.write("main.c", "int cudaFree(void*); int main(void) { return cudaFree(0) == 0; }");
  expect_ending("nvcc main.c -o stubborn", 0);
  run("sh -c ./stubborn", 2, {"stubborn calls cuGetExportTable", "linked statically"});
}

TEST_F(Libraries, NvrtcsCubinRunsEvenOnAGpuThatNvrtcHasDropped) {
  run("--set compute_capability=70 images nvrtc");
  EXPECT_EQ(out, "750\n");
  run("--set compute_capability=86 images nvrtc");
  EXPECT_EQ(out, "860\n");
}

TEST_F(Libraries, AFatBinaryLoadsOnlyIfItIsWhole) {
  folder.write("greet.cu", kGreet);
  compile(
      "-fatbin -arch=sm_75 greet.cu -o whole && head -c -40 whole >short && cp whole spoilt && "
      "printf %040d 0 | dd of=spoilt bs=1 conv=notrunc seek=$(($(stat -c%s whole) - 60))");
  for (const std::string how : {"images file ", "images memory "}) {
    run(how + "whole");
    EXPECT_EQ(out, "hello\n");
    run(how + "short", 0, {"fat binary is damaged", "truncated"});
    EXPECT_EQ(out, "CUDA_ERROR_INVALID_IMAGE\n");
    run(how + "spoilt", 0, {"fat binary is damaged", "decompress"});
    EXPECT_EQ(out, "CUDA_ERROR_INVALID_IMAGE\n");
  }
}

TEST_F(Libraries, ACubinAloneIsRefusedWithAdvice) {
  folder.write("greet.cu", kGreet);
  compile("-cubin greet.cu");
  run("images file greet.cubin", 2, {"greet.cubin", "SASS", "-fatbin"});
  EXPECT_EQ(out, "CUDA_ERROR_NO_BINARY_FOR_GPU\n");
}

TEST_F(Libraries, TheLinkerTakesAnObjectFileUnlessItIsForLinkTimeOptimisation) {
  folder.write("greet.cu", kGreet);
  compile("-dc -G greet.cu");
  run("images link greet.o");
  EXPECT_EQ(out, "hello\n");
  compile("-dc -gencode=arch=compute_75,code=lto_75 greet.cu");
  run("images link greet.o", 2, {"greet.o", "-dlto"});
}

TEST_F(Libraries, RelocatableCodeSharesFunctionsAndManagedVariables) {
  folder.write("main.cu", R"(
    #include <cstdio>
    extern __managed__ int total;
    __device__ void add(int amount);
    __global__ void sum() { add(threadIdx.x); }
    int main() {
      total += 1000;
      sum<<<1, 8>>>();
      int copy = 0;
      cudaMemcpyFromSymbol(&copy, total, sizeof copy);
      printf("%d %d", copy, total);
    }
  )");
  folder.write("add.cu",
               "__managed__ int total = 100;\n__device__ void add(int amount) { atomicAdd(&total, amount); }");
  // With no machine code, the link cannot drop NVIDIA's device runtime.
  compile("-rdc=true -lineinfo -arch=compute_75 main.cu add.cu -o main");
  run("./main");
  EXPECT_EQ(out, "1128 1128");
}

TEST_F(Libraries, APlugInCanComeAndGoWhileItsKernelIsQueued) {
  folder.write("plug.cu", R"(
    #include <cstdio>
    __device__ int launches;
    __global__ void count() { printf("%d\n", ++launches); }
    extern "C" void work() { count<<<1, 1>>>(); }
  )");
  folder.write("host.c", R"(
    #include <dlfcn.h>
    int main(void) {
      for (int i = 0; i < 2; ++i) {
        void* plug = dlopen("./plug.so", RTLD_NOW);
        for (int j = 0; j < 2; ++j) ((void (*)(void))dlsym(plug, "work"))();
        dlclose(plug);
      }
    }
  )");
  compile("-shared -Xcompiler=-fPIC plug.cu -o plug.so && gcc host.c -o host");
  run("./host");
  EXPECT_EQ(out, "1\n2\n1\n2\n");
}

TEST_F(Libraries, EachRangeHoldsTheKernelsLaunchedInIt) {
  for (const std::string mode : {"functional", "timed"}) {
    run("--mode " + mode + " annotated");
    json ranges = report()["ranges"];
    std::vector<std::pair<std::string, std::vector<int>>> found;
    for (const json& range : ranges) found.emplace_back(range["name"], grids_in(range));
    const decltype(found) wanted{
        {"profiler", {2, 3}}, {"outer \"<b>\"\n\uFFFD", {2, 3}}, {"größe", {3}}, {"step", {4}}, {"left open", {5}}};
    ASSERT_EQ(found, wanted);
    EXPECT_EQ(ranges[0]["kind"], "profiler");
    EXPECT_EQ(ranges[2]["parent"], ranges[1]["id"]);
    EXPECT_EQ(ranges[3]["domain"], "solver");
    EXPECT_EQ(ranges[3]["ended"], true);
    EXPECT_EQ(ranges[4]["ended"], false);
    EXPECT_EQ(ranges[1].contains("start_ns"), mode == "timed");
  }
}

TEST_F(Libraries, RangesAndMarksHaveTheHostsSimulatedTime) {
  run("--set host.api_call_ns=50000 annotated");
  json inner = report()["ranges"][2];
  EXPECT_GE(inner["end_ns"].get<double>() - inner["start_ns"].get<double>(), 50000);
  EXPECT_LT(inner["end_ns"].get<double>() - inner["start_ns"].get<double>(), 100000);
  EXPECT_EQ(report()["marks"],
            (json{{{"name", "ended"}, {"thread", 2}, {"time_ns", report()["ranges"][3]["end_ns"]}}}));
}

}  // namespace
}  // namespace warpline::test
