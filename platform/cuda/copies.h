// CUDA's descriptions of copies and fills as the driver's operations, for streams and graphs alike.
#pragma once

#include <cuda_runtime_api.h>

#include <span>
#include <vector>

#include "warpline/driver/device.h"

namespace warpline::cuda {

/// Addresses decide the direction. `kind` can only be wrong: by claiming that the GPU reaches pageable memory.
driver::Copy copy_of(driver::Device& device, driver::Rows target, driver::Rows source, driver::Extent extent,
                     cudaMemcpyKind kind);
driver::Copy copy_of(driver::Device& device, void* target, const void* source, size_t bytes, cudaMemcpyKind kind);
driver::Copy copy_of(driver::Device& device, const cudaMemcpy3DParms& box);
driver::Copy copy_of(driver::Device& device, const cudaMemcpy3DBatchOp& copy);
driver::Copy copy_to_symbol(driver::Device& device, const void* symbol, const void* source, size_t bytes, size_t offset,
                            cudaMemcpyKind kind);
driver::Copy copy_from_symbol(driver::Device& device, void* target, const void* symbol, size_t bytes, size_t offset,
                              cudaMemcpyKind kind);
driver::Fill fill_of(driver::Device& device, const cudaMemsetParams& fill);

/// The slices of `pitched` from `corner` on. Throws if `extent` does not fit in their rows.
driver::Rows rows_of(const cudaPitchedPtr& pitched, cudaPos corner, driver::Extent extent);
/// For each of a batch's `count` items, which run it is in, given where the runs start.
std::vector<size_t> runs_of(std::span<const size_t> starts, size_t count);

cudaMemcpy3DParms parameters_of(const driver::Copy& copy);
cudaMemsetParams parameters_of(const driver::Fill& fill);

}  // namespace warpline::cuda
