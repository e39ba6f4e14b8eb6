// What the adapters for CUDA 12 share.
#pragma once

#include <cuda_runtime_api.h>

namespace warpline::cuda {

inline constexpr int kCuda12Version = 12090;

/// Older calls name the host or a GPU by one number.
inline cudaMemLocation location_of(int ordinal) {
  return {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
}

}  // namespace warpline::cuda
