#pragma once

#include <cuda_runtime_api.h>

#include "warpline/cuda/errors.h"
#include "warpline/driver/memory.h"

namespace warpline::cuda {

/// The machine has one GPU, and counts as one NUMA node.
inline driver::Location place_of(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeDevice) {
    require(location.id == 0, cudaErrorInvalidDevice);
    return driver::Location::device;
  }
  require(location.type == cudaMemLocationTypeHost || location.type == cudaMemLocationTypeHostNumaCurrent ||
          (location.type == cudaMemLocationTypeHostNuma && location.id == 0));
  return driver::Location::host;
}

/// Throws unless a pool, or a graph's allocation, is of plain device memory.
inline void require_device_pool(cudaMemLocation location, cudaMemAllocationType type) {
  if (type == cudaMemAllocationTypeManaged) throw Unsupported("pools of managed memory");
  require(type == cudaMemAllocationTypePinned && (location.type != cudaMemLocationTypeDevice || location.id == 0));
  if (place_of(location) == driver::Location::host) throw Unsupported("pools of host memory");
}

}  // namespace warpline::cuda
