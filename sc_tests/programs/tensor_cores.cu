// nvcc: -arch=compute_80
// nvcuda::wmma in its shapes, types and layouts, against products on the host. Small integers keep those exact.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <mma.h>

#include <type_traits>

#include "check.h"

using namespace nvcuda::wmma;

constexpr int kStride = 32;  // Of every matrix.
constexpr int kElements = kStride * kStride;

template <int M, int N, int K, typename Factor, typename Stored, typename Sum, typename LayoutA, typename LayoutB>
__global__ void multiply(const Stored* a, const Stored* b, Sum* c, layout_t layout) {
  __shared__ __align__(32) Stored staged[kElements];
  for (int i = threadIdx.x; i < kElements; i += 32) staged[i] = b[i];
  __syncwarp();
  fragment<matrix_a, M, N, K, Factor, LayoutA> left;
  fragment<matrix_b, M, N, K, Factor, LayoutB> right;
  fragment<accumulator, M, N, K, Sum> sums;
  load_matrix_sync(left, a, kStride);
  load_matrix_sync(right, staged, kStride);
  load_matrix_sync(sums, c, kStride, layout);
  for (Sum& sum : sums.x) sum = sum + sum;
  mma_sync(sums, left, right, sums);
  store_matrix_sync(c, sums, kStride, layout);
}

template <typename T>
std::vector<T> small_numbers(unsigned seed) {
  std::vector<T> values(kElements);
  for (T& value : values)
    value = T(float((seed = seed * 1664525 + 1013904223) >> 29) - (std::is_unsigned_v<T> ? 0 : 4));
  return values;
}

int at(bool by_rows, int row, int column) { return by_rows ? row * kStride + column : column * kStride + row; }

template <int M, int N, int K, typename Factor, typename Stored, typename Sum, typename LayoutA, typename LayoutB>
bool matches() {
  const bool a_by_rows = std::is_same_v<LayoutA, row_major>, b_by_rows = std::is_same_v<LayoutB, row_major>;
  const auto a = small_numbers<Stored>(1), b = small_numbers<Stored>(2);
  const auto c = small_numbers<Sum>(3);
  Sum* const result = upload(c);
  multiply<M, N, K, Factor, Stored, Sum, LayoutA, LayoutB>
      <<<1, 32>>>(upload(a), upload(b), result, a_by_rows ? mem_row_major : mem_col_major);
  std::vector<float> wanted(c.begin(), c.end());
  for (int row = 0; row < M; ++row) {
    for (int column = 0; column < N; ++column) {
      float& sum = wanted[at(a_by_rows, row, column)] *= 2;
      for (int i = 0; i < K; ++i) sum += float(a[at(a_by_rows, row, i)]) * float(b[at(b_by_rows, i, column)]);
    }
  }
  const std::vector<Sum> got = download(result, kElements);
  return std::vector<float>(got.begin(), got.end()) == wanted;
}

template <int M, int N, int K, typename Factor, typename Sum, typename Stored = Factor>
bool both_ways() {
  return matches<M, N, K, Factor, Stored, Sum, row_major, col_major>() &&
         matches<M, N, K, Factor, Stored, Sum, col_major, row_major>();
}

// Programs rely on where the sums of a fragment are, though CUDA does not promise it.
__global__ void number_the_sums(float* c) {
  fragment<accumulator, 16, 16, 16, float> sums;
  for (int i = 0; i < 8; ++i)
    sums.x[i] = (threadIdx.x / 4 + i / 2 % 2 * 8) * 16 + threadIdx.x % 4 * 2 + i % 2 + i / 4 * 8;
  store_matrix_sync(c, sums, 16, mem_row_major);
}

int main() {
  EXPECT(both_ways<16, 16, 16, half, float>());
  EXPECT(both_ways<8, 32, 16, half, half>());
  EXPECT(both_ways<32, 8, 16, __nv_bfloat16, float>());
  EXPECT(both_ways<16, 16, 8, precision::tf32, float, float>());
  EXPECT(both_ways<8, 8, 4, double, double>());
  EXPECT(both_ways<8, 32, 16, signed char, int>());
  EXPECT(both_ways<16, 16, 16, unsigned char, int>());

  float* const numbers = upload(std::vector<float>(256));
  number_the_sums<<<1, 32>>>(numbers);
  const std::vector<float> got = download(numbers, 256);
  for (int i = 0; i < 256; ++i) EXPECT(got[i] == i);
  return verdict();
}
