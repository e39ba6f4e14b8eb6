// What the adapters for CUDA 12 share.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace warpline::cuda {

inline constexpr int kCuda12Version = 12090;

/// Older calls name the host or a GPU by one number.
inline cudaMemLocation location_of(int ordinal) {
  return {ordinal == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, ordinal};
}

/// CUDA 13 does not say which copy of a batch failed, which CUDA 12 writes as SIZE_MAX.
template <typename Code>
Code blaming_none(size_t* failed_index, Code code) {
  if (failed_index != nullptr) *failed_index = SIZE_MAX;
  return code;
}

}  // namespace warpline::cuda
