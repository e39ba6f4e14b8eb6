// Allocation, pools, and advice on managed memory.
#include "warpline/cuda/driver_api/contexts.h"
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

namespace {

/// The memory goes when the current context does.
template <typename Pointer>
CUresult allocate(Pointer* result, cudaError_t (*release)(void*), const std::function<cudaError_t(void**)>& get) {
  return in_context([&] {
    check(get(as<void**>(result)));
    void* pointer = as<void*>(*result);
    if (pointer != nullptr) own(pointer, [=] { release(pointer); });
    return cudaSuccess;
  });
}

CUresult release(cudaError_t (*runtime_call)(void*), void* pointer) {
  return after_init([&] {
    check(runtime_call(pointer));
    disown(pointer);
    return cudaSuccess;
  });
}

}  // namespace

CUresult cuMemGetInfo(size_t* free, size_t* total) { return through(cudaMemGetInfo, free, total); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return allocate(address, cudaFree,
                  [&](void** pointer) { return bytes == 0 ? cudaErrorInvalidValue : cudaMalloc(pointer, bytes); });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned element_bytes) {
  return allocate(address, cudaFree, [&](void** pointer) {
    require(width != 0 && height != 0 && (element_bytes == 4 || element_bytes == 8 || element_bytes == 16));
    return cudaMallocPitch(pointer, pitch, width, height);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return allocate(address, cudaFree, [&](void** pointer) {
    return bytes == 0 ? cudaErrorInvalidValue : cudaMallocManaged(pointer, bytes, flags);
  });
}

CUresult cuMemHostAlloc(void** result, size_t bytes, unsigned flags) {
  return allocate(result, cudaFreeHost, [&](void** pointer) { return cudaHostAlloc(pointer, bytes, flags); });
}

CUresult cuMemAllocHost(void** result, size_t bytes) { return cuMemHostAlloc(result, bytes, 0); }

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return allocate(&pointer, cudaHostUnregister, [&](void**) { return cudaHostRegister(pointer, bytes, flags); });
}

CUresult cuMemFree(CUdeviceptr address) { return release(cudaFree, pointer_to(address)); }
CUresult cuMemFreeHost(void* pointer) { return release(cudaFreeHost, pointer); }
CUresult cuMemHostUnregister(void* pointer) { return release(cudaHostUnregister, pointer); }
CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) { return through(cudaHostGetFlags, flags, pointer); }

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return through(cudaHostGetDevicePointer, address, pointer, flags);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUmemLocation location) {
  return through(cudaMemAdvise, address, bytes, advice, location);
}

CUresult cuMemRangeGetAttribute(void* value, size_t value_bytes, CUmem_range_attribute attribute, CUdeviceptr address,
                                size_t bytes) {
  return through(cudaMemRangeGetAttribute, value, value_bytes, attribute, address, bytes);
}

CUresult cuMemRangeGetAttributes(void** values, size_t* sizes, CUmem_range_attribute* attributes, size_t count,
                                 CUdeviceptr address, size_t bytes) {
  return through(cudaMemRangeGetAttributes, values, sizes, attributes, count, address, bytes);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return without_context(cudaDeviceGetDefaultMemPool, pool, device);
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return without_context(cudaDeviceGetMemPool, pool, device);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return without_context(cudaDeviceSetMemPool, device, pool);
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return without_context(cudaMemGetDefaultMemPool, pool, location, type);
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return without_context(cudaMemGetMemPool, pool, location, type);
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return without_context(cudaMemSetMemPool, location, type, pool);
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return without_context(cudaMemPoolCreate, pool, properties);
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) { return without_context(cudaMemPoolDestroy, pool); }
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) { return without_context(cudaMemPoolTrimTo, pool, bytes); }

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return without_context(cudaMemPoolGetAttribute, pool, attribute, value);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value) {
  return without_context(cudaMemPoolSetAttribute, pool, attribute, value);
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return without_context(cudaMemPoolGetAccess, flags, pool, location);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count) {
  return without_context(cudaMemPoolSetAccess, pool, access, count);
}
