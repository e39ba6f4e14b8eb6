// C = A * B on tensor cores, from halves to floats, with shared-memory tiles. A is n x k, B is k x n.
// Usage: tensor [n] [k], which are rounded up to whole tiles
#include <cuda_fp16.h>
#include <mma.h>

#include "../common.h"

using namespace nvcuda::wmma;

constexpr int kTile = 64, kThreads = 128;
constexpr int kPitch = kTile + 8;  // Keeps the rows of a fragment in different banks.

__device__ void load_tile(half (*tile)[kPitch], const half* from, int stride) {
  for (int i = threadIdx.x * 8; i < kTile * kTile; i += kThreads * 8) {
    *reinterpret_cast<int4*>(&tile[i / kTile][i % kTile]) =
        *reinterpret_cast<const int4*>(&from[i / kTile * stride + i % kTile]);
  }
}

__global__ void tensor(const half* a, const half* b, float* c, int n, int k) {
  __shared__ __align__(32) half tile_a[kTile][kPitch], tile_b[kTile][kPitch];
  const int row = threadIdx.x / 64 * 32, col = threadIdx.x / 32 % 2 * 32;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  for (auto& sum : sums) fill_fragment(sum, 0);
  for (int base = 0; base < k; base += kTile) {
    load_tile(tile_a, &a[blockIdx.y * kTile * k + base], k);
    load_tile(tile_b, &b[base * n + blockIdx.x * kTile], n);
    __syncthreads();
    for (int step = 0; step < kTile; step += 16) {
      fragment<matrix_a, 16, 16, 16, half, row_major> left[2];
      fragment<matrix_b, 16, 16, 16, half, row_major> right[2];
      for (int i = 0; i < 2; ++i) {
        load_matrix_sync(left[i], &tile_a[row + 16 * i][step], kPitch);
        load_matrix_sync(right[i], &tile_b[step][col + 16 * i], kPitch);
      }
      for (int i = 0; i < 4; ++i) mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
    }
    __syncthreads();
  }
  float* const corner = &c[(blockIdx.y * kTile + row) * n + blockIdx.x * kTile + col];
  for (int i = 0; i < 4; ++i) store_matrix_sync(corner + i / 2 * 16 * n + i % 2 * 16, sums[i], n, mem_row_major);
}

template <typename T>
std::vector<double> times(const std::vector<T>& matrix, const std::vector<double>& vector) {
  std::vector<double> product(matrix.size() / vector.size());
  for (size_t row = 0; row < product.size(); ++row)
    for (size_t i = 0; i < vector.size(); ++i) product[row] += float(matrix[row * vector.size() + i]) * vector[i];
  return product;
}

int main(int argc, char** argv) {
  const int n = ceil_div(arg(argc, argv, 1, 256), kTile) * kTile, k = ceil_div(arg(argc, argv, 2, 256), kTile) * kTile;
  Random random;
  std::vector<half> a(size_t(n) * k), b(a.size());
  for (auto* matrix : {&a, &b})
    for (half& value : *matrix) value = float(random.below(15) - 7);

  DeviceArray<half> d_a(a), d_b(b);
  DeviceArray<float> d_c(size_t(n) * n);
  tensor<<<dim3(n / kTile, n / kTile), kThreads>>>(d_a.data, d_b.data, d_c.data, n, k);
  CHECK(cudaGetLastError());

  // Multiplying the matrices here would take longer than the simulation. Small integers keep this check exact.
  std::vector<double> probe(n);
  for (double& value : probe) value = 1 + random.below(1000);
  return verdict(matches(times(d_c.to_host(), probe), times(a, times(b, probe))));
}
