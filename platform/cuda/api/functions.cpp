// Kernels' attributes and occupancy.
#include "warpline/cuda/hints.h"
#include "warpline/cuda/program_code.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using warpline::driver::Function;

namespace {

cudaError_t with_function(const void* kernel, const std::function<void(Function&)>& body) {
  return call([&](Device& device) { body(program_code().function(device, kernel)); });
}

}  // namespace

cudaError_t cudaGetKernel(cudaKernel_t* handle, const void* kernel) {
  return with_function(kernel, [&](Function&) { out(handle) = static_cast<cudaKernel_t>(const_cast<void*>(kernel)); });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return call([&](Device& device) {
    Function& function = program_code().function(device, kernel);
    out(attributes) = {};
    attributes->sharedSizeBytes = function.static_shared_bytes();
    attributes->localSizeBytes = function.local_bytes();
    attributes->maxThreadsPerBlock = static_cast<int>(function.max_block_threads());
    attributes->numRegs = static_cast<int>(function.registers());
    // Libraries such as CUB choose on the host what the device code was compiled to expect, by this version.
    attributes->ptxVersion = static_cast<int>(program_code().ptx_architecture(kernel));
    attributes->binaryVersion = static_cast<int>(device.properties().compute_capability);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(function.max_dynamic_shared_bytes());
    const auto& hints = function.hints();
    attributes->preferredShmemCarveout =
        hint<int>(hints, cudaFuncAttributePreferredSharedMemoryCarveout, cudaSharedmemCarveoutDefault);
    attributes->requiredClusterWidth = hint<int>(hints, cudaFuncAttributeRequiredClusterWidth);
    attributes->requiredClusterHeight = hint<int>(hints, cudaFuncAttributeRequiredClusterHeight);
    attributes->requiredClusterDepth = hint<int>(hints, cudaFuncAttributeRequiredClusterDepth);
    attributes->clusterSchedulingPolicyPreference =
        hint<int>(hints, cudaFuncAttributeClusterSchedulingPolicyPreference);
    attributes->nonPortableClusterSizeAllowed = hint<int>(hints, cudaFuncAttributeNonPortableClusterSizeAllowed);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return with_function(kernel, [&](Function& function) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      require(value >= 0);
      return function.allow_dynamic_shared(static_cast<std::uint64_t>(value));
    }
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
      require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
    } else {
      // These are about clusters, and only a launch that needs one is refused.
      require(attribute > cudaFuncAttributeClusterDimMustBeSet && attribute < cudaFuncAttributeMax && value >= 0);
    }
    keep_hint(function.hints(), attribute, value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return with_function(kernel, [&](Function&) { require(preference <= cudaFuncCachePreferEqual); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig banks) {
  return with_function(kernel, [&](Function&) { require(banks <= cudaSharedMemBankSizeEightByte); });
}

cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return with_function(kernel, [&](Function& function) {
    require(index < function.parameters().size());
    out(offset) = function.parameters()[index].offset;
    give_if_wanted(bytes, function.parameters()[index].bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes) {
  return with_function(kernel, [&](Function& function) {
    require(threads > 0);
    out(blocks) = static_cast<int>(function.blocks_per_sm(static_cast<std::uint32_t>(threads), shared_bytes));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel, int threads,
                                                                   size_t shared_bytes, unsigned flags) {
  if (flags > cudaOccupancyDisableCachingOverride) return fail(cudaErrorInvalidValue);
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks, int threads) {
  return with_function(kernel, [&](Function& function) {
    require(blocks > 0 && threads > 0);
    const auto available = function.dynamic_shared_bytes_for(blocks, threads);
    require(available.has_value());
    out(bytes) = *available;
  });
}
