// Kernels that ignore threadIdx.y, so that every warp of a block makes the same update in place. That is a race, but
// one that hardware wins: all the warps have loaded the old value long before the first can store the new one.
#include <numeric>

#include "check.h"

constexpr int kRows = 128;
constexpr int kColumns = 300;

// The first warp comes to the barrier last, since it has an update of its own to make.
__global__ void add_after_barrier(int* values, int* visits, int amount) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (threadIdx.y == 0) ++visits[row];
  __syncthreads();
  values[row] += amount;
}

// The compiler loads the sum once, and stores it in every iteration.
__global__ void add_rows(int* sums, const int* matrix, int columns) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  for (int column = 0; column < columns; ++column) sums[row] += matrix[column * kRows + row];
}

int main() {
  std::vector<int> start(kRows);
  std::iota(start.begin(), start.end(), 0);
  const dim3 block(32, 4);

  int* values = upload(start);
  add_after_barrier<<<kRows / block.x, block>>>(values, upload(start), 1000);
  const std::vector<int> added = download(values, kRows);

  int* sums = upload(start);
  add_rows<<<kRows / block.x, block>>>(sums, upload(std::vector<int>(kRows * kColumns, 3)), kColumns);
  const std::vector<int> summed = download(sums, kRows);

  for (int row = 0; row < kRows; ++row) {
    EXPECT(added[row] == row + 1000);
    EXPECT(summed[row] == row + 3 * kColumns);
  }
  return verdict();
}
