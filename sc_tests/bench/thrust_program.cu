// Sorts, scans and reduces with Thrust, which makes megabytes of PTX.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cstdio>

struct ByLowByte {
  __device__ bool operator()(int a, int b) const { return a % 256 < b % 256; }
};

int main() {
  constexpr int kCount = 50000;
  thrust::device_vector<int> keys(kCount);
  thrust::device_vector<float> values(kCount, 1);
  thrust::sequence(keys.begin(), keys.end());
  thrust::sort(keys.begin(), keys.end(), ByLowByte{});
  thrust::sort_by_key(keys.begin(), keys.end(), values.begin());
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  const bool ok = keys[1234] == 1234 && values.back() == kCount &&
                  thrust::reduce(keys.begin(), keys.end()) == kCount / 2 * (kCount - 1);
  std::puts(ok ? "PASS" : "FAIL");
  return ok ? 0 : 1;
}
