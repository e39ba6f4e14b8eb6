// Memory that a kernel shares with the host, or with itself at a second address.
#include <cuda.h>

#include <atomic>
#include <thread>

#include "../../programs/check.h"

/// A warp reads at one address what another has just written at the other.
__global__ void read_through_alias(int* first, const int* second, int* seen) {
  const unsigned cell = blockIdx.x * 32 + threadIdx.x % 32;
  int value;
  asm volatile(
      "{ .reg .pred stores;"
      "setp.ge.u32 stores, %3, 32;"
      "bar.sync 0;"
      "mov.u32 %0, %%clock;"  // The store cannot execute sooner than this.
      "@stores st.s32 [%1], 7;"
      "bar.sync 0;"
      "fence.proxy.alias;"
      "ld.s32 %0, [%2]; }"
      : "=&r"(value)
      : "l"(first + cell), "l"(second + cell), "r"(threadIdx.x)
      : "memory");
  if (threadIdx.x < 32) seen[cell] = value;
}

void aliases() {
  constexpr int kBlocks = 32;
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  int* const seen = upload(std::vector<int>(32 * kBlocks));
  size_t piece = 0;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle handle = 0;
  EXPECT_OK(cuMemGetAllocationGranularity(&piece, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT_OK(cuMemAddressReserve(&base, 2 * piece, 0, 0, 0));
  EXPECT_OK(cuMemCreate(&handle, piece, &properties, 0));
  for (const CUdeviceptr address : {base, base + piece}) EXPECT_OK(cuMemMap(address, piece, 0, handle, 0));
  EXPECT_OK(cuMemSetAccess(base, 2 * piece, &access, 1));
  EXPECT_OK(cuMemsetD32(base, 0, 32 * kBlocks));
  read_through_alias<<<kBlocks, 64>>>(reinterpret_cast<int*>(base), reinterpret_cast<int*>(base + piece), seen);
  EXPECT(download(seen, 32 * kBlocks) == std::vector<int>(32 * kBlocks, 7));
}

__global__ void count_up(unsigned* count, int times) {
  for (int i = 0; i < times; ++i) atomicAdd_system(count, 1);
}

void atomics_of_both_sides() {
  constexpr int kThreads = 1024, kTimes = 1000;
  unsigned* count = nullptr;
  EXPECT_OK(cudaMallocManaged(&count, sizeof *count));
  *count = 0;
  std::atomic<bool> finished{false};
  unsigned by_host = 0;
  std::thread host([&] {
    for (; !finished; ++by_host) __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
  });
  count_up<<<1, kThreads>>>(count, kTimes);
  EXPECT_OK(cudaDeviceSynchronize());
  finished = true;
  host.join();
  EXPECT(*count == by_host + kThreads * kTimes);
}

int main() {
  aliases();
  atomics_of_both_sides();
  return verdict();
}
