// images HOW [FILE]: gets the kernel `greet` in one of several ways and runs it, or prints the error.
#include <cuda.h>
#include <nvrtc.h>
#include <sys/mman.h>

#include <cstdio>
#include <fstream>
#include <sstream>
#include <string>

/// As NVIDIA's samples do: a cubin for the GPU's own architecture.
std::string compile() {
  int major = 0, minor = 0;
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  const std::string option = "--gpu-architecture=sm_" + std::to_string(major * 10 + minor);
  const char* options[] = {option.c_str()};
  nvrtcProgram program = nullptr;
  size_t bytes = 0;
  nvrtcCreateProgram(&program, R"(extern "C" __global__ void greet() { printf("%d\n", __CUDA_ARCH__); })", "greet.cu",
                     0, nullptr, nullptr);
  nvrtcCompileProgram(program, 1, options);
  nvrtcGetCUBINSize(program, &bytes);
  std::string cubin(bytes, '\0');
  nvrtcGetCUBIN(program, cubin.data());
  return cubin;
}

/// A copy of the file whose last byte is the last that can be read.
const char* at_end_of_memory(const char* path) {
  constexpr size_t kRoom = 1 << 20;
  std::ostringstream file;
  file << std::ifstream(path).rdbuf();
  auto* pages = static_cast<char*>(mmap(nullptr, 2 * kRoom, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, kRoom, PROT_READ | PROT_WRITE);
  char* first = pages + kRoom - file.str().size();
  file.str().copy(first, kRoom);
  return first;
}

CUresult load(CUmodule* module, const std::string& how, const char* path) {
  if (how == "nvrtc") return cuModuleLoadData(module, compile().data());
  if (how == "memory") return cuModuleLoadData(module, at_end_of_memory(path));
  if (how == "file") return cuModuleLoad(module, path);
  if (how == "missing") return cuIpcGetMemHandle(nullptr, 0);
  CUlinkState link = nullptr;
  void* image = nullptr;
  cuLinkCreate(0, nullptr, nullptr, &link);
  cuLinkAddFile(link, CU_JIT_INPUT_OBJECT, path, 0, nullptr, nullptr);
  cuLinkComplete(link, &image, nullptr);
  return cuModuleLoadData(module, image);
}

int main(int /*argc*/, char** argv) {
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUfunction greet = nullptr;
  cuInit(0);
  cuCtxCreate(&context, nullptr, 0, 0);
  if (const CUresult error = load(&module, argv[1], argv[2])) {
    const char* name = nullptr;
    cuGetErrorName(error, &name);
    std::puts(name);
    return 0;
  }
  cuModuleGetFunction(&greet, module, "greet");
  cuLaunchKernel(greet, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr);
  return cuCtxDestroy(context);
}
