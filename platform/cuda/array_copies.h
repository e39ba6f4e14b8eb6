// Copies that an array takes part in, as ordinary pitched ones.
#pragma once

#include <cuda_runtime_api.h>

#include <vector>

#include "warpline/driver/device.h"
#include "warpline/driver/texel_format.h"

namespace warpline::cuda {

/// One side of a 1-D or 2-D copy: a byte of an array's first slice, or memory.
struct CopySide {
  bool is_array = false;
  cudaArray_const_t array = nullptr;
  size_t x = 0;
  size_t y = 0;
  driver::Rows memory = {};
};

inline CopySide in_array(cudaArray_const_t array, size_t x, size_t y) { return {true, array, x, y}; }
inline CopySide in_memory(const void* first, size_t pitch = 0) {
  return {.memory = {driver::address_of(first), pitch}};
}

/// What a 3-D copy counts in: its array's format, or else single bytes.
driver::TexelFormat unit_of(driver::Device& device, const cudaMemcpy3DParms& box);
/// For parameters that name at least one array.
driver::Copy array_copy_of(driver::Device& device, const cudaMemcpy3DParms& box);
/// Nothing, if `extent` is empty.
std::vector<driver::Copy> array_copies_of(driver::Device& device, const CopySide& target, const CopySide& source,
                                          driver::Extent extent, cudaMemcpyKind kind);
/// For `bytes` that run on from the end of one row of an array to the start of the next.
std::vector<driver::Copy> running_copies_of(driver::Device& device, const CopySide& target, const CopySide& source,
                                            size_t bytes, cudaMemcpyKind kind);

}  // namespace warpline::cuda
