// Each thread adds up words from all over a table.
// Usage: scattered_load [threads] [accesses per thread] [words in the table]
#include "scatter.h"

__global__ void scattered_load(Scatter scatter, const unsigned* table, unsigned* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= scatter.threads) return;
  unsigned sum = 0;
  for (int access = 0; access < scatter.accesses; ++access) sum += table[scatter.index(thread, access)];
  sums[thread] = sum;
}

int main(int argc, char** argv) {
  const Scatter scatter(argc, argv);
  const std::vector<unsigned> values = scatter.table();
  DeviceArray<unsigned> table(values), sums(scatter.threads);
  scattered_load<<<scatter.blocks(), Scatter::kBlock>>>(scatter, table.data, sums.data);
  CHECK(cudaGetLastError());
  return verdict(matches(sums.to_host(), scatter.sums_of(values)));
}
