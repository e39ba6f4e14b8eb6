// Allocation in stream order, and the hints about managed memory that take a stream.
#include "warpline/cuda/copies.h"
#include "warpline/cuda/handles.h"
#include "warpline/cuda/locations.h"
#include "warpline/cuda/runtime.h"
#include "warpline/driver/pools.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

void allocate(Device& device, void** pointer, size_t bytes, PoolId pool, cudaStream_t stream) {
  out(pointer) = nullptr;
  *pointer = pointer_to(device.pools().allocate(pool, bytes, stream_of(device, stream)));
}

void note_prefetch(Device& device, const void* pointer, size_t bytes, cudaMemLocation location) {
  const Location place = place_of(location);
  for (Advice& page : device.memory().advice(address_of(pointer), bytes)) page.last_prefetched = place;
}

/// Managed memory never moves and is never lost, so a hint about it only takes its place in the stream.
cudaError_t hint_in(cudaStream_t handle, const std::function<void(Device&, StreamId)>& check) {
  return call([&](Device& device) {
    const StreamId stream = stream_of(device, handle);
    check(device, stream);
    static_cast<void>(device.streams().ring_for_work(stream));
  });
}

}  // namespace

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return call([&](Device& device) { allocate(device, pointer, bytes, device.pools().current(), stream); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return call([&](Device& device) { allocate(device, pointer, bytes, pool_of(pool), stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return call([&](Device& device) { device.pools().free(address_of(pointer), stream_of(device, stream)); });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return hint_in(stream, [&](Device& device, StreamId id) {
    const Allocation& allocation = out(device.memory().find(address_of(pointer)));
    const bool is_whole = allocation.address == address_of(pointer) && (bytes == 0 || bytes == allocation.bytes);
    require(allocation.kind == MemoryKind::managed ? is_whole : allocation.is_managed());
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
            (flags == cudaMemAttachSingle && id != kDefaultStream));
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return hint_in(stream, [&](Device& device, StreamId) {
    require(flags == 0);
    note_prefetch(device, pointer, bytes, location);
  });
}

cudaError_t cudaMemPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count, cudaMemLocation* locations,
                                      size_t* location_starts, size_t location_count, unsigned long long flags,
                                      cudaStream_t stream) {
  return hint_in(stream, [&](Device& device, StreamId) {
    require(pointers != nullptr && sizes != nullptr && locations != nullptr && flags == 0);
    const std::vector<size_t> runs = runs_of(array_of(location_starts, location_count), count);
    for (size_t i = 0; i < count; ++i) note_prefetch(device, pointers[i], sizes[i], locations[runs[i]]);
  });
}

cudaError_t cudaMemDiscardBatchAsync(void** pointers, size_t* sizes, size_t count, unsigned long long flags,
                                     cudaStream_t stream) {
  return hint_in(stream, [&](Device& device, StreamId) {
    require(pointers != nullptr && sizes != nullptr && count != 0 && flags == 0);
    for (size_t i = 0; i < count; ++i) static_cast<void>(device.memory().advice(address_of(pointers[i]), sizes[i]));
  });
}

cudaError_t cudaMemDiscardAndPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count,
                                                cudaMemLocation* locations, size_t* location_starts,
                                                size_t location_count, unsigned long long flags, cudaStream_t stream) {
  return cudaMemPrefetchBatchAsync(pointers, sizes, count, locations, location_starts, location_count, flags, stream);
}
