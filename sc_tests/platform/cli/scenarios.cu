// Runs a kernel named `healthy` to its end, then does what its argument says. It ignores every CUDA error.
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void healthy(int* data) { data[threadIdx.x] = threadIdx.x; }
__global__ void store_at(char* data, long offset) { *reinterpret_cast<int*>(data + offset) = 1; }
__global__ void load_at(int* data, long index) { data[0] = data[index]; }

__global__ void spin(volatile int* data) {
  while (data[0] == 0) {
  }
}

__global__ void split_barrier() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}

__device__ __noinline__ int descend(int depth) { return depth == 0 ? 1 : descend(depth - 1) ^ descend(depth / 2); }
__global__ void recurse(int* data, int depth) { data[0] = descend(depth); }

int main(int argc, char** argv) {
  const std::string scenario = argc > 1 ? argv[1] : "";
  int* data = nullptr;
  cudaMalloc(&data, 1024);
  healthy<<<1, 32>>>(data);
  cudaDeviceSynchronize();

  if (scenario == "store_outside") store_at<<<1, 1>>>(reinterpret_cast<char*>(data), 1024);
  if (scenario == "store_misaligned") store_at<<<1, 1>>>(reinterpret_cast<char*>(data), 2);
  if (scenario == "load_just_outside") load_at<<<1, 1>>>(data, 256);
  if (scenario == "spin") spin<<<1, 1>>>(data);
  if (scenario == "split_barrier") split_barrier<<<1, 64>>>();
  if (scenario == "deep_recursion") recurse<<<1, 1>>>(data, 100000);
  if (scenario == "crash") std::abort();
  if (scenario == "interrupt") {
    kill(getppid(), SIGINT);
    spin<<<1, 1>>>(data);
  }
  cudaDeviceSynchronize();
  return scenario == "exit_7" ? 7 : 0;
}
