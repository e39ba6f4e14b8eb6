// A curve times itself at many points, and prints them as CSV.
#pragma once

#include <sstream>
#include <string>

#include "../harness.h"

/// Only the rows that start with this are measured.
inline std::string wanted_prefix;

/// Prints the keys, then what `measure` gives.
template <typename Measure, typename... Keys>
void row(Measure measure, const Keys&... keys) {
  std::ostringstream text;
  ((text << keys << ','), ...);
  if (text.str().rfind(wanted_prefix, 0) != 0) return;
  std::printf("%s%.5g\n", text.str().c_str(), double(measure()));
  std::fflush(stdout);
}

struct Curve {
  const char* name;
  const char* header;
  void (*print_rows)();
};

/// The main() of `PROGRAM CURVE [ROW_PREFIX]`.
inline int print_curve(int argc, char** argv, std::initializer_list<Curve> curves) {
  const Curve& curve = choose(argc, argv, curves);
  if (argc > 2) wanted_prefix = argv[2];
  std::puts(curve.header);
  curve.print_rows();
  return 0;
}

/// From `first` to `last`, both powers of two, in `per_doubling` even steps for each doubling.
inline std::vector<size_t> sizes(size_t first, size_t last, size_t per_doubling = 1) {
  std::vector<size_t> all;
  for (size_t base = first; base < last; base *= 2) {
    for (size_t step = 0; step < per_doubling; ++step) all.push_back(base + base * step / per_doubling);
  }
  all.push_back(last);
  return all;
}

/// The median of three runs, after one that warms the caches.
template <typename Measure>
double warm_median(Measure measure) {
  measure();
  double values[] = {measure(), measure(), measure()};
  std::sort(values, values + 3);
  return values[1];
}

/// Between events, around what `enqueue` puts in the default stream.
template <typename Enqueue>
double microseconds(Enqueue enqueue) {
  cudaEvent_t start, end;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  const double median = warm_median([&] {
    CHECK(cudaEventRecord(start));
    enqueue();
    CHECK(cudaEventRecord(end));
    CHECK(cudaGetLastError());
    CHECK(cudaEventSynchronize(end));
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    return 1e3 * milliseconds;
  });
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(end));
  return median;
}

template <typename Enqueue>
double gb_per_s(double bytes, Enqueue enqueue) {
  return bytes / microseconds(enqueue) / 1e3;
}

/// Gives the dynamic shared memory with which just `blocks` blocks of the kernel fit an SM.
template <typename Kernel>
int limit_blocks_per_sm(Kernel kernel, int blocks) {
  const int bytes = attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / (blocks + 1) + kKiB;
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  return bytes;
}

__device__ inline unsigned sm_number() {
  unsigned number;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
  return number;
}

__device__ long long timed_cycles;
__device__ double kept_values[1024];

/// Stops the compiler from dropping the work that led to `value`.
template <typename T>
__device__ void keep(T value) {
  *reinterpret_cast<volatile T*>(&kept_values[threadIdx.x]) = value;
}

/// Runs `work` twice in the whole block, and times the second run on the SM's cycle counter.
template <typename Work>
__device__ void time_block(Work work) {
  long long start = 0;
#pragma unroll 1
  for (int run = 0; run < 2; ++run) {
    __syncthreads();
    start = clock64();
    work();
    __syncthreads();
  }
  const long long end = clock64();
  if (threadIdx.x == 0) timed_cycles = end - start;
}

/// What the last kernel timed.
inline double cycles() {
  long long count = 0;
  CHECK(cudaGetLastError());
  CHECK(cudaMemcpyFromSymbol(&count, timed_cycles, sizeof count));
  return count;
}
