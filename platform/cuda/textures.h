// What the two APIs share of arrays and textures. An array's handle is the driver's number for it.
#pragma once

#include <cuda_runtime_api.h>

#include "warpline/driver/device.h"
#include "warpline/driver/textures.h"

namespace warpline::cuda {

inline driver::ArrayId id_of(cudaArray_const_t handle) { return driver::ArrayId{driver::address_of(handle)}; }
inline driver::MipmapId id_of(cudaMipmappedArray_const_t handle) {
  return driver::MipmapId{driver::address_of(handle)};
}

driver::Resource resource_of(const cudaResourceDesc& resource);

/// What an object was made from.
struct ObjectSource {
  cudaResourceDesc resource{};
  cudaTextureDesc texture{};
  cudaResourceViewDesc view{};
};

/// Without the checks of read and filter modes that only the runtime API makes.
cudaTextureObject_t create_texture(driver::Device& device, const cudaResourceDesc& resource,
                                   const cudaTextureDesc& texture, const cudaResourceViewDesc* view);

void describe_texture_limits(cudaDeviceProp& device);
/// Nothing unless the attribute is one of those limits.
std::optional<int> texture_limit(cudaDeviceAttr attribute);

}  // namespace warpline::cuda
