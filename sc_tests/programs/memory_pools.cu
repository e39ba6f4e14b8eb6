// Allocation in stream order.
#include <cstdint>

#include "ordering.h"

constexpr size_t kMiB = 1 << 20;

uint64_t bytes_of(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  uint64_t bytes = 1;
  EXPECT_OK(cudaMemPoolGetAttribute(pool, attribute, &bytes));
  return bytes;
}

/// More than the GPU has, in all, while the stream stands still: only reuse in stream order can serve it.
void reuse(cudaStream_t stream) {
  size_t free = 0, total = 0;
  int* const sum = new_number();
  append<<<1, 1>>>(sum, 0);
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_OK(cudaMemGetInfo(&free, &total));
  for (int digit = 1; digit <= 6; ++digit) {
    int* scratch = nullptr;
    EXPECT_OK(cudaMallocAsync(&scratch, free / 4, stream));
    EXPECT_OK(cudaMemcpyAsync(scratch, sum, sizeof(int), cudaMemcpyDefault, stream));
    append<<<1, 1, 0, stream>>>(scratch, digit, kLong);
    EXPECT_OK(cudaMemcpyAsync(sum, scratch, sizeof(int), cudaMemcpyDefault, stream));
    EXPECT_OK(cudaFreeAsync(scratch, stream));
  }
  EXPECT(take(sum) == 123456);
  void* most = nullptr;
  EXPECT_OK(cudaMalloc(&most, free / 8 * 7));
  EXPECT_OK(cudaFreeAsync(most, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_STATUS(cudaMallocAsync(&most, 2 * total, stream), cudaErrorMemoryAllocation);
}

void accounts(cudaStream_t stream) {
  cudaMemPoolProps properties{cudaMemAllocationTypePinned, cudaMemHandleTypeNone, {cudaMemLocationTypeDevice, 0}};
  properties.maxSize = 64 * kMiB;
  cudaMemPool_t pool = nullptr, first = nullptr, current = nullptr;
  EXPECT_OK(cudaMemPoolCreate(&pool, &properties));
  EXPECT_OK(cudaDeviceGetDefaultMemPool(&first, 0));
  EXPECT_OK(cudaDeviceSetMemPool(0, pool));
  uint64_t keep = UINT64_MAX, zero = 0;
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));

  char *one = nullptr, *two = nullptr, *three = nullptr;
  EXPECT_OK(cudaMallocAsync(&one, kMiB, stream));
  EXPECT_OK(cudaMallocFromPoolAsync(&two, 2 * kMiB, pool, stream));
  EXPECT_STATUS(cudaMallocAsync(&three, 65 * kMiB, stream), cudaErrorMemoryAllocation);
  EXPECT_STATUS(cudaFreeAsync(one + 1, stream), cudaErrorInvalidValue);
  EXPECT_OK(cudaFreeAsync(one, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  EXPECT_STATUS(cudaFreeAsync(one, stream), cudaErrorInvalidValue);
  EXPECT(bytes_of(pool, cudaMemPoolAttrUsedMemCurrent) == 2 * kMiB);
  EXPECT(bytes_of(pool, cudaMemPoolAttrUsedMemHigh) == 3 * kMiB);
  EXPECT_OK(cudaFree(two));
  EXPECT(bytes_of(pool, cudaMemPoolAttrReservedMemCurrent) >= 3 * kMiB);
  EXPECT_OK(cudaMemPoolTrimTo(pool, 0));
  EXPECT(bytes_of(pool, cudaMemPoolAttrReservedMemCurrent) == 0);
  EXPECT_STATUS(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &keep), cudaErrorInvalidValue);
  EXPECT_OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &zero));
  EXPECT(bytes_of(pool, cudaMemPoolAttrUsedMemHigh) < 3 * kMiB);

  cudaMemAccessDesc access{properties.location, cudaMemAccessFlagsProtNone};
  EXPECT_STATUS(cudaMemPoolSetAccess(pool, &access, 1), cudaErrorInvalidDevice);
  EXPECT_OK(cudaMemPoolGetAccess(&access.flags, pool, &access.location));
  EXPECT(access.flags == cudaMemAccessFlagsProtReadWrite);

  // An allocation outlives its pool.
  int* last = nullptr;
  EXPECT_OK(cudaMallocAsync(&last, sizeof(int), stream));
  EXPECT_OK(cudaMemPoolDestroy(pool));
  EXPECT_OK(cudaMemsetAsync(last, 0, sizeof(int), stream));
  append<<<1, 1, 0, stream>>>(last, 3);
  EXPECT(take(last) == 3);
  EXPECT_OK(cudaFreeAsync(last, stream));
  EXPECT_OK(cudaDeviceGetMemPool(&current, 0));
  EXPECT(current == first);
  EXPECT_STATUS(cudaMemPoolDestroy(first), cudaErrorInvalidValue);
}

/// Unlike other memory, a pool's goes back without a wait for the GPU.
void plain_free(cudaStream_t stream) {
  void* pooled = nullptr;
  EXPECT_OK(cudaMallocAsync(&pooled, kMiB, stream));
  EXPECT_OK(cudaStreamSynchronize(stream));
  const cudaStream_t held = new_stream();
  Gate gate(held);
  EXPECT_OK(cudaFree(pooled));
  EXPECT_STATUS(cudaStreamQuery(held), cudaErrorNotReady);
}

int main() {
  const cudaStream_t stream = new_stream();
  reuse(stream);
  accounts(stream);
  plain_free(stream);
  return verdict();
}
