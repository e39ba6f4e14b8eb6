// Kernels for the whole-GPU tests, which load them as PTX.

/// Each thread sums `rounds` elements, one grid apart.
extern "C" __global__ void sum_columns(const unsigned* data, unsigned* sums, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned sum = 0;
  for (int round = 0; round < rounds; ++round) sum += data[i + round * gridDim.x * blockDim.x];
  sums[i] = sum;
}

/// Each thread loads its element from the L2 again and again, each time after the last load has returned. All are 0.
extern "C" __global__ void reread_past_l1(const unsigned* data, unsigned* last, int rounds) {
  unsigned value = 0;
  for (int round = 0; round < rounds; ++round) value = __ldcg(&data[threadIdx.x + value]);
  last[threadIdx.x] = value;
}

__constant__ unsigned kWeights[4] = {1, 2, 3, 4};

/// Every kind of request: scattered loads, partial stores, atomics, local memory and constants.
extern "C" __global__ void churn(const unsigned* data, unsigned mask, unsigned char* low_bytes, unsigned* totals) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned gathered[8];
  for (unsigned k = 0; k < 8; ++k) gathered[(i + k) % 8] = data[(i * 8 + k) * 2654435761u >> 8 & mask];
  const unsigned value = gathered[(i + 5) % 8] * kWeights[i % 4];
  low_bytes[i * 67 % (gridDim.x * blockDim.x)] = value;
  atomicAdd(&totals[i % 100], value);
}

/// Every thread takes one lock, so lanes of a warp contend with each other and with other SMs.
extern "C" __global__ void count_under_lock(int* lock, volatile unsigned* count) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *count = *count + 1;
  __threadfence();
  atomicExch(lock, 0);
}

/// In each round every block takes its neighbour's value, which is right only if the barrier holds them all.
extern "C" __global__ void rotate_with_barrier(unsigned* arrivals, volatile unsigned* values, unsigned rounds) {
  unsigned expected = 0;
  const auto barrier = [&] {
    expected += gridDim.x;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(arrivals, 1);
      while (*static_cast<volatile unsigned*>(arrivals) < expected) {
      }
    }
    __syncthreads();
  };
  for (unsigned round = 0; round < rounds; ++round) {
    const unsigned value = values[(blockIdx.x + 1) % gridDim.x];
    barrier();
    if (threadIdx.x == blockDim.x - 1) values[blockIdx.x] = value;
    barrier();
  }
}

/// Multiply-adds alone, in two chains.
extern "C" __global__ void stir(float* results, int rounds) {
  float x = threadIdx.x * 1e-3f, y = blockIdx.x * 1e-3f;
#pragma unroll 16
  for (int round = 0; round < rounds; ++round) x = fmaf(x, x, -1.9f), y = fmaf(y, y, -1.9f);
  results[blockIdx.x * blockDim.x + threadIdx.x] = x + y;
}
