// What the validation programs share: choosing a case by name, and large random inputs.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>
#include <type_traits>

#include "../workloads/common.h"

constexpr int kWarp = 32;
constexpr size_t kKiB = 1 << 10, kMiB = 1 << 20;

/// The entry that the first argument names. Without one, lists the names and exits.
template <typename Entry>
const Entry& choose(int argc, char** argv, const std::initializer_list<Entry>& entries) {
  for (const Entry& entry : entries) {
    if (argc > 1 && std::strcmp(argv[1], entry.name) == 0) return entry;
  }
  if (argc > 1) std::fprintf(stderr, "%s is not one of these:\n", argv[1]);
  for (const Entry& entry : entries) std::puts(entry.name);
  std::exit(argc > 1 ? 2 : 0);
}

inline int attribute(cudaDeviceAttr which) {
  int value = 0;
  CHECK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

inline int sm_count() { return attribute(cudaDevAttrMultiProcessorCount); }

__device__ inline unsigned global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

/// Random bits, or numbers in [0, 1). They repeat, so that gigabytes fill quickly and with no kernel.
template <typename T>
class RandomArray : public DeviceArray<T> {
 public:
  explicit RandomArray(size_t n, unsigned seed = 1) : DeviceArray<T>(n), period_(std::min(n, kPrimePeriod)) {
    Random random{seed};
    for (T& value : period_) {
      if constexpr (std::is_floating_point_v<T>) {
        value = random.unit();
      } else {
        value = random.next() << 8;
        value ^= random.next();
      }
    }
    CHECK(cudaMemcpy(this->data, period_.data(), period_.size() * sizeof(T), cudaMemcpyHostToDevice));
    for (size_t full = period_.size(); full < n; full *= 2) {
      CHECK(cudaMemcpy(this->data + full, this->data, std::min(full, n - full) * sizeof(T), cudaMemcpyDeviceToDevice));
    }
  }

  /// What the element held at first.
  T operator[](size_t i) const { return period_[i % period_.size()]; }

 private:
  static constexpr size_t kPrimePeriod = 65521;
  std::vector<T> period_;
};
