#include "warpline/cuda/driver_api/conversions.h"

#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/texel_formats.h"

namespace warpline::cuda {
namespace {

using driver::TexelFormat;

/// The driver counts bytes and rows. The runtime counts an array's texels, and on the other side its elements.
TexelFormat unit_of(cudaArray_t array, cudaArray_t other) {
  if (array == nullptr && other == nullptr) return {};
  cudaChannelFormatDesc channels{};
  check(cudaGetChannelDesc(&channels, array != nullptr ? array : other));
  return format_of(channels);
}

cudaPos in_texels(cudaPos bytes, TexelFormat unit) {
  require(bytes.x % unit.element_bytes() == 0);
  return {bytes.x / unit.element_bytes() * unit.block_size(), bytes.y * unit.block_size(), bytes.z};
}

cudaPos in_bytes(cudaPos corner, cudaArray_t array, TexelFormat unit) {
  const unsigned block = array != nullptr ? unit.block_size() : 1;
  return {corner.x / block * unit.element_bytes(), corner.y / block, corner.z};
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

  [[nodiscard]] cudaArray_t array_if_any() const {
    require(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED);
    return type == CU_MEMORYTYPE_ARRAY ? as<cudaArray_t>(array) : nullptr;
  }

  void convert(const CUDA_MEMCPY3D& copy, TexelFormat unit, cudaPos& to_corner, cudaPitchedPtr& to_rows) const {
    if (type == CU_MEMORYTYPE_ARRAY) {
      to_corner = in_texels(corner, unit);
      return;
    }
    const CUdeviceptr first = type == CU_MEMORYTYPE_HOST ? address_of(host) : device;
    to_rows = {pointer_to(first + corner.x % unit.element_bytes()), pitch != 0 ? pitch : corner.x + copy.WidthInBytes,
               copy.WidthInBytes, height != 0 ? height : corner.y + copy.Height};
    to_corner = {corner.x / unit.element_bytes(), corner.y, corner.z};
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
  const End source{
      {c.srcXInBytes, c.srcY, c.srcZ}, c.srcMemoryType, c.srcHost, c.srcDevice, c.srcArray, c.srcPitch, c.srcHeight};
  const End target{
      {c.dstXInBytes, c.dstY, c.dstZ}, c.dstMemoryType, c.dstHost, c.dstDevice, c.dstArray, c.dstPitch, c.dstHeight};
  cudaMemcpy3DParms box{};
  box.srcArray = source.array_if_any();
  box.dstArray = target.array_if_any();
  const TexelFormat unit = unit_of(box.srcArray, box.dstArray);
  source.convert(c, unit, box.srcPos, box.srcPtr);
  target.convert(c, unit, box.dstPos, box.dstPtr);
  const cudaPos end = in_texels({c.WidthInBytes, c.Height, c.Depth}, unit);
  box.extent = {end.x, end.y, end.z};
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
  const TexelFormat unit = unit_of(c.srcArray, c.dstArray);
  const cudaPos from = in_bytes(c.srcPos, c.srcArray, unit);
  const cudaPos to = in_bytes(c.dstPos, c.dstArray, unit);
  // clang-format off
  return {from.x, from.y, from.z, 0,
          type_of(c.srcArray, c.kind, cudaMemcpyHostToDevice), c.srcPtr.ptr, address_of(c.srcPtr.ptr),
          as<CUarray>(c.srcArray), nullptr, c.srcPtr.pitch, c.srcPtr.ysize,
          to.x, to.y, to.z, 0,
          type_of(c.dstArray, c.kind, cudaMemcpyDeviceToHost), c.dstPtr.ptr, address_of(c.dstPtr.ptr),
          as<CUarray>(c.dstArray), nullptr, c.dstPtr.pitch, c.dstPtr.ysize,
          unit.elements_for(c.extent.width) * unit.element_bytes(), unit.elements_for(c.extent.height),
          c.extent.depth};
  // clang-format on
}

}  // namespace warpline::cuda
