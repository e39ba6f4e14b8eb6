// Copies and fills.
#include "warpline/cuda/handles.h"
#include "warpline/cuda/program_code.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

/// Where a transfer runs, and whether its call is one of the Async ones.
struct Order {
  cudaStream_t stream = nullptr;
  Completion completion = Completion::synchronous;
};

Order async(cudaStream_t stream) { return {stream, Completion::asynchronous}; }
Rows rows(const void* first, size_t pitch) { return {address_of(first), pitch}; }

/// Addresses decide the direction. `kind` can only be wrong: by claiming that the GPU reaches pageable memory.
void copy(Device& device, Rows target, Rows source, Extent extent, cudaMemcpyKind kind, Order order) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  require(extent.width <= target.pitch && extent.width <= source.pitch, cudaErrorInvalidPitchValue);
  const StreamId stream = stream_of(device, order.stream);
  if (extent.width == 0 || extent.height == 0) return;
  const bool both = kind == cudaMemcpyDeviceToDevice;
  if (both || kind == cudaMemcpyHostToDevice) require(device.memory().find(target.first) != nullptr);
  if (both || kind == cudaMemcpyDeviceToHost) require(device.memory().find(source.first) != nullptr);
  device.transfers().copy(target, source, extent, stream, order.completion);
}

cudaError_t copy_2d(Rows target, Rows source, Extent extent, cudaMemcpyKind kind, Order order) {
  return call([&](Device& device) { copy(device, target, source, extent, kind, order); });
}

Rows slice_of(const cudaPitchedPtr& pitched, cudaPos corner, size_t z) {
  return {address_of(pitched.ptr) + ((corner.z + z) * pitched.ysize + corner.y) * pitched.pitch + corner.x,
          pitched.pitch};
}

cudaError_t copy_3d(const cudaMemcpy3DParms* parameters, Order order) {
  return call([&](Device& device) {
    const cudaMemcpy3DParms& box = out(parameters);
    if (box.srcArray != nullptr || box.dstArray != nullptr) throw Unsupported("CUDA arrays");
    for (size_t z = 0; z < box.extent.depth; ++z) {
      copy(device, slice_of(box.dstPtr, box.dstPos, z), slice_of(box.srcPtr, box.srcPos, z),
           {box.extent.width, box.extent.height}, box.kind, order);
    }
  });
}

Rows within_symbol(Device& device, const void* symbol, size_t offset, size_t bytes) {
  const Variable variable = program_code().variable(device, symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return {variable.address + offset, bytes};
}

cudaError_t copy_to_symbol(const void* symbol, const void* source, size_t bytes, size_t offset, cudaMemcpyKind kind,
                           Order order) {
  return call([&](Device& device) {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyDeviceToHost, cudaErrorInvalidMemcpyDirection);
    copy(device, within_symbol(device, symbol, offset, bytes), rows(source, bytes), {bytes}, kind, order);
  });
}

cudaError_t copy_from_symbol(void* target, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                             Order order) {
  return call([&](Device& device) {
    require(kind != cudaMemcpyHostToHost && kind != cudaMemcpyHostToDevice, cudaErrorInvalidMemcpyDirection);
    copy(device, rows(target, bytes), within_symbol(device, symbol, offset, bytes), {bytes}, kind, order);
  });
}

cudaError_t fill(cudaPitchedPtr target, int value, cudaExtent extent, Order order) {
  return call([&](Device& device) {
    require(extent.width <= target.pitch || extent.height <= 1);
    for (size_t z = 0; z < extent.depth; ++z) {
      device.transfers().fill(slice_of(target, {}, z), static_cast<std::uint8_t>(value), {extent.width, extent.height},
                              stream_of(device, order.stream), order.completion);
    }
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpy2D(target, bytes, source, bytes, bytes, 1, kind);
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, bytes, source, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return copy_2d(rows(target, target_pitch), rows(source, source_pitch), {width, height}, kind, {});
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_2d(rows(target, target_pitch), rows(source, source_pitch), {width, height}, kind, async(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) { return copy_3d(parameters, {}); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t stream) {
  return copy_3d(parameters, async(stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, source, bytes, offset, kind, {});
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, source, bytes, offset, kind, async(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return copy_from_symbol(target, symbol, bytes, offset, kind, {});
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(target, symbol, bytes, offset, kind, async(stream));
}

cudaError_t cudaMemset(void* target, int value, size_t bytes) { return cudaMemset2D(target, bytes, value, bytes, 1); }

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(target, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D({target, pitch, width, height}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return cudaMemset3DAsync({target, pitch, width, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent) {
  return fill(target, value, extent, {});
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(target, value, extent, async(stream));
}
