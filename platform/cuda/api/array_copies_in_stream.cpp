// 1-D and 2-D copies to, from and between arrays.
#include "warpline/cuda/array_copies.h"
#include "warpline/cuda/handles.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

/// `stream` is given by the Async calls.
cudaError_t issue(std::optional<cudaStream_t> stream, const std::function<std::vector<Copy>(Device&)>& plan) {
  return call([&](Device& device) {
    const StreamId id = stream_of(device, stream.value_or(nullptr));
    for (const Copy& copy : plan(device)) {
      device.transfers().copy(copy, id, stream ? Completion::asynchronous : Completion::synchronous);
    }
  });
}

cudaError_t copy_rows(const CopySide& target, const CopySide& source, Extent extent, cudaMemcpyKind kind,
                      std::optional<cudaStream_t> stream = {}) {
  return issue(stream, [&](Device& device) { return array_copies_of(device, target, source, extent, kind); });
}

cudaError_t copy_bytes(const CopySide& target, const CopySide& source, size_t bytes, cudaMemcpyKind kind,
                       std::optional<cudaStream_t> stream = {}) {
  return issue(stream, [&](Device& device) { return running_copies_of(device, target, source, bytes, kind); });
}

}  // namespace

cudaError_t cudaMemcpy2DToArray(cudaArray_t target, size_t x, size_t y, const void* source, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_array(target, x, y), in_memory(source, pitch), {width, height}, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t target, size_t x, size_t y, const void* source, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(in_array(target, x, y), in_memory(source, pitch), {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DFromArray(void* target, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_memory(target, pitch), in_array(source, x, y), {width, height}, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* target, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(in_memory(target, pitch), in_array(source, x, y), {width, height}, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t target, size_t target_x, size_t target_y, cudaArray_const_t source,
                                     size_t source_x, size_t source_y, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return copy_rows(in_array(target, target_x, target_y), in_array(source, source_x, source_y), {width, height}, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t target, size_t x, size_t y, const void* source, size_t bytes,
                              cudaMemcpyKind kind) {
  return copy_bytes(in_array(target, x, y), in_memory(source), bytes, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t target, size_t x, size_t y, const void* source, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_bytes(in_array(target, x, y), in_memory(source), bytes, kind, stream);
}

cudaError_t cudaMemcpyFromArray(void* target, cudaArray_const_t source, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return copy_bytes(in_memory(target), in_array(source, x, y), bytes, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* target, cudaArray_const_t source, size_t x, size_t y, size_t bytes,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_bytes(in_memory(target), in_array(source, x, y), bytes, kind, stream);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t target, size_t target_x, size_t target_y, cudaArray_const_t source,
                                   size_t source_x, size_t source_y, size_t bytes, cudaMemcpyKind kind) {
  return copy_bytes(in_array(target, target_x, target_y), in_array(source, source_x, source_y), bytes, kind);
}
