// nvcc: -arch=compute_90 -lineinfo
// A program may hold kernels for newer GPUs, as long as it does not launch them.
#include <cooperative_groups.h>

#include "check.h"

__global__ void __cluster_dims__(2, 1, 1) in_cluster(int* out) {
  __shared__ int mine;
  const auto cluster = cooperative_groups::this_cluster();
  mine = cluster.block_rank();
  cluster.sync();
  out[blockIdx.x] = *cluster.map_shared_rank(&mine, mine ^ 1);
  cluster.sync();
}

__global__ void plain(int* out) { out[threadIdx.x] = threadIdx.x + 1; }

int main(int argc, char**) {
  int* const out = upload(std::vector<int>(2));
  cudaFuncAttributes attributes;
  EXPECT_OK(cudaFuncGetAttributes(&attributes, in_cluster));
  plain<<<1, 2>>>(out);
  EXPECT(download(out, 2) == std::vector<int>{1, 2});
  if (argc > 1) in_cluster<<<2, 1>>>(out);
  EXPECT_OK(cudaDeviceSynchronize());
  return verdict();
}
