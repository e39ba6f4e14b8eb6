// One kernel that uses every unit, every type of access and every kind of instruction that has a metric.
#include <cuda_fp16.h>

constexpr int kBlocks = 64;
constexpr int kThreads = 256;
constexpr int kWords = 32 * kBlocks * kThreads;

__constant__ float weights[64];

__device__ float multiply_matrices(unsigned seed) {
  float floats[4] = {};
  int ints[2] = {};
  double doubles[2] = {};
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};"
               : "+f"(floats[0]), "+f"(floats[1]), "+f"(floats[2]), "+f"(floats[3])
               : "r"(seed));
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%2}, {%0,%1};"
               : "+r"(ints[0]), "+r"(ints[1])
               : "r"(seed));
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
               : "+d"(doubles[0]), "+d"(doubles[1])
               : "d"(static_cast<double>(seed)));
  return floats[0] + ints[0] + static_cast<float>(doubles[0]);
}

__device__ float calculate(float x) {
  const double wide = __fma_rn(__dadd_rn(x, 3), __dmul_rn(x, 5), 7);
  const __half2 pair = __float2half2_rn(x);
  const __half2 narrow = __hfma2(__hadd2_rn(pair, pair), __hmul2_rn(pair, pair), pair);
  return __fmaf_rn(__fmul_rn(__sinf(x), x), static_cast<float>(wide), __fadd_rn(x, __low2float(narrow)));
}

__global__ void every_unit(const float* in, float* out, unsigned* tally, cudaTextureObject_t texture,
                           cudaSurfaceObject_t surface) {
  __shared__ float tile[2 * kThreads];
  __shared__ float copied[kThreads];
  __shared__ unsigned bins[64];
  const unsigned own = threadIdx.x;
  const unsigned thread = blockIdx.x * kThreads + own;

  asm volatile(
      "cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(static_cast<unsigned>(__cvta_generic_to_shared(copied + own))),
      "l"(in + thread)
      : "memory");
  float sum = in[thread] + in[32 * thread + 1] + in[blockIdx.x] + weights[own % 4];  // Coalesced, scattered, broadcast.
  tile[2 * own] = sum;
  if (own < 64) bins[own] = 0;
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  sum += tile[2 * (own ^ 32)] + copied[own ^ 32] + atomicAdd(bins + own % 2 * 32, own);

  volatile float stack[8];
  for (int i = 0; i < 8; ++i) stack[i] = sum;
  sum += stack[(thread / 32 + static_cast<int>(sum)) % 8];

  sum += tex2D<float>(texture, own, 0) + surf2Dread<float>(surface, 4 * own, 1);
  surf2Dwrite(sum, surface, 4 * own, 2);
  asm volatile("sured.b.add.2d.u32.trap [%0, {%1, %2}], %3;" ::"l"(surface), "r"(4 * own), "r"(3), "r"(1));

  sum += calculate(sum) + multiply_matrices(own) + __shfl_xor_sync(~0U, sum, 1) + __ballot_sync(~0U, sum > 1);
#pragma unroll 1
  for (unsigned i = 0; i < own % 3; ++i) sum += __cosf(in[thread + i]);  // The lanes of a warp part.
  atomicAdd(tally + thread, 1);
  sum += atomicAdd(tally + kBlocks * kThreads + own, own);
  out[thread] = sum;
  __threadfence();
  out[thread] = sum + 1;
  out[32 * thread + 2] = sum;
}

template <typename T>
T* zeros(int count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  cudaMallocArray(&resource.res.array.array, &format, kThreads, 4, cudaArraySurfaceLoadStore);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, zeros<float>(4 * kThreads), 4 * kThreads, 4 * kThreads, 4,
                      cudaMemcpyDeviceToDevice);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t texture = 0;
  cudaSurfaceObject_t surface = 0;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  cudaCreateSurfaceObject(&surface, &resource);

  every_unit<<<kBlocks, kThreads, 512>>>(zeros<float>(kWords), zeros<float>(kWords), zeros<unsigned>(kWords), texture,
                                         surface);
  return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
