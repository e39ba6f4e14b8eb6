// Arrays and mipmapped arrays.
#include "warpline/cuda/runtime.h"
#include "warpline/cuda/texel_formats.h"
#include "warpline/cuda/textures.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

ArraySpec spec_of(const cudaChannelFormatDesc* channels, cudaExtent extent, unsigned flags) {
  if ((flags & cudaArraySparse) != 0) throw Unsupported("a sparse array");
  if ((flags & cudaArrayDeferredMapping) != 0) throw Unsupported("an array with deferred mapping");
  return {format_of(out(channels)), {extent.width, extent.height, extent.depth}, flags};
}

/// For questions that only planar, sparse or deferred arrays can answer, none of which can be made.
cudaError_t no_array_can_answer() { return fail(cudaErrorInvalidValue); }

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent,
                              unsigned flags) {
  return call([&](Device& device) {
    out(array) = nullptr;
    *array = reinterpret_cast<cudaArray_t>(device.arrays().create(spec_of(channels, extent, flags)));
  });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* channels,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  return call([&](Device& device) {
    out(mipmap) = nullptr;
    *mipmap =
        reinterpret_cast<cudaMipmappedArray_t>(device.arrays().create_mipmap(spec_of(channels, extent, flags), levels));
  });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return call([&](Device& device) {
    if (array != nullptr) device.arrays().destroy(id_of(array));
  });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap) {
  return call([&](Device& device) {
    if (mipmap != nullptr) device.arrays().destroy(id_of(mipmap));
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap, unsigned level) {
  return inquire([&](Device& device) {
    const std::vector<ArrayId>& levels = device.arrays().levels_of(id_of(mipmap));
    require(level < levels.size());
    out(array) = reinterpret_cast<cudaArray_t>(levels[level]);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* channels, cudaExtent* extent, unsigned* flags, cudaArray_t handle) {
  return inquire([&](Device& device) {
    const Array& array = device.arrays().find(id_of(handle));
    give_if_wanted(channels, channels_of(array.format));
    give_if_wanted(extent, cudaExtent{array.size[0], array.size[1], array.size[2]});
    give_if_wanted(flags, array.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* channels, cudaArray_const_t array) {
  return inquire([&](Device& device) { out(channels) = channels_of(device.arrays().find(id_of(array)).format); });
}

cudaError_t cudaArrayGetPlane(cudaArray_t*, cudaArray_t, unsigned) { return no_array_can_answer(); }

cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements*, cudaArray_t, int) {
  return no_array_can_answer();
}

cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements*, cudaMipmappedArray_t, int) {
  return no_array_can_answer();
}

cudaError_t cudaArrayGetSparseProperties(cudaArraySparseProperties*, cudaArray_t) { return no_array_can_answer(); }

cudaError_t cudaMipmappedArrayGetSparseProperties(cudaArraySparseProperties*, cudaMipmappedArray_t) {
  return no_array_can_answer();
}
