// Sorts with a bitonic network: wide strides in global memory, narrow ones in shared.
// Usage: bitonic_sort [keys]
#include <algorithm>

#include "check.h"

constexpr int kTile = 512;

__device__ void order(float* keys, int pair, int stride, int first_index, int run) {
  const int low = 2 * pair - (pair & (stride - 1));
  const float a = keys[low], b = keys[low + stride];
  if ((a > b) == (((first_index + low) & run) == 0)) {
    keys[low] = b;
    keys[low + stride] = a;
  }
}

__global__ void wide_step(float* keys, int stride, int run) {
  order(keys, blockIdx.x * blockDim.x + threadIdx.x, stride, 0, run);
}

__global__ void tile_steps(float* keys, int first_run, int last_run) {
  __shared__ float tile[kTile];
  const int base = blockIdx.x * kTile;
  for (int i = threadIdx.x; i < kTile; i += blockDim.x) tile[i] = keys[base + i];
  for (int run = first_run; run <= last_run; run *= 2) {
    for (int stride = min(run, kTile) / 2; stride > 0; stride /= 2) {
      __syncthreads();
      order(tile, threadIdx.x, stride, base, run);
    }
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kTile; i += blockDim.x) keys[base + i] = tile[i];
}

int main(int argc, char** argv) {
  const int n = std::max(kTile, round_up_to_power_of_two(arg(argc, argv, 1, 16384)));
  std::vector<float> keys = Random().units(n);
  DeviceArray<float> d_keys(keys);
  tile_steps<<<n / kTile, kTile / 2>>>(d_keys.data, 2, kTile);
  for (int run = 2 * kTile; run <= n; run *= 2) {
    for (int stride = run / 2; stride >= kTile; stride /= 2) wide_step<<<n / 256, 128>>>(d_keys.data, stride, run);
    tile_steps<<<n / kTile, kTile / 2>>>(d_keys.data, run, run);
  }
  CHECK(cudaGetLastError());
  std::sort(keys.begin(), keys.end());
  return check(d_keys.to_host(), keys);
}
