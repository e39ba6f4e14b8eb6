// Prints matrix_digests.txt anew from a real GPU of capability 8.9 or later:
//   nvcc record_digests.cu -lcuda -o record && ./record < matrix_digests.txt
#include <cuda.h>

#include <cstdio>
#include <iostream>
#include <stdexcept>

#include "matrix_cases.h"

using warpline::test::MatrixCase;

void check(CUresult result) {
  const char* name = nullptr;
  cuGetErrorName(result, &name);
  if (result != CUDA_SUCCESS) throw std::runtime_error(name);
}

std::vector<std::uint32_t> run(const MatrixCase& test, unsigned trials) {
  std::vector<std::uint32_t> words = test.input(trials);
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr data;
  void* arguments[] = {&data};
  check(cuModuleLoadData(&module, test.ptx().c_str()));
  check(cuModuleGetFunction(&kernel, module, "k"));
  check(cuMemAlloc(&data, 4 * words.size()));
  check(cuMemcpyHtoD(data, words.data(), 4 * words.size()));
  check(cuLaunchKernel(kernel, trials, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr));
  check(cuMemcpyDtoH(words.data(), data, 4 * words.size()));
  check(cuMemFree(data));
  return words;
}

int main() {
  CUcontext context;
  check(cuInit(0));
  check(cuDevicePrimaryCtxRetain(&context, 0));
  check(cuCtxSetCurrent(context));
  for (std::string line; std::getline(std::cin, line);) {
    if (line[0] == '#') continue;
    const std::string instruction = line.substr(line.find(' ') + 1);
    const MatrixCase test(instruction);
    std::printf("%016lx %s\n", MatrixCase::digest(run(test, test.trials())), instruction.c_str());
  }
}
