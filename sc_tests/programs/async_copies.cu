// nvcc: -arch=compute_80
// The libraries on top of cp.async and mbarrier. Each kernel reverses every tile of its block's part of the input.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline_primitives.h>

#include <cuda/barrier>
#include <cuda/pipeline>
#include <numeric>

#include "check.h"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int kTile = 128, kTiles = 12, kBlocks = 6, kStages = 3;

__device__ int start_of(int tile) { return (blockIdx.x * kTiles + tile) * kTile; }

__device__ void write_reversed(int* out, int tile, const int* staged, int thread) {
  out[start_of(tile) + thread] = staged[kTile - 1 - thread];
}

__global__ void with_primitives(const int* in, int* out) {
  __shared__ int tiles[kStages][kTile];
  for (int tile = 1 - kStages; tile < kTiles; ++tile) {
    const int ahead = tile + kStages - 1;
    if (ahead < kTiles)
      __pipeline_memcpy_async(&tiles[ahead % kStages][threadIdx.x], &in[start_of(ahead) + threadIdx.x], 4);
    __pipeline_commit();
    if (tile < 0) continue;
    __pipeline_wait_prior(kStages - 1);
    __syncthreads();
    write_reversed(out, tile, tiles[tile % kStages], threadIdx.x);
    __syncthreads();
  }
}

__global__ void with_a_group(const int* in, int* out) {
  __shared__ __align__(16) int staged[kTile];
  const cg::thread_block block = cg::this_thread_block();
  for (int tile = 0; tile < kTiles; ++tile) {
    cg::memcpy_async(block, staged, &in[start_of(tile)], sizeof staged);
    cg::wait(block);
    write_reversed(out, tile, staged, threadIdx.x);
    block.sync();
  }
}

__global__ void with_a_barrier(const int* in, int* out) {
  __shared__ __align__(16) int staged[kTile];
  __shared__ Barrier barrier;
  const cg::thread_block block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, block.size());
  block.sync();
  for (int tile = 0; tile < kTiles; ++tile) {
    cuda::memcpy_async(block, staged, &in[start_of(tile)], cuda::aligned_size_t<16>(sizeof staged), barrier);
    barrier.arrive_and_wait();
    write_reversed(out, tile, staged, threadIdx.x);
    barrier.wait(barrier.arrive());
  }
}

// Its first kTile threads consume, and the others produce.
__global__ void with_roles(const int* in, int* out) {
  __shared__ int tiles[kStages][kTile];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, kStages> state;
  const bool consumes = threadIdx.x < kTile;
  auto pipeline = cuda::make_pipeline(cg::this_thread_block(), &state,
                                      consumes ? cuda::pipeline_role::consumer : cuda::pipeline_role::producer);
  const int thread = threadIdx.x % kTile;
  for (int tile = 0; tile < kTiles; ++tile) {
    if (consumes) {
      pipeline.consumer_wait();
      write_reversed(out, tile, tiles[tile % kStages], thread);
      pipeline.consumer_release();
    } else {
      pipeline.producer_acquire();
      cuda::memcpy_async(&tiles[tile % kStages][thread], &in[start_of(tile) + thread], sizeof(int), pipeline);
      pipeline.producer_commit();
    }
  }
}

// Thread t takes part in t + 1 phases, so lanes leave their warp's loop one by one.
__global__ void drop_out(int* seen) {
  __shared__ Barrier barrier;
  __shared__ int arrivals[kTile];
  arrivals[threadIdx.x] = 0;
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  for (int phase = 0; phase <= threadIdx.x; ++phase) {
    atomicAdd(&arrivals[phase], 1);
    barrier.arrive_and_wait();
  }
  seen[threadIdx.x] = arrivals[threadIdx.x];
  barrier.arrive_and_drop();
}

bool reverses(void (*kernel)(const int*, int*), int threads) {
  std::vector<int> in(kBlocks * kTiles * kTile), wanted(in.size());
  std::iota(in.begin(), in.end(), 1);
  for (size_t i = 0; i < in.size(); ++i) wanted[i] = in[i ^ (kTile - 1)];
  int* const out = upload(std::vector<int>(in.size()));
  kernel<<<kBlocks, threads>>>(upload(in), out);
  return download(out, in.size()) == wanted;
}

int main() {
  EXPECT(reverses(with_primitives, kTile));
  EXPECT(reverses(with_a_group, kTile));
  EXPECT(reverses(with_a_barrier, kTile));
  EXPECT(reverses(with_roles, 2 * kTile));

  int* const seen = upload(std::vector<int>(kTile));
  drop_out<<<1, kTile>>>(seen);
  const std::vector<int> got = download(seen, kTile);
  for (int thread = 0; thread < kTile; ++thread) EXPECT(got[thread] == kTile - thread);
  return verdict();
}
