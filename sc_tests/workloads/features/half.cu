// nvcc: -arch=compute_80
// A layer of a neural network in 16-bit floats: x times the weights in half2, a bias and GELU in half, then each row
// normalised and scaled in bfloat16.
// Usage: half [n] [k]
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../common.h"

constexpr int kTile = 16;
constexpr float kGeluScale = 1.702f;

// Both x and the weights have n rows of `pairs` pairs.
__global__ void dense(const half2* x, const half2* weights, const half* bias, half* y, int n, int pairs) {
  __shared__ half2 tile_x[kTile][kTile], tile_w[kTile][kTile + 1];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;
  float sum = 0;
  for (int base = 0; base < pairs; base += kTile) {
    tile_x[ty][tx] = x[row * pairs + base + tx];
    tile_w[tx][ty] = weights[(blockIdx.x * kTile + ty) * pairs + base + tx];
    __syncthreads();
    half2 part = __float2half2_rn(0);
    for (int i = 0; i < kTile; ++i) part = __hfma2(tile_x[ty][i], tile_w[i][tx], part);
    sum += __low2float(part) + __high2float(part);
    __syncthreads();
  }
  const half z = __float2half(sum) + bias[col];
  y[row * n + col] = z / (half(1) + hexp(half(-kGeluScale) * z));
}

// One warp for each row.
__global__ void normalise(const half2* y, const nv_bfloat162* gain, nv_bfloat162* out, int pairs) {
  const half2* row = y + blockIdx.x * pairs;
  float squares = 0;
  for (int i = threadIdx.x; i < pairs; i += 32) {
    const float2 square = __half22float2(row[i] * row[i]);
    squares += square.x + square.y;
  }
  for (int distance = 16; distance > 0; distance /= 2) squares += __shfl_xor_sync(~0u, squares, distance);
  const nv_bfloat162 scale = __float2bfloat162_rn(rsqrtf(squares / (2 * pairs)));
  for (int i = threadIdx.x; i < pairs; i += 32)
    out[blockIdx.x * pairs + i] = __float22bfloat162_rn(__half22float2(row[i])) * scale * gain[i];
}

template <typename To, typename From>
std::vector<To> converted(const std::vector<From>& values) {
  return {values.begin(), values.end()};
}

int main(int argc, char** argv) {
  const int n = ceil_div(arg(argc, argv, 1, 256), kTile) * kTile;
  const int k = ceil_div(arg(argc, argv, 2, 128), 2 * kTile) * 2 * kTile;
  Random random;
  const auto eighths = [&](size_t count) {  // Exact in every format.
    std::vector<float> values(count);
    for (float& value : values) value = (random.below(9) - 4) / 8.0f;
    return values;
  };
  const std::vector<float> x = eighths(size_t(n) * k), weights = eighths(size_t(n) * k);
  const std::vector<float> bias = eighths(n), gain = eighths(n);

  DeviceArray<half> d_x(converted<half>(x)), d_weights(converted<half>(weights)), d_bias(converted<half>(bias));
  DeviceArray<half> d_y(size_t(n) * n);
  DeviceArray<nv_bfloat16> d_gain(converted<nv_bfloat16>(gain)), d_out(d_y.size);
  dense<<<dim3(n / kTile, n / kTile), dim3(kTile, kTile)>>>((half2*)d_x.data, (half2*)d_weights.data, d_bias.data,
                                                            d_y.data, n, k / 2);
  normalise<<<n, 32>>>((half2*)d_y.data, (nv_bfloat162*)d_gain.data, (nv_bfloat162*)d_out.data, n / 2);
  CHECK(cudaGetLastError());

  std::vector<float> by_column(weights.size()), want;
  for (size_t i = 0; i < weights.size(); ++i) by_column[i % k * n + i / k] = weights[i];
  for (int row = 0; row < n; ++row) {
    std::vector<float> y = bias;
    for (int i = 0; i < k; i += 2) {
      const float first = x[row * k + i], second = x[row * k + i + 1], *w = &by_column[i * n];
      for (int col = 0; col < n; ++col) y[col] += first * w[col] + second * w[n + col];
    }
    float squares = 0;
    for (float& z : y) {
      z /= 1 + std::exp(-kGeluScale * z);
      squares += z * z;
    }
    for (int col = 0; col < n; ++col) want.push_back(y[col] * gain[col] / std::sqrt(squares / n));
  }
  return verdict(matches(converted<float>(d_out.to_host()), want, 0.02));
}
