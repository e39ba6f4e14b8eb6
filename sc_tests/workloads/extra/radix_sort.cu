// Sorts 16-bit keys four bits at a time. Warps rank their keys with votes.
// Usage: radix_sort [keys]
#include <algorithm>
#include <numeric>

#include "check.h"

constexpr int kDigits = 16, kBlock = 256, kWarps = kBlock / 32;

/// Counts each block's digits or, given where each block's digits start, moves the keys there.
template <bool kScatter>
__global__ void radix_pass(const uint16_t* keys, int n, int shift, int* table, uint16_t* sorted) {
  __shared__ int counts[kWarps][kDigits];
  const int i = blockIdx.x * kBlock + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  const int digit = i < n ? keys[i] >> shift & (kDigits - 1) : -1;
  int rank = 0;
  for (int d = 0; d < kDigits; ++d) {
    const unsigned same = __ballot_sync(~0u, digit == d);
    if (digit == d) rank = __popc(same & ((1u << lane) - 1));
    if (lane == d) counts[warp][d] = __popc(same);
  }
  __syncthreads();
  if (kScatter && i < n) {
    for (int w = 0; w < warp; ++w) rank += counts[w][digit];
    sorted[table[digit * gridDim.x + blockIdx.x] + rank] = keys[i];
  } else if (!kScatter && threadIdx.x < kDigits) {
    int total = 0;
    for (int w = 0; w < kWarps; ++w) total += counts[w][threadIdx.x];
    table[threadIdx.x * gridDim.x + blockIdx.x] = total;
  }
}

int main(int argc, char** argv) {
  const int n = arg(argc, argv, 1, 10007), blocks = ceil_div(n, kBlock);
  Random random;
  std::vector<uint16_t> keys(n);
  for (uint16_t& key : keys) key = random.below(1 << 16);

  DeviceArray<uint16_t> first(keys), second(n);
  DeviceArray<int> table(kDigits * blocks);
  uint16_t *from = first.data, *to = second.data;
  for (int shift = 0; shift < 16; shift += 4, std::swap(from, to)) {
    radix_pass<false><<<blocks, kBlock>>>(from, n, shift, table.data, to);
    std::vector<int> starts = table.to_host();
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    CHECK(cudaMemcpy(table.data, starts.data(), starts.size() * sizeof(int), cudaMemcpyHostToDevice));
    radix_pass<true><<<blocks, kBlock>>>(from, n, shift, table.data, to);
  }
  CHECK(cudaGetLastError());
  std::sort(keys.begin(), keys.end());
  return check(first.to_host(), keys);
}
