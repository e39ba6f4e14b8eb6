// What the scattered workloads share, so that they differ only in the access that they make.
// Usage: PROGRAM [threads] [accesses per thread] [words in the table]
#pragma once

#include "../common.h"

struct Scatter {
  static constexpr int kBlock = 256;

  int threads, accesses, words;

  Scatter(int argc, char** argv)
      : threads(arg(argc, argv, 1, 8192)), accesses(arg(argc, argv, 2, 16)), words(arg(argc, argv, 3, 1 << 18)) {}

  int blocks() const { return ceil_div(threads, kBlock); }

  // Where a thread's access goes. Neighbouring threads are far apart.
  __host__ __device__ unsigned index(int thread, int access) const {
    unsigned hash = (unsigned(access) * threads + thread) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return static_cast<unsigned>(uint64_t{hash} * unsigned(words) >> 32);
  }

  std::vector<unsigned> table() const {
    Random random;
    std::vector<unsigned> values(words);
    for (unsigned& value : values) value = random.next();
    return values;
  }

  // For each thread, the sum of the words that it goes to.
  std::vector<unsigned> sums_of(const std::vector<unsigned>& values) const {
    std::vector<unsigned> sums(threads);
    for (int access = 0; access < accesses; ++access)
      for (int thread = 0; thread < threads; ++thread) sums[thread] += values[index(thread, access)];
    return sums;
  }
};
