// A case launches its kernels once and checks a sample of the results. A profiler, or Warpline, measures it.
#pragma once

#include "../harness.h"

struct Case {
  const char* name;
  bool (*run)(int size);
  int default_size;
};

/// The main() of `PROGRAM CASE [SIZE]`.
inline int run_case(int argc, char** argv, std::initializer_list<Case> cases) {
  const Case& chosen = choose(argc, argv, cases);
  return verdict(chosen.run(arg(argc, argv, 2, chosen.default_size)));
}

/// The size, for a case whose kernel has no bounds check.
inline int multiple_of(int step, int size) {
  if (size % step == 0) return size;
  std::printf("the size must be a multiple of %d\nFAIL\n", step);
  std::exit(1);
}

/// Compares some elements from all over the array with `want(index)`.
template <typename T, typename Want>
bool sample_matches(const DeviceArray<T>& array, double tolerance, Want want) {
  constexpr int kSamples = 24;
  CHECK(cudaGetLastError());
  Random random;
  std::vector<T> got(kSamples), wanted(kSamples);
  for (int sample = 0; sample < kSamples; ++sample) {
    const size_t i = (size_t{random.next()} << 24 | random.next()) % array.size;
    CHECK(cudaMemcpy(&got[sample], array.data + i, sizeof(T), cudaMemcpyDeviceToHost));
    wanted[sample] = want(i);
  }
  return matches(got, wanted, tolerance);
}

template <typename Term>
double sum_over(size_t count, Term term) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += term(i);
  return sum;
}
