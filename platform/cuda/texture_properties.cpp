// The limits of textures and surfaces, as properties and attributes of the device.
#include <algorithm>
#include <vector>

#include "warpline/cuda/textures.h"
#include "warpline/driver/texture_limits.h"

namespace warpline::cuda {
namespace {

using namespace driver::texture_limits;

/// Attributes that are numbered in a row, and the property that holds the same values.
struct Limit {
  cudaDeviceAttr first;
  int* property;
  std::vector<std::uint32_t> values;
};

std::vector<Limit> limits_in(cudaDeviceProp& device) {
  const auto all = [](Size size) { return std::vector(size.begin(), size.end()); };
  const std::vector square{kRestricted, kRestricted};
  return {
      {cudaDevAttrMaxTexture1DWidth, &device.maxTexture1D, {k1d[0]}},
      {cudaDevAttrMaxTexture1DMipmappedWidth, &device.maxTexture1DMipmap, {kRestricted}},
      {cudaDevAttrMaxTexture1DLinearWidth, nullptr, {kLinearTexels}},
      {cudaDevAttrMaxTexture2DWidth, device.maxTexture2D, {k2d[0], k2d[1]}},
      {cudaDevAttrMaxTexture2DMipmappedWidth, device.maxTexture2DMipmap, square},
      {cudaDevAttrMaxTexture2DLinearWidth, device.maxTexture2DLinear, {kPitched[0], kPitched[1], kPitchBytes}},
      {cudaDevAttrMaxTexture2DGatherWidth, device.maxTexture2DGather, square},
      {cudaDevAttrMaxTexture3DWidth, device.maxTexture3D, all(k3d)},
      {cudaDevAttrMaxTexture3DWidthAlt, device.maxTexture3DAlt, all(kDeep3d)},
      {cudaDevAttrMaxTextureCubemapWidth, &device.maxTextureCubemap, {kRestricted}},
      {cudaDevAttrMaxTexture1DLayeredWidth, device.maxTexture1DLayered, {k2dLayers[0], k2dLayers[2]}},
      {cudaDevAttrMaxTexture2DLayeredWidth, device.maxTexture2DLayered, all(k2dLayers)},
      {cudaDevAttrMaxTextureCubemapLayeredWidth, device.maxTextureCubemapLayered, {kCubeLayers[0], kCubeLayers[2]}},
      {cudaDevAttrMaxSurface1DWidth, &device.maxSurface1D, {kRestricted}},
      {cudaDevAttrMaxSurface2DWidth, device.maxSurface2D, {k2d[0], k2d[1]}},
      {cudaDevAttrMaxSurface3DWidth, device.maxSurface3D, all(k3d)},
      {cudaDevAttrMaxSurface1DLayeredWidth, device.maxSurface1DLayered, {k2dLayers[0], k2dLayers[2]}},
      {cudaDevAttrMaxSurface2DLayeredWidth, device.maxSurface2DLayered, all(k2dLayers)},
      {cudaDevAttrMaxSurfaceCubemapWidth, &device.maxSurfaceCubemap, {kRestricted}},
      {cudaDevAttrMaxSurfaceCubemapLayeredWidth, device.maxSurfaceCubemapLayered, {kCubeLayers[0], kCubeLayers[2]}}};
}

}  // namespace

void describe_texture_limits(cudaDeviceProp& device) {
  device.textureAlignment = device.surfaceAlignment = kAddressAlignment;
  device.texturePitchAlignment = kPitchAlignment;
  for (const Limit& limit : limits_in(device)) {
    if (limit.property != nullptr) std::ranges::copy(limit.values, limit.property);
  }
}

std::optional<int> texture_limit(cudaDeviceAttr attribute) {
  cudaDeviceProp unused;
  for (const Limit& limit : limits_in(unused)) {
    const std::size_t index = static_cast<unsigned>(attribute) - limit.first;
    if (index < limit.values.size()) return limit.values[index];
  }
  return std::nullopt;
}

}  // namespace warpline::cuda
