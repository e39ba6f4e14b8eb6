#include "warpline/cuda/driver_api/conversions.h"

#include "warpline/cuda/driver_api/driver_call.h"

namespace warpline::cuda {
namespace {

/// The runtime measures an array in elements, and the driver in bytes.
size_t element_bytes(cudaArray_t array) {
  if (array == nullptr) return 1;
  cudaChannelFormatDesc format{};
  check(cudaArrayGetInfo(&format, nullptr, nullptr, array));
  return (format.x + format.y + format.z + format.w) / 8;
}

size_t in_elements(size_t bytes, cudaArray_t array) {
  require(bytes % element_bytes(array) == 0);
  return bytes / element_bytes(array);
}

/// One end of a copy, as the driver API gives it.
struct End {
  cudaPos corner;
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  CUarray array;
  size_t pitch;
  size_t height;

  void convert(const CUDA_MEMCPY3D& copy, cudaArray_t& to_array, cudaPos& to_corner, cudaPitchedPtr& to_rows) const {
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
    if (type == CU_MEMORYTYPE_ARRAY) {
      to_array = as<cudaArray_t>(array);
    } else {
      to_rows = {type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointer_to(device),
                 pitch != 0 ? pitch : corner.x + copy.WidthInBytes, copy.WidthInBytes,
                 height != 0 ? height : corner.y + copy.Height};
    }
    to_corner = {in_elements(corner.x, to_array), corner.y, corner.z};
  }
};

cudaMemcpyKind kind_of(CUmemorytype target, CUmemorytype source) {
  if (target == CU_MEMORYTYPE_UNIFIED || source == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
  if (source == CU_MEMORYTYPE_HOST) return target == source ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return target == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

CUmemorytype type_of(cudaArray_t array, cudaMemcpyKind kind, cudaMemcpyKind kind_if_alone_on_host) {
  if (array != nullptr) return CU_MEMORYTYPE_ARRAY;
  if (kind == cudaMemcpyDefault) return CU_MEMORYTYPE_UNIFIED;
  return kind == cudaMemcpyHostToHost || kind == kind_if_alone_on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
}

}  // namespace

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D* copy) {
  const CUDA_MEMCPY3D& c = out(copy);
  cudaMemcpy3DParms box{};
  End{{c.srcXInBytes, c.srcY, c.srcZ}, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcPitch, c.srcHeight}
      .convert(c, box.srcArray, box.srcPos, box.srcPtr);
  End{{c.dstXInBytes, c.dstY, c.dstZ}, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstPitch, c.dstHeight}
      .convert(c, box.dstArray, box.dstPos, box.dstPtr);
  box.extent = {in_elements(c.WidthInBytes, box.srcArray != nullptr ? box.srcArray : box.dstArray), c.Height, c.Depth};
  box.kind = kind_of(c.dstMemoryType, c.srcMemoryType);
  return box;
}

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY2D* copy) {
  const CUDA_MEMCPY2D& c = out(copy);
  // clang-format off
  const CUDA_MEMCPY3D box{
      c.srcXInBytes, c.srcY, 0, 0, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, nullptr, c.srcPitch, 0,
      c.dstXInBytes, c.dstY, 0, 0, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, nullptr, c.dstPitch, 0,
      c.WidthInBytes, c.Height, 1};
  // clang-format on
  return runtime_copy(&box);
}

CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy) {
  const cudaMemcpy3DParms& c = copy;
  // clang-format off
  return {c.srcPos.x * element_bytes(c.srcArray), c.srcPos.y, c.srcPos.z, 0,
          type_of(c.srcArray, c.kind, cudaMemcpyHostToDevice), c.srcPtr.ptr, address_of(c.srcPtr.ptr),
          as<CUarray>(c.srcArray), nullptr, c.srcPtr.pitch, c.srcPtr.ysize,
          c.dstPos.x * element_bytes(c.dstArray), c.dstPos.y, c.dstPos.z, 0,
          type_of(c.dstArray, c.kind, cudaMemcpyDeviceToHost), c.dstPtr.ptr, address_of(c.dstPtr.ptr),
          as<CUarray>(c.dstArray), nullptr, c.dstPtr.pitch, c.dstPtr.ysize,
          c.extent.width * element_bytes(c.srcArray != nullptr ? c.srcArray : c.dstArray), c.extent.height,
          c.extent.depth};
  // clang-format on
}

}  // namespace warpline::cuda
