// Each thread increments words from all over a table, and adds up what they held.
// Usage: scattered_atomic [threads] [accesses per thread] [words in the table]
#include <numeric>

#include "scatter.h"

__global__ void scattered_atomic(Scatter scatter, unsigned* table, unsigned* sums) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread >= scatter.threads) return;
  unsigned sum = 0;
  for (int access = 0; access < scatter.accesses; ++access) sum += atomicAdd(&table[scatter.index(thread, access)], 1);
  sums[thread] = sum;
}

int main(int argc, char** argv) {
  const Scatter scatter(argc, argv);
  std::vector<unsigned> values = scatter.table();
  DeviceArray<unsigned> table(values), sums(scatter.threads);
  scattered_atomic<<<scatter.blocks(), Scatter::kBlock>>>(scatter, table.data, sums.data);
  CHECK(cudaGetLastError());

  // Which thread sees which value is open, but not the total.
  unsigned total = 0;
  for (int access = 0; access < scatter.accesses; ++access)
    for (int thread = 0; thread < scatter.threads; ++thread) total += values[scatter.index(thread, access)]++;
  const std::vector<unsigned> seen = sums.to_host();
  return verdict(matches(table.to_host(), values) && std::accumulate(seen.begin(), seen.end(), 0u) == total);
}
