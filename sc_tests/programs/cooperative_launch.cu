// Grid barriers, in the largest grid that fits: alone, beside another such grid, and in a graph.
#include <cooperative_groups.h>

#include "ordering.h"

constexpr int kRounds = 3, kThreads = 32, kSharedBytes = 40000;  // Which keeps the grid small.

/// Each round hands every block's value to the block before it.
__global__ void rotate(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  if (!grid.is_valid()) {
    values[blockIdx.x] = -1;
    return;
  }
  for (int round = 0; round < kRounds; ++round) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    grid.sync();
    if (threadIdx.x == 0) values[blockIdx.x] = next;
    grid.sync();
  }
}

int main() {
  int supported = 0, sms = 0, per_sm = 0;
  EXPECT_OK(cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0));
  EXPECT_OK(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0));
  EXPECT_OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, rotate, kThreads, kSharedBytes));
  EXPECT(supported == 1);
  const int blocks = sms * per_sm;
  const auto rotated = [blocks](int places) {
    std::vector<int> values(blocks);
    for (int i = 0; i < blocks; ++i) values[i] = (i + places) % blocks;
    return values;
  };
  const auto launch = [](int* values, int count, cudaStream_t stream) {
    void* arguments[] = {&values};
    return cudaLaunchCooperativeKernel(rotate, count, kThreads, arguments, kSharedBytes, stream);
  };

  int *const first = upload(rotated(0)), *const second = upload(rotated(0));
  const cudaStream_t one = new_stream(cudaStreamDefault), other = new_stream(cudaStreamDefault);
  EXPECT_STATUS(launch(first, blocks + 1, one), cudaErrorCooperativeLaunchTooLarge);
  EXPECT_OK(launch(first, blocks, one));
  EXPECT_OK(launch(second, blocks, other));
  EXPECT(download(first, blocks) == rotated(kRounds) && download(second, blocks) == rotated(kRounds));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  EXPECT_OK(cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal));
  EXPECT_OK(launch(first, blocks, one));
  EXPECT_OK(cudaStreamEndCapture(one, &graph));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph));
  EXPECT_OK(cudaGraphLaunch(executable, other));
  EXPECT(download(first, blocks) == rotated(2 * kRounds));

  rotate<<<1, kThreads>>>(first);
  EXPECT(fetch(first) == -1);
  return verdict();
}
