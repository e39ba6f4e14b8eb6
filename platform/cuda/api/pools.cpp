// Memory pools, and the memory of graphs.
#include "warpline/driver/pools.h"

#include "warpline/cuda/handles.h"
#include "warpline/cuda/hints.h"
#include "warpline/cuda/locations.h"
#include "warpline/cuda/runtime.h"
#include "warpline/driver/graph_memory.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

cudaError_t with_pool(cudaMemPool_t pool, const std::function<void(Pool&)>& body) {
  return inquire([&](Device& device) { body(device.pools().find(pool_of(pool))); });
}

cudaError_t with_pools_of(const cudaMemLocation* location, cudaMemAllocationType type,
                          const std::function<void(Pools&)>& body) {
  return inquire([&](Device& device) {
    require_device_pool(out(location), type);
    body(device.pools());
  });
}

cudaError_t with_graph_memory(int ordinal, const std::function<void(GraphMemory&)>& body) {
  return inquire([&](Device& device) {
    require_device(ordinal);
    body(device.graph_memory());
  });
}

bool is_reuse_policy(cudaMemPoolAttr attribute) {
  return attribute >= cudaMemPoolReuseFollowEventDependencies && attribute <= cudaMemPoolReuseAllowInternalDependencies;
}

std::uint64_t& bytes_at(void* value) { return out(static_cast<std::uint64_t*>(value)); }

/// A high-water mark can only be reset.
void reset(Gauge& gauge, void* value) {
  require(bytes_at(value) == 0);
  gauge.highest = gauge.now;
}

std::uint64_t bytes_of(const Pool& pool, cudaMemPoolAttr attribute) {
  switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
      return pool.release_threshold;
    case cudaMemPoolAttrReservedMemCurrent:
      return pool.reserved.now;
    case cudaMemPoolAttrReservedMemHigh:
      return pool.reserved.highest;
    case cudaMemPoolAttrUsedMemCurrent:
      return pool.used.now;
    case cudaMemPoolAttrUsedMemHigh:
      return pool.used.highest;
    default:
      throw ApiError(cudaErrorInvalidValue);
  }
}

}  // namespace

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties == nullptr || pool == nullptr) return fail(cudaErrorInvalidValue);
  return with_pools_of(&properties->location, properties->allocType, [&](Pools& pools) {
    if (properties->handleTypes != cudaMemHandleTypeNone) throw Unsupported("pools that other processes share");
    *pool = handle_of(pools.create(properties->maxSize != 0 ? properties->maxSize : UINT64_MAX));
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return inquire([&](Device& device) { device.pools().destroy(pool_of(pool)); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes_to_keep) {
  return inquire([&](Device& device) { device.pools().trim(pool_of(pool), bytes_to_keep); });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return with_pools_of(location, type, [&](Pools& pools) { out(pool) = handle_of(pools.default_pool()); });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location, cudaMemAllocationType type) {
  return with_pools_of(location, type, [&](Pools& pools) { out(pool) = handle_of(pools.current()); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool) {
  return with_pools_of(location, type, [&](Pools& pools) { pools.make_current(pool_of(pool)); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int ordinal) {
  cudaMemLocation location{cudaMemLocationTypeDevice, ordinal};
  return ordinal != 0 ? fail(cudaErrorInvalidDevice)
                      : cudaMemGetDefaultMemPool(pool, &location, cudaMemAllocationTypePinned);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  cudaMemLocation location{cudaMemLocationTypeDevice, ordinal};
  return cudaMemGetMemPool(pool, &location, cudaMemAllocationTypePinned);
}

cudaError_t cudaDeviceSetMemPool(int ordinal, cudaMemPool_t pool) {
  cudaMemLocation location{cudaMemLocationTypeDevice, ordinal};
  return cudaMemSetMemPool(&location, cudaMemAllocationTypePinned, pool);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return with_pool(handle, [&](Pool& pool) {
    if (is_reuse_policy(attribute)) return keep_hint(pool.hints, attribute, out(static_cast<int*>(value)));
    if (attribute == cudaMemPoolAttrReservedMemHigh) return reset(pool.reserved, value);
    if (attribute == cudaMemPoolAttrUsedMemHigh) return reset(pool.used, value);
    require(attribute == cudaMemPoolAttrReleaseThreshold);
    pool.release_threshold = bytes_at(value);
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void* value) {
  return with_pool(handle, [&](Pool& pool) {
    if (is_reuse_policy(attribute)) {
      out(static_cast<int*>(value)) = hint(pool.hints, attribute, 1);
    } else {
      bytes_at(value) = bytes_of(pool, attribute);
    }
  });
}

// A pool's own device always has full access, and there is no other.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* rights, size_t count) {
  return with_pool(pool, [&](Pool&) {
    for (const cudaMemAccessDesc& each : array_of(rights, count)) {
      require(place_of(each.location) == Location::device);
      require(each.flags == cudaMemAccessFlagsProtReadWrite, cudaErrorInvalidDevice);
    }
  });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool, cudaMemLocation* location) {
  return with_pool(pool, [&](Pool&) {
    const bool is_own = place_of(out(location)) == Location::device;
    out(flags) = is_own ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone;
  });
}

cudaError_t cudaDeviceGraphMemTrim(int ordinal) {
  return with_graph_memory(ordinal, [](GraphMemory& memory) { memory.trim(); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute, void* value) {
  return with_graph_memory(ordinal, [&](GraphMemory& memory) {
    require(attribute <= cudaGraphMemAttrReservedMemHigh);
    const Gauge& gauge = attribute <= cudaGraphMemAttrUsedMemHigh ? memory.used() : memory.reserved();
    const bool is_high = attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh;
    bytes_at(value) = is_high ? gauge.highest : gauge.now;
  });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int ordinal, cudaGraphMemAttributeType attribute, void* value) {
  return with_graph_memory(ordinal, [&](GraphMemory& memory) {
    require(attribute == cudaGraphMemAttrUsedMemHigh || attribute == cudaGraphMemAttrReservedMemHigh);
    reset(attribute == cudaGraphMemAttrUsedMemHigh ? memory.used() : memory.reserved(), value);
  });
}
