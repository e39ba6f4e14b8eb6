// Plain access patterns, whose counters show how much each level fetches and writes back.
// Usage: patterns CASE [size]
#include "case.h"

constexpr int kBlock = 256;
constexpr int kWords = 64 << 20;  // Several times any L2.

__global__ void mark(unsigned* flag) {
  if (global_thread() == 0) *flag = 1;
}

/// The least that a launch of this many blocks can cost.
bool almost_empty(int blocks) {
  const RandomArray<unsigned> flag(1);
  mark<<<blocks, kBlock>>>(flag.data);
  return sample_matches(flag, 0, [](size_t) { return 1; });
}

/// Only lane 0 stores, so that the traffic is nearly all loads.
__global__ void read_apart(const unsigned* words, unsigned stride, unsigned* ballots) {
  unsigned word;
  asm volatile("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(words + global_thread() * stride % kWords));
  const unsigned odd_lanes = __ballot_sync(~0u, word & 1);
  if (threadIdx.x % kWarp == 0) ballots[global_thread() / kWarp] = odd_lanes;
}

bool read_words(unsigned stride, int threads) {
  const RandomArray<unsigned> words(kWords);
  const DeviceArray<unsigned> odd_lanes(multiple_of(kBlock, threads) / kWarp);
  read_apart<<<threads / kBlock, kBlock>>>(words.data, stride, odd_lanes.data);
  return sample_matches(odd_lanes, 0, [&](size_t warp) {
    return sum_over(kWarp, [&](size_t lane) { return (words[(warp * kWarp + lane) * stride % kWords] & 1) << lane; });
  });
}

bool strided_read(int stride_bytes) {
  return read_words(multiple_of(4, stride_bytes) / 4, kWords / (stride_bytes / 4));
}

bool scattered_read(int threads) { return read_words(2654435761u, threads); }

template <typename T>
__global__ void write_apart(unsigned* words, unsigned stride) {
  *reinterpret_cast<T*>(words + global_thread() * stride) = T{};
}

struct alignas(16) Sector {
  uint4 halves[2];
};

/// Each thread clears a `T`.
template <typename T>
bool strided_write(int stride_bytes) {
  const int stride = multiple_of(sizeof(T), stride_bytes) / 4;
  const RandomArray<unsigned> words(kWords);
  write_apart<T><<<multiple_of(kBlock, kWords / stride) / kBlock, kBlock>>>(words.data, stride);
  return sample_matches(words, 0, [&](size_t i) { return i % stride < sizeof(T) / 4 ? 0 : words[i]; });
}

constexpr int kWalk = 4000;

/// Chaotic and bounded, so that the operands keep changing.
__host__ __device__ float stir(float x) { return fmaf(x, x, -1.9f); }

__global__ void walk_and_stir(const float* a, const float* b, float* sums, int steps) {
  const size_t first = size_t{blockIdx.x} * kBlock * kWalk + threadIdx.x;
  float sum = 0;
#pragma unroll 1
  for (size_t i = first; i < first + kBlock * kWalk; i += 2 * kBlock) {
    float x = a[i] - b[i], y = a[i + kBlock] - b[i + kBlock];
#pragma unroll 16
    for (int step = 0; step < steps; ++step) x = stir(x), y = stir(y);
    sum += x + y;
  }
  sums[global_thread()] = sum;
}

/// One wave of blocks, with `steps` multiply-adds for each 8 bytes loaded.
bool intensity(int steps) {
  const int blocks = sm_count() * (attribute(cudaDevAttrMaxThreadsPerMultiProcessor) / kBlock);
  const RandomArray<float> a(size_t(blocks) * kBlock * kWalk, 1), b(a.size, 2);
  const DeviceArray<float> sums(size_t(blocks) * kBlock);
  walk_and_stir<<<blocks, kBlock>>>(a.data, b.data, sums.data, steps);
  return sample_matches(sums, 1e-2, [&](size_t thread) {
    return sum_over(kWalk, [&](size_t k) {
      const size_t i = (thread / kBlock * kWalk + k) * kBlock + thread % kBlock;
      float x = a[i] - b[i];
      for (int step = 0; step < steps; ++step) x = stir(x);
      return x;
    });
  });
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"almost_empty", almost_empty, 1},
                   {"strided_read", strided_read, 32},
                   {"scattered_read", scattered_read, 4 << 20},
                   {"strided_word_write", strided_write<unsigned>, 32},
                   {"strided_sector_write", strided_write<Sector>, 32},
                   {"intensity", intensity, 16}});
}
