// nvcc: -arch=sm_75 -lcuda
// The driver API's contexts, modules, libraries, linker and launches.
#include <cuda.h>

#include <cstring>
#include <string>
#include <thread>

#include "check.h"

const std::string kHead = ".version 7.0\n.target sm_75\n.address_size 64\n";

const std::string kAdd = kHead + R"(
  .visible .global .u32 bias = 100;
  // Not an .entry at all.
  .visible .entry add(.param .u8 step, .param .u64 values) {
    .reg .u32 r<4>;
    .reg .u64 a<2>;
    ld.param.u8 r0, [step];
    ld.param.u64 a0, [values];
    mov.u32 r1, %tid.x;
    mad.wide.u32 a1, r1, 4, a0;
    ld.global.u32 r2, [a1];
    ld.global.u32 r3, [bias];
    add.u32 r2, r2, r3;
    add.u32 r2, r2, r0;
    st.global.u32 [a1], r2;
    ret;
  }
  .visible .entry idle() { ret; }
)";

const std::string kCaller = kHead + R"(
  .extern .func (.param .u32 result) answer();
  .visible .entry ask(.param .u64 place) {
    .reg .u32 r;
    .reg .u64 a;
    .param .u32 result;
    call (result), answer, ();
    ld.param.u32 r, [result];
    ld.param.u64 a, [place];
    st.global.u32 [a], r;
    ret;
  }
)";

const std::string kCallee = kHead + ".visible .func (.param .u32 result) answer() { st.param.u32 [result], 42; ret; }";

__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int first_of(CUdeviceptr values) {
  int value = 0;
  EXPECT_OK(cuMemcpyDtoH(&value, values, sizeof value));
  return value;
}

CUdeviceptr zeros() {
  CUdeviceptr values = 0;
  EXPECT_OK(cuMemAlloc(&values, 128));
  EXPECT_OK(cuMemsetD32(values, 0, 32));
  return values;
}

CUcontext current() {
  CUcontext context = nullptr;
  EXPECT_OK(cuCtxGetCurrent(&context));
  return context;
}

void contexts() {
  int count = 0;
  CUdeviceptr values = 0;
  EXPECT_STATUS(cuDeviceGetCount(&count), CUDA_ERROR_NOT_INITIALIZED);
  EXPECT_OK(cuInit(0));
  EXPECT_STATUS(cuMemAlloc(&values, 4), CUDA_ERROR_INVALID_CONTEXT);

  CUcontext outer = nullptr, inner = nullptr, popped = nullptr;
  EXPECT_OK(cuCtxCreate(&outer, nullptr, 0, 0));
  const CUdeviceptr kept = zeros();
  EXPECT_OK(cuCtxCreate(&inner, nullptr, CU_CTX_SCHED_YIELD, 0));
  const CUdeviceptr lost = zeros();
  unsigned flags = 0;
  EXPECT_OK(cuCtxGetFlags(&flags));
  EXPECT((flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_YIELD);
  std::thread([] { EXPECT(current() == nullptr); }).join();
  EXPECT_OK(cuCtxPopCurrent(&popped));
  EXPECT(popped == inner && current() == outer);
  EXPECT_OK(cuPointerGetAttribute(&popped, CU_POINTER_ATTRIBUTE_CONTEXT, kept));
  EXPECT(popped == outer);

  EXPECT_OK(cuCtxDestroy(inner));
  EXPECT_STATUS(cuPointerGetAttribute(&popped, CU_POINTER_ATTRIBUTE_CONTEXT, lost), CUDA_ERROR_INVALID_VALUE);
  EXPECT(first_of(kept) == 0);
  EXPECT_OK(cuCtxDestroy(outer));
  EXPECT(current() == nullptr);

  CUcontext primary = nullptr;
  EXPECT_OK(cudaFree(nullptr));
  EXPECT_OK(cuDevicePrimaryCtxRetain(&primary, 0));
  EXPECT(current() == primary);
}

void modules() {
  CUmodule module = nullptr, owner = nullptr;
  CUfunction add = nullptr;
  CUdeviceptr values = zeros(), bias = 0;
  size_t bytes = 0;
  unsigned count = 0;
  EXPECT_OK(cuModuleLoadData(&module, kAdd.c_str()));
  EXPECT_STATUS(cuModuleGetFunction(&add, module, "subtract"), CUDA_ERROR_NOT_FOUND);
  EXPECT_OK(cudaGetLastError());
  EXPECT_OK(cuModuleGetFunction(&add, module, "add"));
  EXPECT_OK(cuModuleGetFunctionCount(&count, module));
  EXPECT_OK(cuFuncGetModule(&owner, add));
  EXPECT_OK(cuModuleGetGlobal(&bias, &bytes, module, "bias"));
  EXPECT(count == 2 && owner == module && bytes == 4 && first_of(bias) == 100);

  unsigned char step = 1;
  void* arguments[] = {&step, &values};
  EXPECT_OK(cuLaunchKernel(add, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  struct {
    unsigned char step;
    CUdeviceptr values;
  } packed{2, values};
  bytes = sizeof packed;
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  EXPECT_OK(cuLaunchKernel(add, 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT_OK(cuLaunchCooperativeKernel(add, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments));
  EXPECT(first_of(values + 124) == 304);
  EXPECT_STATUS(cuLaunchKernel(add, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, extra), CUDA_ERROR_INVALID_VALUE);
  EXPECT_STATUS(cuLaunchKernel(add, 1, 1, 1, 2048, 1, 1, 0, nullptr, arguments, nullptr), CUDA_ERROR_INVALID_VALUE);
  EXPECT_OK(cuModuleUnload(module));
}

void bad_code_is_recoverable() {
  CUmodule module = nullptr;
  char log[256] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  EXPECT_STATUS(cuModuleLoadDataEx(&module, (kHead + "nonsense {").c_str(), 2, options, values),
                CUDA_ERROR_INVALID_PTX);
  EXPECT(std::strstr(log, "nonsense") != nullptr);
  EXPECT_STATUS(cuModuleLoad(&module, "no such file"), CUDA_ERROR_FILE_NOT_FOUND);
  EXPECT_OK(cuCtxSynchronize());
}

void linker() {
  CUlinkState link = nullptr;
  CUmodule module = nullptr;
  CUfunction ask = nullptr;
  void* image = nullptr;
  size_t bytes = 0;
  EXPECT_OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string ptx : {kCaller, kCallee}) {
    EXPECT_OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "part", 0, nullptr, nullptr));
  }
  EXPECT_OK(cuLinkComplete(link, &image, &bytes));
  EXPECT_OK(cuModuleLoadData(&module, image));
  EXPECT_OK(cuLinkDestroy(link));
  EXPECT_OK(cuModuleGetFunction(&ask, module, "ask"));
  CUdeviceptr place = zeros();
  void* arguments[] = {&place};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, 0};
  EXPECT_OK(cuLaunchKernelEx(&config, ask, arguments, nullptr));
  EXPECT(first_of(place) == 42);
}

void handles_serve_both_apis() {
  CUlibrary library = nullptr;
  cudaKernel_t add = nullptr;
  CUfunction doubler = nullptr;
  CUstream stream = nullptr;
  CUdeviceptr values = zeros();
  unsigned char step = 5;
  void* arguments[] = {&step, &values};
  EXPECT_OK(cuLibraryLoadData(&library, kAdd.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  EXPECT_OK(cudaLibraryGetKernel(&add, library, "add"));
  EXPECT_OK(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
  EXPECT_OK(cudaLaunchKernel(static_cast<const void*>(add), 1, 32, arguments, 0, stream));
  EXPECT_OK(cudaGetFuncBySymbol(&doubler, reinterpret_cast<const void*>(twice)));
  EXPECT_OK(cuLaunchKernel(doubler, 1, 1, 1, 32, 1, 1, 0, stream, arguments + 1, nullptr));
  EXPECT(download(reinterpret_cast<int*>(values), 1)[0] == 210);

  const char* name = nullptr;
  int grid = 0, block = 0, runtime_grid = 0, runtime_block = 0, registers = 0;
  cudaFuncAttributes attributes{};
  EXPECT_OK(cuKernelGetName(&name, add));
  EXPECT(name == std::string("add"));
  EXPECT_OK(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, doubler));
  EXPECT_OK(cudaFuncGetAttributes(&attributes, twice));
  EXPECT(registers == attributes.numRegs);
  for (const int limit : {0, 100}) {
    EXPECT_OK(cuOccupancyMaxPotentialBlockSize(&grid, &block, doubler, nullptr, 9000, limit));
    EXPECT_OK(cudaOccupancyMaxPotentialBlockSize(&runtime_grid, &runtime_block, twice, 9000, limit));
    EXPECT(grid == runtime_grid && block == runtime_block);
  }
  EXPECT_OK(cudaLibraryUnload(library));
}

void entry_points() {
  void* function = nullptr;
  CUdriverProcAddressQueryResult status{};
  EXPECT_OK(cuGetProcAddress("cuMemAlloc", &function, 12000, 0, &status));
  CUdeviceptr values = 0;
  EXPECT_OK(reinterpret_cast<decltype(&cuMemAlloc)>(function)(&values, 4));
  EXPECT_OK(cuMemFree(values));
  cuGetProcAddress("cuLibraryLoadData", &function, 11000, 0, &status);
  EXPECT(function == nullptr && status == CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT);
  cuGetProcAddress("cuNothing", &function, 12000, 0, &status);
  EXPECT(function == nullptr && status == CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);

  EXPECT_OK(cudaGetDriverEntryPointByVersion("cuGetErrorName", &function, 12000, cudaEnableDefault));
  const char* name = nullptr;
  EXPECT_OK(reinterpret_cast<decltype(&cuGetErrorName)>(function)(CUDA_ERROR_NOT_READY, &name));
  EXPECT(name == std::string("CUDA_ERROR_NOT_READY"));
}

int main() {
  contexts();
  modules();
  bad_code_is_recoverable();
  linker();
  handles_serve_both_apis();
  entry_points();
  return verdict();
}
