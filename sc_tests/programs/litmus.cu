// Outcomes that PTX's memory model forbids, and the progress that every thread is promised.
#include "check.h"

constexpr int kPairs = 24;
constexpr int kApart = 32;  // Words, so that each variable has a line to itself.

// In assembly, so that the compiler keeps each as it is written.
#define LOAD(name, opcode)                                                  \
  __device__ int name(const int* from) {                                    \
    int value;                                                              \
    asm volatile(opcode " %0, [%1];" : "=r"(value) : "l"(from) : "memory"); \
    return value;                                                           \
  }
#define STORE(name, opcode) \
  __device__ void name(int* to, int value) { asm volatile(opcode " [%0], %1;" ::"l"(to), "r"(value) : "memory"); }
LOAD(load_weak, "ld.s32")
LOAD(load_relaxed, "ld.relaxed.gpu.s32")
LOAD(load_acquire, "ld.acquire.gpu.s32")
STORE(store_weak, "st.s32")
STORE(store_relaxed, "st.relaxed.gpu.s32")
STORE(store_release, "st.release.gpu.s32")
__device__ void fence_acq_rel() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }

/// Each block of a pair stores to its own variable and loads the other's. The storing thread may be in another warp.
__global__ void store_buffering(int* variables, int* seen, unsigned storing_thread) {
  int* const own = variables + blockIdx.x * kApart;
  const int* const other = variables + (blockIdx.x ^ 1) * kApart;
  asm volatile(
      "{ .reg .pred stores, reports; .reg .s32 value;"
      "setp.eq.u32 stores, %3, %4;"
      "setp.eq.u32 reports, %3, 0;"
      "bar.sync 0;"
      "mov.u32 value, %%clock;"  // The store cannot execute sooner than this.
      "@stores st.s32 [%0], 1;"
      "bar.sync 0;"
      "fence.sc.gpu;"
      "ld.s32 value, [%1];"
      "@reports st.s32 [%2], value; }" ::"l"(own),
      "l"(other), "l"(seen + blockIdx.x), "r"(threadIdx.x), "r"(storing_thread)
      : "memory");
}

/// Blocks hand on a row of numbers in the order of their tickets. Only thread 0 touches the flag, and barriers carry
/// its order to the others.
__global__ void message_passing(int* tickets, int* flag, int* row, bool by_fences) {
  __shared__ int ticket;
  if (threadIdx.x == 0) {
    ticket = atomicAdd(tickets, 1);
    while ((by_fences ? load_relaxed(flag) : load_acquire(flag)) != ticket) {
    }
    if (by_fences) fence_acq_rel();
  }
  __syncthreads();
  const int neighbours = row[(threadIdx.x + 33) % blockDim.x];
  __syncthreads();
  row[threadIdx.x] = neighbours + 1;
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (by_fences) fence_acq_rel();
  by_fences ? store_relaxed(flag, ticket + 1) : store_release(flag, ticket + 1);
}

/// The first block of a pair counts, by turns with stores and atomics. The second must never see the count go back.
__global__ void coherence(int* variables, int* steps_back) {
  constexpr int kLast = 20;
  int* const count = variables + blockIdx.x / 2 * kApart;
  if (blockIdx.x % 2 == 0) {
    for (int value = 1; value < kLast; value += 2) {
      store_relaxed(count, value);
      atomicAdd(count, 1);
    }
    return;
  }
  for (int look = 0, before = 0; look < kLast; ++look) {
    const int now = look % 2 == 0 ? load_relaxed(count) : atomicOr(count, 0);
    if (now < before) atomicAdd(steps_back, 1);
    before = now;
  }
}

/// The holder changes the total with a plain access or an atomic. The others wait for times that differ by lane, so
/// they part and meet again in each round.
__device__ void add_under_lock(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
    for (unsigned pause = threadIdx.x % 3; pause != 0; --pause) __nanosleep(20);
  }
  __threadfence();
  threadIdx.x % 2 == 0 ? store_weak(total, load_weak(total) + 1) : void(atomicAdd(total, 1));
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void locks(int* lock, int* totals) {
  __shared__ int own_lock, own_total;
  if (threadIdx.x == 0) own_lock = own_total = 0;
  __syncthreads();
  add_under_lock(&own_lock, &own_total);
  if (threadIdx.x < 4) add_under_lock(lock, totals);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(totals + 1, own_total);
}

int* zeros(int count) { return upload(std::vector<int>(count)); }

int main() {
  for (const unsigned storing_thread : {0, 32}) {
    int* const seen = zeros(2 * kPairs);
    store_buffering<<<2 * kPairs, 64>>>(zeros(2 * kPairs * kApart), seen, storing_thread);
    const std::vector<int> values = download(seen, 2 * kPairs);
    for (int pair = 0; pair < kPairs; ++pair) EXPECT(values[2 * pair] == 1 || values[2 * pair + 1] == 1);
  }

  for (const bool by_fences : {false, true}) {
    int* const row = zeros(96);
    message_passing<<<kPairs, 96>>>(zeros(1), zeros(1), row, by_fences);
    EXPECT(download(row, 96) == std::vector<int>(96, kPairs));
  }

  int* const steps_back = zeros(1);
  coherence<<<2 * kPairs, 1>>>(zeros(kPairs * kApart), steps_back);
  EXPECT(download(steps_back, 1)[0] == 0);

  int* const totals = zeros(2);
  locks<<<2, 32>>>(zeros(1), totals);
  EXPECT(download(totals, 2) == std::vector<int>{2 * 4, 2 * 32});
  return verdict();
}
