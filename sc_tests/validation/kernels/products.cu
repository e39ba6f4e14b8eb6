// Untiled linear algebra on square matrices, one output for each thread. No pointer is restricted, so a sum that is
// kept in the output is stored at every step.
// Usage: products CASE [side]
#include "case.h"

using Floats = RandomArray<float>;

constexpr double kTolerance = 1e-4;
const dim3 kTile(32, 8);

dim3 grid_of(int n, dim3 block) { return dim3(multiple_of(kWarp, n) / block.x, n / block.y); }

__device__ int global_row() { return blockIdx.y * blockDim.y + threadIdx.y; }

double product_at(const Floats& a, const Floats& b, size_t n, size_t i) {
  return sum_over(n, [&](size_t k) { return a[i / n * n + k] * b[k * n + i % n]; });
}

__global__ void multiply_in_registers(const float* a, const float* b, float* c, int n) {
  const int row = global_row(), column = global_thread();
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

bool matrix_mul_global(int n) {
  const Floats a(size_t(n) * n, 1), b(a.size, 2);
  const DeviceArray<float> c(a.size);
  const dim3 block(32, 32);
  multiply_in_registers<<<grid_of(n, block), block>>>(a.data, b.data, c.data, n);
  return sample_matches(c, kTolerance, [&](size_t i) { return product_at(a, b, n, i); });
}

__global__ void scale_and_multiply(const float* a, const float* b, float* c, int n, float alpha, float beta) {
  const int row = global_row(), column = global_thread();
  c[row * n + column] *= beta;
  for (int k = 0; k < n; ++k) c[row * n + column] += alpha * a[row * n + k] * b[k * n + column];
}

bool gemm(int n) {
  const Floats a(size_t(n) * n, 1), b(a.size, 2), c(a.size, 3);
  scale_and_multiply<<<grid_of(n, kTile), kTile>>>(a.data, b.data, c.data, n, 3, 0.5f);
  return sample_matches(c, kTolerance, [&](size_t i) { return 0.5 * c[i] + 3 * product_at(a, b, n, i); });
}

__global__ void multiply_in_memory(const float* a, const float* b, float* c, int n) {
  const int row = global_row(), column = global_thread();
  for (int k = 0; k < n; ++k) c[row * n + column] += a[row * n + k] * b[k * n + column];
}

bool two_products(int n) {
  const Floats a(size_t(n) * n, 1), b(a.size, 2), c(a.size, 3), d(a.size, 4), e(a.size, 5);
  multiply_in_memory<<<grid_of(n, kTile), kTile>>>(a.data, b.data, c.data, n);
  multiply_in_memory<<<grid_of(n, kTile), kTile>>>(c.data, d.data, e.data, n);
  const std::vector<float> middle = c.to_host();
  return sample_matches(c, kTolerance, [&](size_t i) { return c[i] + product_at(a, b, n, i); }) &&
         sample_matches(e, kTolerance, [&](size_t i) {
           return e[i] + sum_over(n, [&](size_t k) { return middle[i / n * n + k] * d[k * n + i % n]; });
         });
}

enum class ThreadPer { row, column };

template <ThreadPer kOwner>
__host__ __device__ int element(int thread, int k, int n) {
  return kOwner == ThreadPer::row ? thread * n + k : k * n + thread;
}

template <ThreadPer kOwner, bool kZeroFirst>
__global__ void multiply_vector(const float* a, const float* x, float* y, int n) {
  const int i = global_thread();
  if (i >= n) return;
  if (kZeroFirst) y[i] = 0;
  for (int k = 0; k < n; ++k) y[i] += a[element<kOwner>(i, k, n)] * x[k];
}

template <ThreadPer kOwner, bool kZeroFirst>
bool matrix_times_vector(const Floats& a, int n) {
  const Floats x(n, 2), y(n, 3);
  multiply_vector<kOwner, kZeroFirst><<<ceil_div(n, 256), 256>>>(a.data, x.data, y.data, n);
  return sample_matches(y, kTolerance, [&](size_t i) {
    return (kZeroFirst ? 0 : y[i]) + sum_over(n, [&](size_t k) { return a[element<kOwner>(i, k, n)] * x[k]; });
  });
}

/// PolyBench's atax has the same two kernels.
bool mvt(int n) {
  const Floats a(size_t(n) * n);
  return matrix_times_vector<ThreadPer::row, false>(a, n) && matrix_times_vector<ThreadPer::column, false>(a, n);
}

bool bicg(int n) {
  const Floats a(size_t(n) * n);
  return matrix_times_vector<ThreadPer::column, true>(a, n) && matrix_times_vector<ThreadPer::row, true>(a, n);
}

__host__ __device__ bool is_interior(int row, int column, int n) {
  return row > 0 && column > 0 && row < n - 1 && column < n - 1;
}

__device__ float weigh_neighbours(const float* image, int i, int n) {
  return 0.2f * image[i - n - 1] + 0.5f * image[i - n] - 0.8f * image[i - n + 1] - 0.3f * image[i - 1] +
         0.6f * image[i] - 0.9f * image[i + 1] + 0.4f * image[i + n - 1] + 0.7f * image[i + n] +
         0.1f * image[i + n + 1];
}

__global__ void convolve(const float* in, float* out, int n) {
  const int row = global_row(), column = global_thread();
  if (is_interior(row, column, n)) out[row * n + column] = weigh_neighbours(in, row * n + column, n);
}

bool convolution(int n) {
  const Floats in(size_t(n) * n, 1), out(in.size, 2);
  convolve<<<grid_of(n, kTile), kTile>>>(in.data, out.data, n);
  return sample_matches(out, kTolerance, [&](size_t i) {
    if (!is_interior(i / n, i % n, n)) return double{out[i]};
    constexpr double kWeights[] = {0.2, 0.5, -0.8, -0.3, 0.6, -0.9, 0.4, 0.7, 0.1};
    return sum_over(9, [&](size_t k) { return kWeights[k] * in[i - n - 1 + k / 3 * n + k % 3]; });
  });
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"matrix_mul_global", matrix_mul_global, 2048},
                   {"gemm", gemm, 512},
                   {"2mm", two_products, 2048},
                   {"mvt", mvt, 4096},
                   {"bicg", bicg, 4096},
                   {"convolution", convolution, 4096}});
}
