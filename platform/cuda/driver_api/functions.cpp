// Kernels' attributes and occupancy. A CUfunction and a CUkernel are the same handle.
#include <algorithm>

#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/program_code.h"

using namespace warpline::cuda;

namespace {

cudaError_t get_attribute(int* value, CUfunction_attribute attribute, const void* kernel) {
  cudaFuncAttributes all{};
  check(cudaFuncGetAttributes(&all, kernel));
  const std::pair<CUfunction_attribute, std::int64_t> attributes[] = {
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, all.maxThreadsPerBlock},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, all.sharedSizeBytes},
      {CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, all.constSizeBytes},
      {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, all.localSizeBytes},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs},
      {CU_FUNC_ATTRIBUTE_PTX_VERSION, all.ptxVersion},
      {CU_FUNC_ATTRIBUTE_BINARY_VERSION, all.binaryVersion},
      {CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, all.cacheModeCA},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, all.maxDynamicSharedSizeBytes},
      {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, all.preferredShmemCarveout}};
  for (const auto& [known, answer] : attributes) {
    if (known == attribute) return give(value, answer);
  }
  require(static_cast<unsigned>(attribute) < CU_FUNC_ATTRIBUTE_MAX);
  return give(value, 0);  // The rest describe clusters.
}

CUresult on_device(CUdevice device, const DriverBody& body) {
  return after_init([&] {
    require_device(device);
    return body();
  });
}

cudaError_t load(const void* kernel) {
  return call([&](Device& device) { std::ignore = program_code().function(device, kernel); });
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, 0));
  return value;
}

}  // namespace

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return through(get_attribute, value, attribute, function);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return through(cudaFuncSetAttribute, function, attribute, value);
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache cache) {
  return through(cudaFuncSetCacheConfig, function, cache);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks) {
  return through(cudaFuncSetSharedMemConfig, function, banks);
}

CUresult cuFuncGetName(const char** name, CUfunction function) { return through(cudaFuncGetName, name, function); }

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return through(cudaFuncGetParamInfo, function, index, offset, bytes);
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return in_context([&] { return give(module, &program_code().binary_holding(function)); });
}

CUresult cuFuncLoad(CUfunction function) { return through(load, function); }

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return in_context([&] {
    check(load(function));
    return give(state, CU_FUNCTION_LOADING_STATE_LOADED);
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return through(cudaGetFuncBySymbol, function, kernel);
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return after_init([&] { return give(library, &program_code().binary_holding(kernel)); });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
  return on_device(device, [&] { return get_attribute(value, attribute, kernel); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
  return without_context(cudaKernelSetAttributeForDevice, kernel, attribute, value, device);
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache cache, CUdevice device) {
  return on_device(device, [&] { return converting(cudaFuncSetCacheConfig, kernel, cache); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) { return without_context(cudaFuncGetName, name, kernel); }

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return without_context(cudaFuncGetParamInfo, kernel, index, offset, bytes);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t shared_bytes, unsigned flags) {
  return through(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, blocks, function, threads, shared_bytes,
                 flags);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_bytes, 0);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction function, int blocks, int threads) {
  return through(cudaOccupancyAvailableDynamicSMemPerBlock, bytes, function, blocks, threads);
}

/// Of the block sizes that put the most threads on an SM, the largest.
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid_blocks, int* block_threads, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit,
                                                   unsigned flags) {
  return in_context([&] {
    require(grid_blocks != nullptr && block_threads != nullptr && limit >= 0);
    int largest = 0;
    check(get_attribute(&largest, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    if (limit != 0) largest = std::min(largest, limit);
    const int warp = device_attribute(cudaDevAttrWarpSize);
    const int most = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    int best_blocks = 0;
    *block_threads = 0;
    for (int threads = largest; threads > 0 && best_blocks * *block_threads < most;
         threads = (threads - 1) / warp * warp) {
      int blocks = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
          &blocks, function, threads, shared_bytes_for != nullptr ? shared_bytes_for(threads) : shared_bytes, flags));
      if (blocks * threads <= best_blocks * *block_threads) continue;
      best_blocks = blocks;
      *block_threads = threads;
    }
    return give(grid_blocks, best_blocks * device_attribute(cudaDevAttrMultiProcessorCount));
  });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid_blocks, int* block_threads, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit) {
  return cuOccupancyMaxPotentialBlockSizeWithFlags(grid_blocks, block_threads, function, shared_bytes_for, shared_bytes,
                                                   limit, 0);
}
