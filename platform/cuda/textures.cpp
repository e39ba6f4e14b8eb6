#include "warpline/cuda/textures.h"

#include "warpline/cuda/errors.h"
#include "warpline/cuda/texel_formats.h"

namespace warpline::cuda {
namespace {

using namespace driver;

bool is_linear(cudaTextureFilterMode mode) {
  require(static_cast<unsigned>(mode) <= cudaFilterModeLinear);
  return mode == cudaFilterModeLinear;
}

Sampling sampling_of(const cudaTextureDesc& texture) {
  const auto flag = [](bool is_set, wl_texture_flag which) { return is_set ? unsigned{which} : 0; };
  Sampling sampling{.flags = flag(texture.normalizedCoords != 0, WL_TEXTURE_NORMALISED) |
                             flag(is_linear(texture.filterMode), WL_TEXTURE_LINEAR) |
                             flag(is_linear(texture.mipmapFilterMode), WL_TEXTURE_LINEAR_MIPMAP) |
                             flag(texture.seamlessCubemap != 0, WL_TEXTURE_SEAMLESS),
                    .reads_fractions = texture.readMode != cudaReadModeElementType,
                    .srgb = texture.sRGB != 0,
                    .max_anisotropy = texture.maxAnisotropy,
                    .level_bias = texture.mipmapLevelBias,
                    .min_level = texture.minMipmapLevelClamp,
                    .max_level = texture.maxMipmapLevelClamp,
                    .border = std::to_array(texture.borderColor)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    require(static_cast<unsigned>(texture.addressMode[axis]) <= cudaAddressModeBorder);
    sampling.address_modes[axis] = static_cast<wl_address_mode>(texture.addressMode[axis]);
  }
  return sampling;
}

View view_of(const cudaResourceViewDesc& view) {
  return {format_of(view.format),
          {view.width, view.height, view.depth},
          {view.firstMipmapLevel, view.lastMipmapLevel},
          {view.firstLayer, view.lastLayer}};
}

}  // namespace

Resource resource_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return id_of(resource.res.array.array);
  if (resource.resType == cudaResourceTypeMipmappedArray) return id_of(resource.res.mipmap.mipmap);
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    return LinearMemory{address_of(linear.devPtr), format_of(linear.desc), linear.sizeInBytes};
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& pitched = resource.res.pitch2D;
  return PitchedMemory{
      {address_of(pitched.devPtr), pitched.pitchInBytes}, format_of(pitched.desc), pitched.width, pitched.height};
}

cudaTextureObject_t create_texture(Device& device, const cudaResourceDesc& resource, const cudaTextureDesc& texture,
                                   const cudaResourceViewDesc* view) {
  const bool has_view = view != nullptr && resource.resType <= cudaResourceTypeMipmappedArray;
  return device.textures().create_texture(resource_of(resource), sampling_of(texture),
                                          has_view ? std::optional(view_of(*view)) : std::nullopt,
                                          ObjectSource{resource, texture, has_view ? *view : cudaResourceViewDesc{}});
}

}  // namespace warpline::cuda
