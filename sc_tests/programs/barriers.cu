// Named barriers: a producer warp and a consumer warp pass a buffer back and forth, and barriers that count votes.
#include "check.h"

constexpr int kRounds = 8;

__global__ void hand_over(int* out) {
  __shared__ int buffer[32];
  const int lane = threadIdx.x % 32;
  int sum = 0;
  for (int round = 0; round < kRounds && threadIdx.x < 64; ++round) {
    if (threadIdx.x < 32) {
      buffer[lane] = round * lane;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += buffer[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  out[threadIdx.x] = sum + 1000 * __syncthreads_count(sum > 0) + 100000 * __syncthreads_or(threadIdx.x == 70) +
                     200000 * __syncthreads_and(threadIdx.x != 3);
}

int main() {
  int* const out = upload(std::vector<int>(96));
  hand_over<<<1, 96>>>(out);
  const std::vector<int> got = download(out, 96);
  for (int t = 0; t < 96; ++t) {
    const int sum = t / 32 == 1 ? (63 - t) * kRounds * (kRounds - 1) / 2 : 0;
    EXPECT(got[t] == sum + 1000 * 31 + 100000);
  }
  return verdict();
}
