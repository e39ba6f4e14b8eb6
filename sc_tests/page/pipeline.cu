// Eight kernels that are limited by different things, on three streams, with copies and named ranges.
// An argument names a further range around them all.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>
#include <vector>

constexpr int kSide = 256;
constexpr int kCount = 16 * kSide * kSide;
constexpr int kTile = 16;
constexpr int kBins = 64;

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void normalize(float* values, float scale) { values[global_index()] *= scale; }

__global__ void blur(const float* in, float* out) {
  const int i = global_index();
  out[i] = (in[max(i - 1, 0)] + 2 * in[i] + in[min(i + 1, kCount - 1)]) / 4;
}

__global__ void transpose(const float* in, float* out) {
  const int i = global_index();
  out[i % kSide * kSide + i / kSide] = in[i];
}

template <int Tile>
__global__ void multiply(const float* a, const float* b, float* c) {
  __shared__ float left[Tile][Tile];
  __shared__ float right[Tile][Tile];
  const int row = blockIdx.y * Tile + threadIdx.y;
  const int column = blockIdx.x * Tile + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < kSide; start += Tile) {
    left[threadIdx.y][threadIdx.x] = a[row * kSide + start + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = b[(start + threadIdx.y) * kSide + column];
    __syncthreads();
    for (int k = 0; k < Tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  c[row * kSide + column] = sum;
}

__global__ void relax(const float* in, double* out) {
  double x = in[global_index()];
  for (int step = 0; step < 100; ++step) x = x * 0.5 + 1;
  out[global_index()] = x;
}

__global__ void activate(float* values) { values[global_index()] = 1 / (1 + __expf(-values[global_index()])); }

__global__ void histogram(int* bins) { atomicAdd(&bins[global_index() * 7 % kBins], 1); }

__global__ void add_up(const float* values, float* total) {
  float sum = values[global_index()];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

template <typename T>
T* allocate(int count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  return memory;
}

int main(int argc, char** argv) {
  constexpr int kMatrix = kSide * kSide;
  float* const matrix = allocate<float>(kMatrix);
  float* const turned = allocate<float>(kMatrix);
  float* const product = allocate<float>(kMatrix);
  float* const image = allocate<float>(kCount);
  float* const blurred = allocate<float>(kCount);
  double* const relaxed = allocate<double>(2 * kMatrix);
  int* const bins = allocate<int>(kBins);
  float* const total = allocate<float>(1);
  cudaStream_t streams[3];
  for (cudaStream_t& stream : streams) cudaStreamCreate(&stream);
  const std::vector<float> ones(kMatrix, 1);

  if (argc > 1) nvtxRangePushA(argv[1]);
  nvtxRangePushA("prepare");
  cudaMemsetAsync(total, 0, sizeof(float), streams[0]);
  cudaMemcpyAsync(matrix, ones.data(), kMatrix * sizeof(float), cudaMemcpyHostToDevice, streams[0]);
  normalize<<<kCount / 256, 256, 0, streams[1]>>>(image, 0.5F);
  transpose<<<kMatrix / 256, 256, 0, streams[0]>>>(matrix, turned);
  blur<<<kCount / 256, 256, 0, streams[1]>>>(image, blurred);
  cudaDeviceSynchronize();
  nvtxRangePop();

  nvtxRangePushA("solve");
  const dim3 tiles(kSide / kTile, kSide / kTile);
  multiply<kTile><<<tiles, dim3(kTile, kTile), 0, streams[0]>>>(matrix, turned, product);
  relax<<<2 * kMatrix / 128, 128, 0, streams[1]>>>(blurred, relaxed);
  histogram<<<kMatrix / 256, 256, 0, streams[2]>>>(bins);
  activate<<<kCount / 256, 256, 0, streams[1]>>>(blurred);
  add_up<<<kMatrix / 256, 256, 0, streams[0]>>>(product, total);
  float sum = 0;
  cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost);
  nvtxRangePop();
  if (argc > 1) nvtxRangePop();

  const bool passed = sum == float{kMatrix} * kSide;
  std::puts(passed ? "PASS" : "FAIL");
  return passed ? 0 : 1;
}
