// Measures a GPU from inside, as one would on hardware. Prints "QUANTITY VALUE" under the names of silicon/scalars.csv.
#include <algorithm>
#include <numeric>

#include "../workloads/common.h"

constexpr int kSteps = 512;
constexpr int kLineWords = 16;

/// Cycles for each step of a dependent chain. The first `warm_steps` are not timed.
template <typename T, typename Step>
__device__ void time_chain(T value, int warm_steps, float* cycles, Step step) {
  for (int i = 0; i < warm_steps; ++i) value = step(value);
  __shared__ T sink;
  *static_cast<volatile T*>(&sink) = value;
  const long long start = clock64();
#pragma unroll 128
  for (int i = 0; i < kSteps; ++i) value = step(value);
  *static_cast<volatile T*>(&sink) = value;
  *cycles = static_cast<float>(clock64() - start) / kSteps;
}

__global__ void chase_global(uint64_t first, int warm_steps, float* cycles) {
  time_chain(first, warm_steps, cycles, [](uint64_t at) {
    asm volatile("ld.global.u64 %0, [%0];" : "+l"(at));
    return at;
  });
}

__global__ void chase_shared(float* cycles) {
  __shared__ unsigned next[64];
  const auto first = static_cast<unsigned>(__cvta_generic_to_shared(next));
  for (int i = 0; i < 64; ++i) next[i] = first + (i + 1) % 64 * 4;
  time_chain(first, 0, cycles, [](unsigned at) {
    asm volatile("ld.shared.u32 %0, [%0];" : "+r"(at) : : "memory");
    return at;
  });
}

template <typename T>
__global__ void chain_fma(T factor, float* cycles) {
  time_chain(factor, 0, cycles, [=](T x) { return fma(x, factor, factor); });
}

__global__ void chain_sine(float first, float* cycles) {
  time_chain(first, 0, cycles, [](float x) { return __sinf(x); });
}

__global__ void chain_atomic(int* counter, float* cycles) {
  time_chain(0, 1, cycles, [=](int x) { return atomicAdd(counter, x); });
}

constexpr int kLoadsPerThread = 16;

__global__ void read_floats(const float* data, float* sums) {
  const float* mine = data + size_t{blockIdx.x} * blockDim.x * kLoadsPerThread + threadIdx.x;
  float sum = 0;
#pragma unroll
  for (int i = 0; i < kLoadsPerThread; ++i) sum += mine[i * blockDim.x];
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

/// Follows one pointer in each line of `bytes`, in random order.
void chase(size_t bytes, bool warm, float* cycles) {
  const size_t lines = bytes / 8 / kLineWords;
  std::vector<size_t> order(lines);
  std::iota(order.begin(), order.end(), 0);
  Random random;
  for (size_t i = lines - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);

  DeviceArray<uint64_t> chain(lines * kLineWords);
  std::vector<uint64_t> next(chain.size);
  for (size_t i = 0; i < lines; ++i) {
    next[order[i] * kLineWords] = reinterpret_cast<uint64_t>(chain.data + order[(i + 1) % lines] * kLineWords);
  }
  CHECK(cudaMemcpy(chain.data, next.data(), bytes, cudaMemcpyHostToDevice));
  chase_global<<<1, 1>>>(next[0], warm ? lines : 0, cycles);
  CHECK(cudaDeviceSynchronize());
}

double read_gb_per_s(size_t bytes) {
  DeviceArray<float> data(bytes / sizeof(float)), sums(data.size / kLoadsPerThread);
  CHECK(cudaMemset(data.data, 0, bytes));
  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start));
  read_floats<<<sums.size / 256, 256>>>(data.data, sums.data);
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  float ms = 0;
  CHECK(cudaEventElapsedTime(&ms, start, end));
  return bytes / (ms * 1e6);
}

int main() {
  DeviceArray<float> cycles(1);
  DeviceArray<int> counter(std::vector<int>{0});
  const auto print = [&](const char* quantity) { std::printf("%s %.2f\n", quantity, cycles.to_host()[0]); };

  chase(64 << 20, false, cycles.data);  // First, while the L2 holds nothing of it.
  print("dram_latency");
  chase(1 << 20, true, cycles.data);
  print("l2_latency");
  chase(16 << 10, true, cycles.data);
  print("l1_latency");
  chase_shared<<<1, 1>>>(cycles.data);
  print("shared_latency");
  chain_fma<<<1, 1>>>(0.5f, cycles.data);
  print("fp32_fma_latency");
  chain_fma<<<1, 1>>>(0.5, cycles.data);
  print("fp64_fma_latency");
  chain_sine<<<1, 1>>>(0.5f, cycles.data);
  print("sin_approx_latency");
  chain_atomic<<<1, 1>>>(counter.data, cycles.data);
  print("atomic_add_int32_latency");
  std::printf("dram_read_float %.2f\n", read_gb_per_s(256 << 20));
}
