// Adds up each row of a matrix, with a warp for each row. docs/tutorial.md says why this beats slow.cu.
#include "run_and_check.h"

__global__ void row_sums(const float* matrix, float* sums) {
  const float* row = matrix + blockIdx.x * kColumns;
  float sum = 0;
  for (int step = 0; step < kSteps; ++step) {
    sum += row[step * kLanes + threadIdx.x];
  }
  for (int distance = kLanes / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() { return run_and_check(row_sums); }
