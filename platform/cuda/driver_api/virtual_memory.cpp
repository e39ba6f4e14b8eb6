// Virtual memory management.
#include "warpline/driver/virtual_memory.h"

#include <span>

#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;
using warpline::driver::VirtualMemory;

namespace {

CUresult with_memory(const std::function<void(VirtualMemory&)>& body) {
  return after_init([&] { return call([&](Device& device) { body(device.virtual_memory()); }); });
}

void require_the_gpu(const CUmemLocation& location) {
  require(location.type != CU_MEM_LOCATION_TYPE_INVALID);
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE) throw Unsupported("virtual memory management on the host");
  require_device(location.id);
}

void require_plain_memory(const CUmemAllocationProp* properties) {
  require(out(properties).type == CU_MEM_ALLOCATION_TYPE_PINNED);
  require_the_gpu(properties->location);
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*kind*/) {
  return after_init([&] {
    require_plain_memory(properties);
    return give(bytes, VirtualMemory::kGranule);
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr /*hint*/,
                             unsigned long long flags) {
  return with_memory([&](VirtualMemory& memory) {
    require(address != nullptr && flags == 0);
    *address = memory.reserve(bytes, alignment);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return with_memory([&](VirtualMemory& memory) { memory.free(address, bytes); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return with_memory([&](VirtualMemory& memory) {
    require(handle != nullptr && flags == 0);
    require_plain_memory(properties);
    *handle = memory.create(bytes);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return with_memory([&](VirtualMemory& memory) { memory.release(handle); });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return with_memory([&](VirtualMemory& memory) {
    require(handle != nullptr);
    *handle = memory.retain(address_of(address));
  });
}

/// It can be neither compressed nor shared, whatever was asked for.
CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return with_memory([&](VirtualMemory& memory) {
    require(memory.exists(handle));
    out(properties) = {};
    properties->type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties->location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return with_memory([&](VirtualMemory& memory) {
    require(offset == 0 && flags == 0);
    memory.map(address, bytes, handle);
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return with_memory([&](VirtualMemory& memory) { memory.unmap(address, bytes); });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* rules, size_t count) {
  return with_memory([&](VirtualMemory& memory) {
    require(rules != nullptr && count != 0);
    for (const CUmemAccessDesc& rule : std::span(rules, count)) {
      require_the_gpu(rule.location);
      require(rule.flags <= CU_MEM_ACCESS_FLAGS_PROT_READ || rule.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
      memory.set_access(address, bytes, static_cast<VirtualMemory::Access>(rule.flags));
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return with_memory([&](VirtualMemory& memory) {
    require_the_gpu(out(location));
    out(flags) = static_cast<unsigned long long>(memory.access(address));
  });
}
