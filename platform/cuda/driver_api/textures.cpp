// Arrays, texture objects and surface objects.
#include "warpline/cuda/textures.h"

#include <algorithm>

#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/texel_formats.h"

using namespace warpline::cuda;

namespace {

constexpr std::pair<unsigned, int cudaTextureDesc::*> kSwitches[] = {
    {CU_TRSF_NORMALIZED_COORDINATES, &cudaTextureDesc::normalizedCoords},
    {CU_TRSF_SRGB, &cudaTextureDesc::sRGB},
    {CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION, &cudaTextureDesc::disableTrilinearOptimization},
    {CU_TRSF_SEAMLESS_CUBEMAP, &cudaTextureDesc::seamlessCubemap}};

/// An inquiry, so that a format that Warpline lacks fails the run by name.
cudaChannelFormatDesc channels_for(CUarray_format format, unsigned count) {
  cudaChannelFormatDesc channels{};
  check(inquire([&](Device&) { channels = channels_of(format_of(DriverApiFormat{format, count})); }));
  return channels;
}

cudaResourceDesc for_runtime(const CUDA_RESOURCE_DESC& from) {
  require(from.flags == 0);
  cudaResourceDesc to{};
  to.resType = as<cudaResourceType>(from.resType);
  if (from.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& linear = from.res.linear;
    to.res.linear = {as<void*>(linear.devPtr), channels_for(linear.format, linear.numChannels), linear.sizeInBytes};
  } else if (from.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& rows = from.res.pitch2D;
    to.res.pitch2D = {as<void*>(rows.devPtr), channels_for(rows.format, rows.numChannels), rows.width, rows.height,
                      rows.pitchInBytes};
  } else {
    require(from.res.array.hArray != nullptr);
    to.res.array.array = as<cudaArray_t>(from.res.array.hArray);  // A mipmap's handle is in the same place.
  }
  return to;
}

CUDA_RESOURCE_DESC for_driver(const cudaResourceDesc& from) {
  CUDA_RESOURCE_DESC to{};
  to.resType = as<CUresourcetype>(from.resType);
  if (from.resType == cudaResourceTypeLinear) {
    const auto& linear = from.res.linear;
    const DriverApiFormat name = driver_api_name_of(format_of(linear.desc));
    to.res.linear = {address_of(linear.devPtr), name.format, name.channels, linear.sizeInBytes};
  } else if (from.resType == cudaResourceTypePitch2D) {
    const auto& rows = from.res.pitch2D;
    const DriverApiFormat name = driver_api_name_of(format_of(rows.desc));
    to.res.pitch2D = {address_of(rows.devPtr), name.format, name.channels, rows.width, rows.height, rows.pitchInBytes};
  } else {
    to.res.array.hArray = as<CUarray>(from.res.array.array);
  }
  return to;
}

/// The fields that both APIs name alike.
template <typename To, typename From>
To with_common_fields(const From& from) {
  To to{};
  const auto set = [](auto& field, auto value) { field = as<std::remove_reference_t<decltype(field)>>(value); };
  for (unsigned axis = 0; axis < 3; ++axis) set(to.addressMode[axis], from.addressMode[axis]);
  set(to.filterMode, from.filterMode);
  set(to.mipmapFilterMode, from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  std::ranges::copy(from.borderColor, to.borderColor);
  return to;
}

cudaTextureDesc for_runtime(const CUDA_TEXTURE_DESC& from) {
  auto to = with_common_fields<cudaTextureDesc>(from);
  to.readMode = (from.flags & CU_TRSF_READ_AS_INTEGER) != 0 ? cudaReadModeElementType : cudaReadModeNormalizedFloat;
  unsigned known = CU_TRSF_READ_AS_INTEGER;
  for (const auto& [flag, field] : kSwitches) {
    to.*field = (from.flags & flag) != 0 ? 1 : 0;
    known |= flag;
  }
  require((from.flags & ~known) == 0);
  return to;
}

CUDA_TEXTURE_DESC for_driver(const cudaTextureDesc& from) {
  auto to = with_common_fields<CUDA_TEXTURE_DESC>(from);
  to.flags = from.readMode == cudaReadModeElementType ? CU_TRSF_READ_AS_INTEGER : 0;
  for (const auto& [flag, field] : kSwitches) to.flags |= from.*field != 0 ? flag : 0;
  return to;
}

template <typename Result, typename Part>
CUresult read_back(Result* result, cudaError_t (*getter)(Part*, unsigned long long), unsigned long long object) {
  return in_context([&] {
    Part part{};
    check(getter(&part, object));
    out(result) = for_driver(part);
    return cudaSuccess;
  });
}

CUDA_ARRAY3D_DESCRIPTOR describe(CUarray array) {
  cudaChannelFormatDesc channels{};
  cudaExtent extent{};
  unsigned flags = 0;
  check(cudaArrayGetInfo(&channels, &extent, &flags, as<cudaArray_t>(array)));
  const DriverApiFormat name = driver_api_name_of(format_of(channels));
  return {extent.width, extent.height, extent.depth, name.format, name.channels, flags};
}

cudaError_t create_array(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR& wanted) {
  const cudaChannelFormatDesc channels = channels_for(wanted.Format, wanted.NumChannels);
  return cudaMalloc3DArray(as<cudaArray_t*>(array), &channels, {wanted.Width, wanted.Height, wanted.Depth},
                           wanted.Flags);
}

/// Unlike the runtime, the driver API refuses a null handle.
template <typename Handle, typename DriverHandle>
CUresult destroy(cudaError_t (*free)(Handle), DriverHandle handle) {
  return in_context([&] { return handle == nullptr ? cudaErrorInvalidResourceHandle : converting(free, handle); });
}

}  // namespace

CUresult cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* descriptor) {
  return in_context([&] {
    const CUDA_ARRAY_DESCRIPTOR& wanted = out(descriptor);
    return create_array(array, {wanted.Width, wanted.Height, 0, wanted.Format, wanted.NumChannels, 0});
  });
}

CUresult cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* descriptor) {
  return in_context([&] { return create_array(array, out(descriptor)); });
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* descriptor, unsigned levels) {
  return in_context([&] {
    const CUDA_ARRAY3D_DESCRIPTOR& wanted = out(descriptor);
    const cudaChannelFormatDesc channels = channels_for(wanted.Format, wanted.NumChannels);
    return cudaMallocMipmappedArray(as<cudaMipmappedArray_t*>(mipmap), &channels,
                                    {wanted.Width, wanted.Height, wanted.Depth}, levels, wanted.Flags);
  });
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* descriptor, CUarray array) {
  return in_context([&] {
    const CUDA_ARRAY3D_DESCRIPTOR all = describe(array);
    return give(descriptor, CUDA_ARRAY_DESCRIPTOR{all.Width, all.Height, all.Format, all.NumChannels});
  });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* descriptor, CUarray array) {
  return in_context([&] { return give(descriptor, describe(array)); });
}

CUresult cuArrayDestroy(CUarray array) { return destroy(cudaFreeArray, array); }
CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) { return destroy(cudaFreeMipmappedArray, mipmap); }

CUresult cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level) {
  return through(cudaGetMipmappedArrayLevel, array, mipmap, level);
}

CUresult cuArrayGetPlane(CUarray* plane, CUarray array, unsigned index) {
  return through(cudaArrayGetPlane, plane, array, index);
}

CUresult cuArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* needs, CUarray array, CUdevice device) {
  return through(cudaArrayGetMemoryRequirements, needs, array, device);
}

CUresult cuMipmappedArrayGetMemoryRequirements(CUDA_ARRAY_MEMORY_REQUIREMENTS* needs, CUmipmappedArray mipmap,
                                               CUdevice device) {
  return through(cudaMipmappedArrayGetMemoryRequirements, needs, mipmap, device);
}

CUresult cuArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* properties, CUarray array) {
  return through(cudaArrayGetSparseProperties, properties, array);
}

CUresult cuMipmappedArrayGetSparseProperties(CUDA_ARRAY_SPARSE_PROPERTIES* properties, CUmipmappedArray mipmap) {
  return through(cudaMipmappedArrayGetSparseProperties, properties, mipmap);
}

CUresult cuTexObjectCreate(CUtexObject* object, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* texture,
                           const CUDA_RESOURCE_VIEW_DESC* view) {
  return in_context([&] {
    const cudaResourceDesc source = for_runtime(out(resource));
    return call([&](Device& device) {
      require(object != nullptr);
      *object = create_texture(device, source, for_runtime(out(texture)), as<const cudaResourceViewDesc*>(view));
    });
  });
}

CUresult cuSurfObjectCreate(CUsurfObject* object, const CUDA_RESOURCE_DESC* resource) {
  return in_context([&] {
    const cudaResourceDesc source = for_runtime(out(resource));
    return cudaCreateSurfaceObject(object, &source);
  });
}

CUresult cuTexObjectDestroy(CUtexObject object) { return through(cudaDestroyTextureObject, object); }
CUresult cuSurfObjectDestroy(CUsurfObject object) { return through(cudaDestroySurfaceObject, object); }

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject object) {
  return read_back(resource, cudaGetTextureObjectResourceDesc, object);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* texture, CUtexObject object) {
  return read_back(texture, cudaGetTextureObjectTextureDesc, object);
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC* view, CUtexObject object) {
  return through(cudaGetTextureObjectResourceViewDesc, view, object);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject object) {
  return read_back(resource, cudaGetSurfaceObjectResourceDesc, object);
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format format, unsigned count, CUdevice device) {
  return after_init([&] {
    const cudaChannelFormatDesc channels = channels_for(format, count);
    return cudaDeviceGetTexture1DLinearMaxWidth(texels, &channels, device);
  });
}
