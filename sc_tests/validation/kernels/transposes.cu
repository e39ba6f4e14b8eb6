// Transposes of a square matrix. Stores always coalesce; loads do only where a tile is staged in shared memory.
// Usage: transposes CASE [side]
// The cases that end in `_strip` make only the first 256 rows of the result: the same accesses, for a shorter time.
#include "case.h"

template <bool kReadOnly>
__device__ float load(const float* address) {
  return kReadOnly ? __ldg(address) : *address;
}

template <bool kReadOnly>
__global__ void transpose_directly(const float* in, float* out, int n) {
  const int i = global_thread(), j = blockIdx.y * blockDim.y + threadIdx.y;
  if (i < n && j < n) out[j * n + i] = load<kReadOnly>(&in[i * n + j]);
}

template <bool kReadOnly, int kSide, int kPadding>
__global__ void transpose_tiles(const float* in, float* out, int n) {
  __shared__ float tile[kSide][kSide + kPadding];
  const int left = blockIdx.x * kSide, top = blockIdx.y * kSide;
  tile[threadIdx.y][threadIdx.x] = load<kReadOnly>(&in[(top + threadIdx.y) * n + left + threadIdx.x]);
  __syncthreads();
  out[(left + threadIdx.y) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

bool transpose(void (*kernel)(const float*, float*, int), dim3 block, int n, int rows) {
  const RandomArray<float> in(size_t(multiple_of(kWarp, n)) * n);
  const DeviceArray<float> out(size_t(rows) * n);
  kernel<<<dim3(ceil_div(n, block.x), ceil_div(rows, block.y)), block>>>(in.data, out.data, n);
  return sample_matches(out, 0, [&](size_t i) { return in[i % n * n + i / n]; });
}

template <bool kReadOnly, int kWidth, int kHeight>
bool direct(int n) {
  return transpose(transpose_directly<kReadOnly>, dim3(kWidth, kHeight), n, n);
}

template <bool kReadOnly>
bool strip(int n) {
  return transpose(transpose_directly<kReadOnly>, dim3(1024), n, std::min(n, 256));
}

template <bool kReadOnly, int kSide, int kPadding>
bool tiled(int n) {
  return transpose(transpose_tiles<kReadOnly, kSide, kPadding>, dim3(kSide, kSide), n, n);
}

int main(int argc, char** argv) {
  return run_case(argc, argv,
                  {{"direct_32x32", direct<false, 32, 32>, 8192},
                   {"direct_32x32_read_only", direct<true, 32, 32>, 8192},
                   {"row_1024x1", direct<false, 1024, 1>, 8192},
                   {"row_1024x1_read_only", direct<true, 1024, 1>, 8192},
                   {"row_1024x1_strip", strip<false>, 8192},
                   {"row_1024x1_read_only_strip", strip<true>, 8192},
                   {"shared_tile", tiled<false, 32, 1>, 8192},
                   {"shared_tile_read_only", tiled<true, 32, 1>, 8192},
                   {"unpadded_16x16", tiled<false, 16, 0>, 8192}});
}
