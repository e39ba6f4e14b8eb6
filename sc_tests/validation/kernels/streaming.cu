// Kernels that pass once over large arrays.
// Usage: streaming CASE [elements]
#include "case.h"

constexpr int kBlock = 256;

template <typename T>
__global__ void add_vectors(const T* a, const T* b, T* c, int n) {
  const int i = global_thread();
  if (i < n) c[i] = a[i] + b[i];
}

template <typename T>
bool vector_add(int n) {
  const RandomArray<T> a(n, 1), b(n, 2);
  const DeviceArray<T> c(n);
  add_vectors<<<ceil_div(n, kBlock), kBlock>>>(a.data, b.data, c.data, n);
  return sample_matches(c, 0, [&](size_t i) { return a[i] + b[i]; });
}

__global__ void measure_distances(const float* places, float* distances, int n, float x, float y) {
  const int i = global_thread();
  if (i >= n) return;
  const float dx = x - places[2 * i], dy = y - places[2 * i + 1];
  distances[i] = sqrtf(dx * dx + dy * dy);
}

bool nearest_neighbour(int n) {
  const RandomArray<float> places(2 * size_t(n));
  const DeviceArray<float> distances(n);
  measure_distances<<<ceil_div(n, kBlock), kBlock>>>(places.data, distances.data, n, 30, 90);
  return sample_matches(distances, 1e-6,
                        [&](size_t i) { return std::hypot(30 - places[2 * i], 90 - places[2 * i + 1]); });
}

/// Sums each block's values in shared memory, with a barrier after each halving.
__global__ void sum_blocks(const float* values, float* sums, int n) {
  extern __shared__ float partial[];
  const int i = global_thread();
  partial[threadIdx.x] = i < n ? values[i] : 0;
  __syncthreads();
  for (unsigned span = blockDim.x / 2; span > 0; span /= 2) {
    if (threadIdx.x < span) partial[threadIdx.x] += partial[threadIdx.x + span];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

bool reduction(int n) {
  const RandomArray<float> values(multiple_of(kBlock, n));
  const DeviceArray<float> sums(n / kBlock);
  sum_blocks<<<n / kBlock, kBlock, kBlock * sizeof(float)>>>(values.data, sums.data, n);
  return sample_matches(
      sums, 1e-5, [&](size_t block) { return sum_over(kBlock, [&](size_t i) { return values[block * kBlock + i]; }); });
}

/// One radix-4 pass of a Walsh transform, in place.
__global__ void walsh_pass(float* values, int stride) {
  const int thread = global_thread(), low = thread & (stride - 1);
  float* mine = values + 4 * (thread - low) + low;
  const float a = mine[0], b = mine[stride], c = mine[2 * stride], d = mine[3 * stride];
  mine[0] = (a + c) + (b + d);
  mine[stride] = (a + c) - (b + d);
  mine[2 * stride] = (a - c) + (b - d);
  mine[3 * stride] = (a - c) - (b - d);
}

/// Only the passes with a stride of 2^11 or more; a whole transform would do the rest in shared memory.
bool walsh(int log2_n) {
  const int n = 1 << std::clamp(log2_n, 13, 30);
  const RandomArray<float> values(n);
  int span = n;
  for (; span / 4 >= 1 << 11; span /= 4) walsh_pass<<<n / 4 / kBlock, kBlock>>>(values.data, span / 4);
  return sample_matches(values, 1e-2, [&](size_t i) {
    return sum_over(
        n / span, [&](size_t j) { return (__builtin_parityl(j & (i / span)) ? -1 : 1) * values[j * span + i % span]; });
  });
}

/// Abramowitz and Stegun, formula 26.2.17.
__device__ float normal_cdf(float d) {
  const float k = 1 / (1 + 0.2316419f * fabsf(d));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * __expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

__global__ void price_options(const float* prices, const float* strikes, const float* years, float* calls, float* puts,
                              float rate, float volatility, int n) {
  const int i = global_thread();
  if (i >= n) return;
  const float price = prices[i], strike = strikes[i], time = years[i], spread = volatility * sqrtf(time);
  const float d = (__logf(price / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  const float held = normal_cdf(d), exercised = normal_cdf(d - spread), cost = strike * __expf(-rate * time);
  calls[i] = price * held - cost * exercised;
  puts[i] = cost * (1 - exercised) - price * (1 - held);
}

bool black_scholes(int n) {
  constexpr double kRate = 0.02, kVolatility = 0.3;
  const RandomArray<float> prices(n, 1), strikes(n, 2), years(n, 3);
  const DeviceArray<float> calls(n), puts(n);
  price_options<<<ceil_div(n, 128), 128>>>(prices.data, strikes.data, years.data, calls.data, puts.data, kRate,
                                           kVolatility, n);
  return sample_matches(calls, 1e-4, [&](size_t i) {
    const double spread = kVolatility * std::sqrt(years[i]), cost = strikes[i] * std::exp(-kRate * years[i]);
    const double d = std::log(prices[i] / cost) / spread + spread / 2;
    return (prices[i] * std::erfc(-d / M_SQRT2) - cost * std::erfc((spread - d) / M_SQRT2)) / 2;
  });
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"vector_add", vector_add<float>, 64 << 20},
                   {"vector_add_int", vector_add<unsigned>, 89478485},
                   {"nearest_neighbour", nearest_neighbour, 8 << 20},
                   {"reduction", reduction, 64 << 20},
                   {"walsh", walsh, 23},  // The size is a power of two's exponent.
                   {"black_scholes", black_scholes, 28672000}});
}
