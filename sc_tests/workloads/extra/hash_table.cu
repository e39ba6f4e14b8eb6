// Counts 64-bit keys in an open-addressed table, then looks each one up.
// Usage: hash_table [keys]
#include <unordered_map>

#include "check.h"

using Key = unsigned long long;

struct Table {
  Key* keys;
  int* counts;
  Key size;

  __device__ Key slot_of(Key key) const {
    Key slot = __umul64hi(key, 0x9e3779b97f4a7c15) % size;
    for (Key held; (held = atomicCAS(&keys[slot], 0, key)) != 0 && held != key;) slot = (slot + 1) % size;
    return slot;
  }
};

__global__ void insert(Table table, const Key* keys, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    atomicAdd(&table.counts[table.slot_of(keys[i])], 1);
  }
}

__global__ void look_up(Table table, const Key* keys, int n, int* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) counts[i] = table.counts[table.slot_of(keys[i])];
}

int main(int argc, char** argv) {
  const int n = arg(argc, argv, 1, 40000);
  Random random;
  std::vector<Key> keys(n);
  std::unordered_map<Key, int> occurrences;
  for (Key& key : keys) ++occurrences[key = (random.below(n) + 1ull) * 0xd6e8feb86659fd93];

  DeviceArray<Key> d_keys(keys), slots(std::vector<Key>(2 * n + 1));
  DeviceArray<int> slot_counts(std::vector<int>(slots.size)), counts(n);
  const Table table{slots.data, slot_counts.data, slots.size};
  insert<<<123, 160>>>(table, d_keys.data, n);
  look_up<<<ceil_div(n, 200), 200>>>(table, d_keys.data, n, counts.data);
  CHECK(cudaGetLastError());

  std::vector<int> want;
  for (const Key key : keys) want.push_back(occurrences[key]);
  return check(counts.to_host(), want);
}
