// Texture and surface objects.
#include "warpline/cuda/textures.h"

#include "warpline/cuda/runtime.h"
#include "warpline/cuda/texel_formats.h"
#include "warpline/driver/texture_limits.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

/// CUDA judges by the resource's own format, whatever a view makes of it.
void check_modes(TexelFormat format, const cudaTextureDesc& texture) {
  const bool reads_fractions = texture.readMode != cudaReadModeElementType;
  if (format.is_integer()) {
    const bool gives_floats = reads_fractions && format.channel_bits < 32;
    require(gives_floats || texture.filterMode != cudaFilterModeLinear, cudaErrorInvalidFilterSetting);
    require(gives_floats == reads_fractions, cudaErrorInvalidNormSetting);
    return;
  }
  const bool holds_fractions = format.encoding >= WL_ENCODING_UNORM && format.packing != WL_PACKING_10_10_10_2;
  require(holds_fractions == reads_fractions, cudaErrorInvalidNormSetting);
}

template <typename Part>
cudaError_t read_back(Part* result, Part ObjectSource::*part, Address object, ObjectKind kind) {
  return inquire([&](Device& device) {
    out(result) = std::any_cast<const ObjectSource&>(device.textures().given(object, kind)).*part;
  });
}

}  // namespace

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* texture, const cudaResourceViewDesc* view) {
  return call([&](Device& device) {
    require(object != nullptr && resource != nullptr);
    require(texture != nullptr, cudaErrorInvalidResourceHandle);
    check_modes(device.textures().format_of(resource_of(*resource)), *texture);
    *object = create_texture(device, *resource, *texture, view);
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* object, const cudaResourceDesc* resource) {
  return call([&](Device& device) {
    require(object != nullptr && out(resource).resType == cudaResourceTypeArray);
    *object = device.textures().create_surface(id_of(resource->res.array.array), ObjectSource{*resource});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) {
  return call([&](Device& device) { device.textures().destroy(object, ObjectKind::texture); });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object) {
  return call([&](Device& device) { device.textures().destroy(object, ObjectKind::surface); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t object) {
  return read_back(resource, &ObjectSource::resource, object, ObjectKind::texture);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* texture, cudaTextureObject_t object) {
  return read_back(texture, &ObjectSource::texture, object, ObjectKind::texture);
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc* view, cudaTextureObject_t object) {
  return read_back(view, &ObjectSource::view, object, ObjectKind::texture);
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t object) {
  return read_back(resource, &ObjectSource::resource, object, ObjectKind::surface);
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const cudaChannelFormatDesc* channels, int ordinal) {
  return inquire([&](Device&) {
    require_device(ordinal);
    out(texels) = texture_limits::linear_texels(format_of(out(channels)).element_bytes());
  });
}
