// A prefix sum in one pass: each block waits for the running total of the block before it.
// Usage: chained_scan [elements]
#include <numeric>

#include "check.h"

constexpr int kBlock = 1024, kPerThread = 4;
constexpr unsigned long long kPublished = 1ull << 32;

__device__ unsigned warp_scan(unsigned value) {
  for (int distance = 1; distance < 32; distance *= 2) {
    const unsigned below = __shfl_up_sync(~0u, value, distance);
    if (threadIdx.x % 32 >= distance) value += below;
  }
  return value;
}

__global__ void scan(uint4* data, unsigned* tickets, volatile unsigned long long* totals) {
  __shared__ unsigned warp_sums[32], tile, before_tile;
  if (threadIdx.x == 0) tile = atomicAdd(tickets, 1);
  __syncthreads();
  uint4 v = data[tile * kBlock + threadIdx.x];
  v.w += v.z += v.y += v.x;
  const unsigned in_warp = warp_scan(v.w);
  if (threadIdx.x % 32 == 31) warp_sums[threadIdx.x / 32] = in_warp;
  __syncthreads();
  if (threadIdx.x < 32) {
    const unsigned sum = warp_sums[threadIdx.x], through = warp_scan(sum);
    warp_sums[threadIdx.x] = through - sum;
    if (threadIdx.x == 31) {
      unsigned long long previous = tile == 0 ? kPublished : 0;
      while (previous == 0) previous = totals[tile - 1];
      before_tile = previous;
      totals[tile] = kPublished | (static_cast<unsigned>(previous) + through);
    }
  }
  __syncthreads();
  const unsigned before = before_tile + warp_sums[threadIdx.x / 32] + in_warp - v.w;
  data[tile * kBlock + threadIdx.x] = {v.x + before, v.y + before, v.z + before, v.w + before};
}

int main(int argc, char** argv) {
  const int tiles = ceil_div(arg(argc, argv, 1, 500000), kBlock * kPerThread);
  Random random;
  std::vector<unsigned> values(size_t(tiles) * kBlock * kPerThread);
  for (unsigned& value : values) value = random.next();

  DeviceArray<unsigned> data(values), tickets(std::vector<unsigned>(1));
  DeviceArray<unsigned long long> totals(tiles);
  CHECK(cudaMemset(totals.data, 0, tiles * sizeof *totals.data));
  scan<<<tiles, kBlock>>>(reinterpret_cast<uint4*>(data.data), tickets.data, totals.data);
  CHECK(cudaGetLastError());
  std::partial_sum(values.begin(), values.end(), values.begin());
  return check(data.to_host(), values);
}
