#include "warpline/cuda/array_copies.h"

#include <algorithm>

#include "warpline/cuda/copies.h"
#include "warpline/cuda/errors.h"
#include "warpline/cuda/textures.h"

namespace warpline::cuda {
namespace {

using namespace driver;

std::uint64_t product(std::uint64_t one, std::uint64_t other) {
  std::uint64_t result = 0;
  require(!__builtin_mul_overflow(one, other, &result));
  return result;
}

void check_direction(const CopySide& target, const CopySide& source, cudaMemcpyKind kind) {
  const bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
  const bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
  require(!(target.is_array && to_host) && !(source.is_array && from_host), cudaErrorInvalidMemcpyDirection);
}

/// A place in bytes that run from row to row.
struct Cursor {
  Rows rows;
  std::uint64_t row_bytes;
  std::uint64_t position;

  [[nodiscard]] std::uint64_t rest_of_row() const { return row_bytes - position % row_bytes; }
  [[nodiscard]] Rows here() const {
    return {rows.first + position / row_bytes * rows.pitch + position % row_bytes, rows.pitch, 0, rows.in_array};
  }
};

/// Memory is given rows that end where those of the array on the `other` side do.
Cursor cursor_of(Device& device, const CopySide& side, const CopySide& other, size_t bytes) {
  const CopySide& shaping = side.is_array ? side : other;
  const Array& array = device.arrays().find(id_of(shaping.array));
  const Extent whole = array.extent();
  require(shaping.x < whole.width && shaping.y < whole.height);
  if (!side.is_array) return {{side.memory.first - other.x, whole.width}, whole.width, other.x};
  const std::uint64_t position = side.y * whole.width + side.x;
  require(bytes <= whole.width * whole.height - position);
  return {array.rows({0, 0, 0}, whole), whole.width, position};
}

}  // namespace

TexelFormat unit_of(Device& device, const cudaMemcpy3DParms& box) {
  cudaArray_const_t array = box.srcArray != nullptr ? box.srcArray : box.dstArray;
  return array == nullptr ? TexelFormat{} : device.arrays().find(id_of(array)).format;
}

Copy array_copy_of(Device& device, const cudaMemcpy3DParms& box) {
  const TexelFormat format = unit_of(device, box);
  require(box.kind != cudaMemcpyHostToDevice || box.srcArray == nullptr);
  require(box.kind != cudaMemcpyDeviceToHost || box.dstArray == nullptr);
  const Extent extent{product(format.elements_for(box.extent.width), format.element_bytes()),
                      format.elements_for(box.extent.height), box.extent.depth};
  const auto side = [&](cudaArray_t handle, const cudaPitchedPtr& memory, cudaPos corner) {
    require((handle == nullptr) != (memory.ptr == nullptr));
    if (handle != nullptr) {
      const Array& array = device.arrays().find(id_of(handle));
      require(array.format.element_bytes() == format.element_bytes());
      const unsigned block = array.format.block_size();
      return array.rows({product(corner.x / block, format.element_bytes()), corner.y / block, corner.z}, extent);
    }
    // CUDA counts the memory's x in the array's elements too.
    corner.x = product(corner.x, format.element_bytes());
    const bool is_one_row = extent.height == 1 && extent.depth == 1 && memory.pitch == 0;
    require(extent.empty() || is_one_row || (corner.x <= memory.pitch && extent.width <= memory.pitch - corner.x));
    return rows_of(memory, corner, extent);
  };
  return copy_of(device, side(box.dstArray, box.dstPtr, box.dstPos), side(box.srcArray, box.srcPtr, box.srcPos), extent,
                 box.kind);
}

std::vector<Copy> array_copies_of(Device& device, const CopySide& target, const CopySide& source, Extent extent,
                                  cudaMemcpyKind kind) {
  if (extent.empty()) return {};
  check_direction(target, source, kind);
  const auto rows = [&](const CopySide& side) {
    if (side.is_array) return device.arrays().find(id_of(side.array)).rows({side.x, side.y, 0}, extent);
    if (extent.height > 1) require(extent.width <= side.memory.pitch, cudaErrorInvalidPitchValue);
    require(extent.width <= side.memory.pitch || side.memory.pitch == 0);
    return side.memory;
  };
  return {copy_of(device, rows(target), rows(source), extent, kind)};
}

std::vector<Copy> running_copies_of(Device& device, const CopySide& target, const CopySide& source, size_t bytes,
                                    cudaMemcpyKind kind) {
  if (bytes == 0) return {};
  check_direction(target, source, kind);
  Cursor to = cursor_of(device, target, source, bytes);
  Cursor from = cursor_of(device, source, target, bytes);
  std::vector<Copy> copies;
  while (bytes != 0) {
    const std::uint64_t width = std::min({to.rest_of_row(), from.rest_of_row(), bytes});
    const Extent extent{width, width == to.row_bytes && width == from.row_bytes ? bytes / width : 1};
    copies.push_back(copy_of(device, to.here(), from.here(), extent, kind));
    for (Cursor* const cursor : {&to, &from}) cursor->position += width * extent.height;
    bytes -= width * extent.height;
  }
  return copies;
}

}  // namespace warpline::cuda
