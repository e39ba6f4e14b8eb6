// `warpline build`, on the shapes that projects really have.
#include "warpline/rebuild/link_command.h"
#include "warpline/rebuild/nvcc_command.h"
#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using cli::Command;
using rebuild::NvccCommand;
using testing::HasSubstr;
using testing::Not;

const std::string kCode80 = "-gencode=arch=compute_80,code=[sm_80,compute_80]";
const std::string kCode86 = "-gencode=arch=compute_86,code=[sm_86,compute_86]";

Command rewritten(const Command& arguments) { return NvccCommand(arguments, 86).arguments(); }

TEST(NvccCommand, EveryWayToNameAGpuGainsPtx) {
  for (const Command& spelling : {Command{"-arch", "sm_80"},
                                  {"--gpu-architecture=compute_80", "--gpu-code=sm_80"},
                                  {"-gencode", "arch=compute_80,code=sm_80"},
                                  {"--generate-code=arch=compute_80,code=\"lto_80\"", "-dlto"}}) {
    EXPECT_EQ(rewritten(spelling), Command{kCode80}) << spelling.front();
  }
  EXPECT_EQ(rewritten({"-arch=native"}), Command{kCode86});
  EXPECT_EQ(rewritten({"-arch=sm_90a"}), Command{"-gencode=arch=compute_90a,code=[sm_90a,compute_90a]"});
  EXPECT_EQ(rewritten({"-gencode=arch=compute_80,code=[sm_80,sm_86]", "a.cu"}), (Command{"a.cu", kCode80, kCode86}));
}

TEST(NvccCommand, OtherToolsOptionsAreLeftAlone) {
  const Command arguments{"-Xptxas", "-arch=sm_80", "--compiler-options", "-code", "-DGPU=sm_70", "-arch"};
  EXPECT_EQ(rewritten(arguments), arguments);
}

TEST(NvccCommand, PtxHasOneTargetAndACubinBecomesAFatBinary) {
  EXPECT_EQ(rewritten({"--ptx", "-arch=sm_80"}), (Command{"--ptx", "-arch=compute_80"}));
  EXPECT_EQ(rewritten({"-cubin", "src/a.cu"}), (Command{"-fatbin", "src/a.cu", "-o", "a.cubin"}));
  EXPECT_EQ(rewritten({"--cubin", "a.cu", "-o", "b"}), (Command{"-fatbin", "a.cu", "-o", "b"}));
}

TEST(LinkCommand, AResponseFileIsOpenedOnlyIfItNamesCuda) {
  const ScratchFolder folder;
  const std::string file = '@' + (folder.path() / "words").string();
  folder.write("words", "a.o -lm");
  EXPECT_EQ(rebuild::rewrite_link({file}, "/ours"), std::nullopt);
  folder.write("words", "'a b.o' c\\ d.o\n\"/my cuda/libcudart_static.a\" -lcuda");
  EXPECT_EQ(rebuild::rewrite_link({file}, "/ours"),
            (Command{"a b.o", "c d.o", "--push-state", "-Bdynamic", "/my cuda/libcudart.so", "--pop-state", "-lcuda",
                     "-L/ours"}));
}

class Rebuild : public ShellTest {
 protected:
  Rebuild() {
    folder.write("main.cu", R"(
      #include <cstdio>
      #ifdef SPLIT
      __device__ int architecture();
      #else
      #include "part.cu"
      #endif
      __global__ void tell() { printf("%d\n", architecture()); }
      int main() {
        tell<<<1, 1>>>();
        cudaDeviceSynchronize();
      }
    )");
    folder.write("part.cu", R"(
      __device__ int architecture() {
      #ifdef __CUDA_ARCH__
        return __CUDA_ARCH__ / 10;
      #else
        return 0;
      #endif
      }
    )");
  }

  void expect_to_run(const std::string& build, const std::string& output, const std::string& program = "./main") {
    expect_ending("warpline build " + build + " >&2 && warpline run --gpu tiny -- " + program, 0);
    EXPECT_EQ(out, output) << build;
  }
};

TEST_F(Rebuild, AMakefileThatLinksTheStaticRuntimeWithTheHostCompiler) {
  folder.write("Makefile", "main: main.o\n\tg++ main.o -o main -L" CUDA_LIBRARIES
                           " -Wl,-Bstatic -lcudart_static -Wl,-Bdynamic\n"
                           "main.o: main.cu\n\t$(NVCC) -gencode arch=compute_80,code=sm_80 -c main.cu\n");
  expect_to_run("-- make NVCC=$(command -v nvcc)", "80\n");
  EXPECT_THAT(err, Not(HasSubstr("make -B")));
  expect_ending("warpline build -- make", 0, {"no CUDA code", "make -B"});
}

TEST_F(Rebuild, AnArchitectureThatNvccHasDroppedIsRaised) {
  expect_to_run("-- nvcc -arch=sm_35 -cudart static main.cu -o main", "75\n");
}

TEST_F(Rebuild, AProjectThatNamesNoGpuGetsTheChosenOne) {
  expect_to_run("--gpu rtx3090 -- nvcc main.cu -o main", "86\n");
}

TEST_F(Rebuild, AProjectForHopperGetsOlderCodeTooIfItsSourceAllows) {
  folder.write("tiny.cu", "__global__ void nothing() {}");
  folder.write("only.cu", "#if __CUDA_ARCH__ < 900\n#error needs Hopper\n#endif\n");
  const std::string compile = "warpline build -- nvcc -arch=sm_90 -fatbin --no-compress -o code ";
  expect_ending(compile + "tiny.cu && grep -ao 'target sm_..' code", 0);
  EXPECT_EQ(out, "target sm_89\ntarget sm_90\n");
  expect_ending(compile + "only.cu && grep -ao 'target sm_..' code", 0);
  EXPECT_EQ(out + err, "target sm_90\n");
}

TEST_F(Rebuild, SeparateCompilationWithLinkTimeOptimisation) {
  folder.write("build.sh", R"(
    nvcc -arch=sm_80 -dlto -DSPLIT -dc main.cu part.cu && nvcc -arch=sm_80 -dlto -dlink main.o part.o -o linked.o &&
    g++ main.o part.o linked.o -o main )" CUDA_LIBRARIES "/libcudart_static.a");
  expect_to_run("-- sh build.sh", "80\n");
}

TEST_F(Rebuild, ACubinForTheDriverOnAMachineWithNoDriver) {
  folder.write("kernel.cu", "#include <cstdio>\nextern \"C\" __global__ void greet() { printf(\"hello\\n\"); }");
  folder.write("host.c", R"(
    #include <cuda.h>
    int main(void) {
      CUcontext context;
      CUmodule module;
      CUfunction greet;
      return cuInit(0) || cuCtxCreate(&context, 0, 0, 0) || cuModuleLoad(&module, "kernel.cubin") ||
             cuModuleGetFunction(&greet, module, "greet") || cuLaunchKernel(greet, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0);
    }
  )");
  expect_to_run("-- sh -c 'nvcc -cubin kernel.cu && gcc -I" CUDA_INCLUDE " host.c -lcuda -o main'", "hello\n");
}

TEST_F(Rebuild, ACMakeProjectThatWasConfiguredWithoutIt) {
  folder.write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.22)
    set(CMAKE_CUDA_ARCHITECTURES 80-real)
    project(example C CUDA)
    find_package(CUDAToolkit REQUIRED)
    add_executable(main main.cu)
    target_link_libraries(main CUDA::cudart_static)
  )");
  expect_ending("cmake -G Ninja -B build", 0);
  expect_to_run("-- cmake --build build", "80\n", "build/main");
}

}  // namespace
}  // namespace warpline::test
