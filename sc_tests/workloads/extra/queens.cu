// Counts the ways to place n queens. Each thread backtracks from its own first four rows, on a stack in local memory.
// Usage: queens [n]
#include <algorithm>

#include "check.h"

constexpr int kMaxSide = 16, kFixedRows = 4;

struct Board {
  unsigned columns, rising, falling;

  __host__ __device__ unsigned free(int n) const { return ~(columns | rising | falling) & ((1u << n) - 1); }
  __host__ __device__ Board with(unsigned queen) const {
    return {columns | queen, (rising | queen) << 1, (falling | queen) >> 1};
  }
};

__global__ void count_solutions(int n, unsigned long long* total) {
  Board boards[kMaxSide] = {};
  unsigned untried[kMaxSide];
  unsigned prefix = blockIdx.x * blockDim.x + threadIdx.x;
  for (int row = 0; row < kFixedRows; ++row, prefix /= n) {
    const unsigned queen = 1u << prefix % n;
    if ((boards[0].free(n) & queen) == 0) return;
    boards[0] = boards[0].with(queen);
  }
  unsigned long long found = 0;
  untried[0] = boards[0].free(n);
  for (int depth = 0; depth >= 0;) {
    if (untried[depth] == 0) {
      --depth;
      continue;
    }
    const unsigned queen = 1u << (__ffs(untried[depth]) - 1);
    untried[depth] ^= queen;
    if (depth + kFixedRows == n - 1) {
      ++found;
    } else {
      boards[depth + 1] = boards[depth].with(queen);
      ++depth;
      untried[depth] = boards[depth].free(n);
    }
  }
  atomicAdd(total, found);
}

int main(int argc, char** argv) {
  const int n = std::clamp(arg(argc, argv, 1, 10), 5, 14);
  DeviceArray<unsigned long long> total(std::vector<unsigned long long>(1));
  count_solutions<<<n * n, n * n>>>(n, total.data);
  CHECK(cudaGetLastError());
  const unsigned long long known[] = {10, 4, 40, 92, 352, 724, 2680, 14200, 73712, 365596};  // OEIS A000170, from 5.
  return check(total.to_host(), {known[n - 5]});
}
