// Built in several ways. Prints the architecture of the code that ran and the kernel's registers, or else the error.
#include <cstdio>

__global__ void report_architecture(int* architecture) {
#ifdef __CUDA_ARCH__
  *architecture = __CUDA_ARCH__ / 10;
#endif
}

int main() {
  int *on_device = nullptr, architecture = 0;
  cudaFuncAttributes attributes{};
  cudaMalloc(&on_device, sizeof(int));
  report_architecture<<<1, 1>>>(on_device);
  cudaMemcpy(&architecture, on_device, sizeof(int), cudaMemcpyDeviceToHost);
  cudaFuncGetAttributes(&attributes, report_architecture);
  if (const cudaError_t error = cudaGetLastError()) {
    std::puts(cudaGetErrorName(error));
  } else {
    std::printf("ran %d, says %d\nUsed %d registers", architecture, attributes.ptxVersion, attributes.numRegs);
  }
}
