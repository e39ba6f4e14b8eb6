// The bandwidth of L1, L2 and DRAM.
// Usage: bandwidth CURVE [row prefix]
#include "curve.h"

/// The arrays hold no negative number, but the compiler cannot know that.
template <typename T>
__device__ void keep_without_storing(T sum) {
  if (sum < 0) keep(sum);
}

enum class Stream { init, read, scale, stencil3 };

template <Stream kStream>
__global__ void stream(const double* __restrict__ in, double* __restrict__ out, unsigned n) {
  const unsigned i = global_thread();
  if (i >= n) return;
  if (kStream == Stream::init) out[i] = 0.23;
  if (kStream == Stream::read) keep_without_storing(in[i]);
  if (kStream == Stream::scale) out[i] = 1.2 * in[i];
  if (kStream == Stream::stencil3 && i > 0 && i < n - 1) out[i] = 0.5 * in[i - 1] - in[i] + 0.5 * in[i + 1];
}

template <Stream kStream>
void occupancy_rows(const char* name, int arrays, const DeviceArray<double>& in, const DeviceArray<double>& out) {
  for (const int blocks_per_sm : {1, 2}) {
    const int shared_bytes = limit_blocks_per_sm(stream<kStream>, blocks_per_sm);
    for (const int threads : {32, 64, 96, 128, 192, 256, 320, 384, 512, 640, 768, 896, 1024}) {
      if (blocks_per_sm * threads > attribute(cudaDevAttrMaxThreadsPerMultiProcessor)) break;
      const auto launch = [&] {
        stream<kStream><<<ceil_div(in.size, threads), threads, shared_bytes>>>(in.data, out.data, in.size);
      };
      row([&] { return gb_per_s(arrays * in.size * sizeof(double), launch); }, name, threads, blocks_per_sm);
    }
  }
}

void stream_vs_occupancy() {
  const RandomArray<double> in(64 * kMiB);
  const DeviceArray<double> out(in.size);
  occupancy_rows<Stream::init>("init", 1, in, out);
  occupancy_rows<Stream::read>("read", 1, in, out);
  occupancy_rows<Stream::scale>("scale", 2, in, out);
  occupancy_rows<Stream::stencil3>("stencil3", 2, in, out);
}

constexpr int kSameThreads = 512, kSameBatch = 8;

/// Every block sums the same words, again and again. The count of words is a multiple of the batch.
__global__ void sum_same(const float* words, int count, int laps, int zero) {
  float sum = 0;
  for (int lap = 0; lap < laps; ++lap, words += zero) {
#pragma unroll 2
    for (int first = threadIdx.x; first < count; first += kSameBatch * kSameThreads) {
#pragma unroll
      for (int i = 0; i < kSameBatch; ++i) sum += words[first + i * kSameThreads];
    }
  }
  keep_without_storing(sum);
}

constexpr int kShareThreads = 1024, kShareLoads = 64, kShareBytes = kShareThreads * kShareLoads * sizeof(double);

__global__ void sum_shares(const double* values, int shares) {
  const double* mine = values + blockIdx.x % shares * kShareThreads + threadIdx.x;
  double sum = 0;
#pragma unroll 8
  for (int i = 0; i < kShareLoads; ++i) sum += mine[i * shares * kShareThreads];
  keep_without_storing(sum);
}

void bandwidth_vs_footprint() {
  const RandomArray<float> words(32 * kMiB);
  for (const size_t bytes : sizes(16 * kKiB, words.size * sizeof(float), 4)) {
    if (bytes % (kSameBatch * kSameThreads * sizeof(float)) != 0) continue;
    const int laps = std::max<int>(2, 64 * kMiB / bytes), sms = sm_count();
    const auto launch = [&] { sum_same<<<sms, kSameThreads>>>(words.data, bytes / sizeof(float), laps, 0); };
    row([&] { return gb_per_s(double(bytes) * laps * sms, launch); }, "same", bytes / kKiB);
  }
  constexpr int kBlocks = 20000;
  const RandomArray<double> values(64 * kMiB);
  for (const size_t bytes : sizes(2 * kMiB, values.size * sizeof(double), 4)) {
    const auto launch = [&] { sum_shares<<<kBlocks, kShareThreads>>>(values.data, bytes / kShareBytes); };
    row([&] { return gb_per_s(double{kBlocks} * kShareBytes, launch); }, "spread", bytes / kKiB);
  }
}

constexpr int kSweepThreads = 1024, kSweepSteps = 512;

/// 16 bytes a thread, past the L1. Each block starts at a place of its own.
template <bool kWrite>
__global__ void sweep(float4* values, unsigned mask, unsigned start) {
  const unsigned first = start + blockIdx.x * ((mask + 1) / kSweepThreads / gridDim.x) * kSweepThreads + threadIdx.x;
  float sum = 0;
#pragma unroll 8
  for (unsigned step = 0; step < kSweepSteps; ++step) {
    float4* at = values + ((first + step * kSweepThreads) & mask);
    if (kWrite) {
      *at = make_float4(first, step, 1, 2);
    } else {
      const float4 value = __ldcg(at);
      sum += value.x + value.y + value.z + value.w;
    }
  }
  keep_without_storing(sum);
}

template <bool kWrite>
void sm_rows(const char* name, size_t bytes) {
  const RandomArray<float> words(bytes / sizeof(float));
  const int shared_bytes = limit_blocks_per_sm(sweep<kWrite>, 1);
  std::vector<int> counts = {1, 2, 4, 8, 16, 24, 32, 48, 64, 80, 96, 112};
  counts.erase(std::lower_bound(counts.begin(), counts.end(), sm_count()), counts.end());
  counts.push_back(sm_count());
  for (const int sms : counts) {
    unsigned start = 0;  // Moves on, so that a few SMs do not find the last launch's data in L2.
    const auto launch = [&] {
      sweep<kWrite>
          <<<sms, kSweepThreads, shared_bytes>>>(reinterpret_cast<float4*>(words.data), words.size / 4 - 1, start);
      start += kSweepThreads * kSweepSteps;
    };
    const double moved = double(sms) * kSweepThreads * kSweepSteps * sizeof(float4);
    row([&] { return gb_per_s(moved, launch); }, name, bytes / kKiB, sms);
  }
}

void bandwidth_vs_sms() {
  for (const size_t bytes : {4 * kMiB, 16 * kMiB, 2048 * kMiB}) {
    sm_rows<false>("read", bytes);
    sm_rows<true>("write", bytes);
  }
}

int main(int argc, char** argv) {
  return print_curve(argc, argv,
                     {{"stream_vs_occupancy", "kernel,block_threads,blocks_per_sm,gb_per_s", stream_vs_occupancy},
                      {"bandwidth_vs_footprint", "variant,footprint_kib,gb_per_s", bandwidth_vs_footprint},
                      {"bandwidth_vs_sms", "access,footprint_kib,sms,gb_per_s", bandwidth_vs_sms}});
}
