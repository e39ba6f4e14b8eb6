// nvcc: -arch=compute_80
// Cooperative groups within a block, and the registers that tell a thread where and when it runs.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "check.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 128;

struct Seen {
  int tile_sum, scan, wide_sum, odd_rank, odd_size, label_size;
};

__global__ void cooperate(Seen* seen) {
#if __CUDA_ARCH__ >= 800
  const cg::thread_block block = cg::this_thread_block();  // Wide tiles use the shared memory that the system reserves.
#else
  __shared__ cg::block_tile_memory<kThreads> scratch;
  const cg::thread_block block = cg::this_thread_block(scratch);
#endif
  const int t = block.thread_rank();
  const auto eight = cg::tiled_partition<8>(block);
  const auto warp = cg::tiled_partition<32>(block);
  seen[t].tile_sum = cg::reduce(eight, t, cg::plus<int>());
  seen[t].scan = cg::inclusive_scan(eight, t);
  seen[t].wide_sum = cg::reduce(cg::tiled_partition<64>(block), t, cg::plus<int>());
  const cg::coalesced_group thirds = cg::binary_partition(warp, t % 32 % 3 == 0);
  seen[t].odd_rank = thirds.thread_rank();
  seen[t].odd_size = thirds.size();
  seen[t].label_size = cg::labeled_partition(warp, t % 32 / 5).size();
}

struct Times {
  long long cycles;
  unsigned long long nanoseconds, grid;
};

__device__ unsigned long long global_timer() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %globaltimer;" : "=l"(now));
  return now;
}

__global__ void wait_for(unsigned long long nanoseconds, Times* times) {
  const long long first_cycle = clock64();
  const unsigned long long start = global_timer();
  while (global_timer() - start < nanoseconds) __nanosleep(100);
  times->nanoseconds = global_timer() - start;
  times->cycles = clock64() - first_cycle;
  asm("mov.u64 %0, %gridid;" : "=l"(times->grid));
}

int main() {
  Seen* const device_seen = upload(std::vector<Seen>(kThreads));
  cooperate<<<1, kThreads>>>(device_seen);
  const std::vector<Seen> seen = download(device_seen, kThreads);
  const auto sum = [](int first, int last) { return (first + last) * (last - first + 1) / 2; };
  for (int t = 0; t < kThreads; ++t) {
    const int lane = t % 32;
    EXPECT(seen[t].tile_sum == sum(t / 8 * 8, t / 8 * 8 + 7));
    EXPECT(seen[t].scan == sum(t / 8 * 8, t));
    EXPECT(seen[t].wide_sum == sum(t / 64 * 64, t / 64 * 64 + 63));
    EXPECT(seen[t].odd_rank == (lane % 3 == 0 ? lane / 3 : lane - lane / 3 - 1));
    EXPECT(seen[t].odd_size == (lane % 3 == 0 ? 11 : 21));
    EXPECT(seen[t].label_size == (lane < 30 ? 5 : 2));
  }

  Times* const device_times = upload(std::vector<Times>(2));
  for (int launch = 0; launch < 2; ++launch) wait_for<<<1, 1>>>(100000, device_times + launch);
  const std::vector<Times> times = download(device_times, 2);
  const double gigahertz = 1.0 * times[1].cycles / times[1].nanoseconds;
  EXPECT(times[1].nanoseconds >= 100000 && gigahertz > 0.2 && gigahertz < 3);
  EXPECT(times[0].grid != times[1].grid);
  return verdict();
}
