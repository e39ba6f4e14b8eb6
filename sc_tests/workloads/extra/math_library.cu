// The math library in float and double, against the host's. Large angles take the slow argument reduction.
// Usage: math_library [points]
#include "check.h"

constexpr int kFunctions = 10;

template <typename In, typename Out>
__host__ __device__ void evaluate(In x, Out* out, size_t stride) {
  const Out v = x, angle = x < In(0.1) ? x * In(1ll << 50) : x * In(16);
  const Out results[kFunctions] = {sqrt(v),     exp(v * 8 - 4), log(v),  sin(angle),      cos(angle),
                                   1 / (v + 3), pow(v, 1 + v),  tanh(v), atan2(v, 1 - v), erf(v)};
  for (int f = 0; f < kFunctions; ++f) out[f * stride] = results[f];
}

template <typename T>
__global__ void evaluate_all(const float* points, T* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) evaluate(points[i], out + i, n);
}

int main(int argc, char** argv) {
  const int n = arg(argc, argv, 1, 8000);
  std::vector<float> points = Random().units(n);
  for (float& x : points) x += 0x1p-20f;
  DeviceArray<float> d_points(points), singles(size_t(n) * kFunctions);
  DeviceArray<double> doubles(singles.size);
  evaluate_all<<<ceil_div(n, 96), 96>>>(d_points.data, singles.data, n);
  evaluate_all<<<ceil_div(n, 96), 96>>>(d_points.data, doubles.data, n);
  CHECK(cudaGetLastError());

  std::vector<double> want(doubles.size);
  for (int i = 0; i < n; ++i) evaluate(points[i], &want[i], n);
  const int singles_failed = check(singles.to_host(), std::vector<float>(want.begin(), want.end()), 2e-6);
  return singles_failed | check(doubles.to_host(), want, 1e-14);
}
