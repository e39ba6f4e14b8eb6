// Kernels whose counts follow from how they are written. Each has its own memory, stream and NVTX range.
// Usage: counted [alone]
#include <nvtx3/nvToolsExt.h>

#include <cstring>
#include <functional>

#include "check.h"

constexpr int kBlocks = 40, kBlockThreads = 128, kThreads = kBlocks * kBlockThreads, kRounds = 16;

__device__ int thread_number() { return blockIdx.x * kBlockThreads + threadIdx.x; }

/// Every round reads two new lines for each warp, and writes a third.
extern "C" __global__ void add_rows(const float* a, const float* b, float* sums) {
#pragma unroll 1
  for (int i = thread_number(); i < kRounds * kThreads; i += kThreads) sums[i] = a[i] + b[i];
}

/// Every round reads one word of a new sector for each lane.
extern "C" __global__ void gather_sectors(const int* data, int* sums) {
  int sum = 0;
#pragma unroll 1
  for (int i = thread_number(); i < kRounds * kThreads; i += kThreads) sum += data[8 * i];
  sums[thread_number()] = sum;
}

/// Four lanes share each bank that is used.
extern "C" __global__ void clash_in_banks(int* sums) {
  __shared__ volatile int words[4 * kBlockThreads];
  words[4 * threadIdx.x] = threadIdx.x;
  __syncthreads();
  int sum = 0;
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) sum += words[4 * ((threadIdx.x + 32 * round) % kBlockThreads)];
  sums[thread_number()] = sum;
}

/// Every round, each warp adds to a line of its own, and takes tickets from another.
extern "C" __global__ void update_atomically(int* totals, int* tickets, int* sums) {
  int sum = 0;
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) {
    atomicAdd(&totals[thread_number()], round);
    sum += atomicAdd(&tickets[thread_number()], 1);
  }
  sums[thread_number()] = sum;
}

/// Eight lanes of each warp take a branch to multiply and add doubles. Then sixteen pass a guard to multiply a float.
extern "C" __global__ void diverge(double* values, double step, int rounds) {
  double value = 1;
  if (threadIdx.x % 4 == 0) {
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) value = fma(value, step, step);
  }
  float factor = threadIdx.x;
  asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p mul.rn.f32 %0, %0, %0; }" : "+f"(factor) : "r"(threadIdx.x % 2));
  values[thread_number()] = value + factor;
}

template <typename T>
T* filled(int count, T value = 0) {
  return upload(std::vector<T>(count, value));
}

int main(int argc, char** argv) {
  const bool alone = argc > 1 && std::strcmp(argv[1], "alone") == 0;
  constexpr int kCells = kRounds * kThreads;
  float *a = filled(kCells, 1.0F), *b = filled(kCells, 2.0F), *rows = filled(kCells, 0.0F);
  int *data = filled(8 * kCells, 3), *totals = filled(kThreads, 0), *tickets = filled(kThreads, 0);
  int *gathered = filled(kThreads, 0), *clashed = filled(kThreads, 0), *taken = filled(kThreads, 0);
  double* values = filled(kThreads, 0.0);

  using Launch = std::function<void(cudaStream_t)>;
  const std::vector<std::pair<const char*, Launch>> launches{
      {"rows", [&](cudaStream_t s) { add_rows<<<kBlocks, kBlockThreads, 0, s>>>(a, b, rows); }},
      {"gather", [&](cudaStream_t s) { gather_sectors<<<kBlocks, kBlockThreads, 0, s>>>(data, gathered); }},
      {"atomics", [&](cudaStream_t s) { update_atomically<<<kBlocks, kBlockThreads, 0, s>>>(totals, tickets, taken); }},
      {"banks", [&](cudaStream_t s) { clash_in_banks<<<kBlocks, kBlockThreads, 0, s>>>(clashed); }},
      {"diverge", [&](cudaStream_t s) { diverge<<<kBlocks, kBlockThreads, 0, s>>>(values, 1, kRounds); }}};
  // The last two share a stream with the first two.
  std::vector<cudaStream_t> streams(3);
  for (cudaStream_t& stream : streams) EXPECT_OK(cudaStreamCreate(&stream));
  nvtxRangePushA("all");
  for (size_t i = 0; i < launches.size(); ++i) {
    nvtxRangePushA(launches[i].first);
    launches[i].second(streams[i % streams.size()]);
    nvtxRangePop();
    if (alone) EXPECT_OK(cudaDeviceSynchronize());
  }
  nvtxRangePop();
  EXPECT_OK(cudaDeviceSynchronize());

  EXPECT(download(rows, kCells) == std::vector<float>(kCells, 3));
  EXPECT(download(gathered, kThreads) == std::vector<int>(kThreads, 3 * kRounds));
  EXPECT(download(totals, kThreads) == std::vector<int>(kThreads, kRounds * (kRounds - 1) / 2));
  EXPECT(download(taken, kThreads) == download(totals, kThreads));
  EXPECT(download(clashed, kThreads)[5] == kRounds / 4 * (5 + 37 + 69 + 101));
  const std::vector<double> results = download(values, 5);
  EXPECT(results[3] == 1 + 9 && results[4] == 1 + kRounds + 4);
  return verdict();
}
