// Batched 256-point FFTs in dynamic shared memory, with twiddles from sincosf.
// Usage: fft [transforms]
#include <complex>

#include "check.h"

constexpr int kLog = 8, kPoints = 1 << kLog;

__global__ void fft(float2* signals) {
  extern __shared__ float2 points[];
  float2* signal = signals + blockIdx.x * kPoints;
  for (int i = threadIdx.x; i < kPoints; i += blockDim.x) points[__brev(i) >> (32 - kLog)] = signal[i];
  for (int half = 1; half < kPoints; half *= 2) {
    __syncthreads();
    const int k = threadIdx.x % half, low = 2 * threadIdx.x - k;
    float sine, cosine;
    sincosf(-3.14159265358979f * k / half, &sine, &cosine);
    const float2 a = points[low], b = points[low + half];
    const float2 turned{b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    points[low] = {a.x + turned.x, a.y + turned.y};
    points[low + half] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (int i = threadIdx.x; i < kPoints; i += blockDim.x) signal[i] = points[i];
}

using Complex = std::complex<double>;

void reference(const float* in, int stride, int n, const Complex* roots, Complex* out) {
  if (n == 1) {
    *out = {in[0], in[1]};
    return;
  }
  reference(in, 2 * stride, n / 2, roots, out);
  reference(in + 2 * stride, 2 * stride, n / 2, roots, out + n / 2);
  for (int k = 0; k < n / 2; ++k) {
    const Complex even = out[k], odd = out[k + n / 2] * roots[k * stride];
    out[k] = even + odd;
    out[k + n / 2] = even - odd;
  }
}

int main(int argc, char** argv) {
  const int transforms = arg(argc, argv, 1, 160);
  const std::vector<float> signals = Random().units(size_t(transforms) * kPoints * 2);
  DeviceArray<float> d_signals(signals);
  fft<<<transforms, kPoints / 2, kPoints * sizeof(float2)>>>(reinterpret_cast<float2*>(d_signals.data));
  CHECK(cudaGetLastError());

  Complex roots[kPoints / 2], spectrum[kPoints];
  for (int k = 0; k < kPoints / 2; ++k) roots[k] = std::polar(1.0, -2 * M_PI * k / kPoints);
  std::vector<float> want;
  for (size_t first = 0; first < signals.size(); first += 2 * kPoints) {
    reference(&signals[first], 1, kPoints, roots, spectrum);
    for (const Complex& point : spectrum) want.insert(want.end(), {float(point.real()), float(point.imag())});
  }
  return check(d_signals.to_host(), want, 1e-4);
}
