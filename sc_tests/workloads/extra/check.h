// The verdict of the extra workloads, with a digest that lets runs be compared bit for bit.
#pragma once

#include "../common.h"

template <typename T>
int check(const std::vector<T>& got, const std::vector<T>& want, double tolerance = 0) {
  uint64_t digest = 0;
  const auto* bytes = reinterpret_cast<const unsigned char*>(got.data());
  for (size_t i = 0; i < got.size() * sizeof(T); ++i) digest = digest * 1000003 + bytes[i];
  std::printf("digest %016llx\n", static_cast<unsigned long long>(digest));
  return verdict(got.size() == want.size() && matches(got, want, tolerance));
}

inline int round_up_to_power_of_two(int n) {
  int power = 1;
  while (power < n) power *= 2;
  return power;
}
