// Questions about pointers.
#include <optional>

#include "warpline/cuda/driver_api/contexts.h"
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;
using warpline::driver::Allocation;

namespace {

std::optional<Allocation> allocation_holding(CUdeviceptr address) {
  std::optional<Allocation> result;
  check(inquire([&](Device& device) {
    if (const Allocation* found = device.memory().find(address)) {
      result = {.address = found->address, .bytes = found->bytes, .kind = found->kind};
    }
  }));
  return result;
}

/// Memory that CUDA does not know has zeros for most attributes.
cudaError_t answer(void* value, CUpointer_attribute attribute, CUdeviceptr address,
                   const std::optional<Allocation>& memory) {
  const auto put = [&]<typename T>(T known) { return give(static_cast<T*>(value), memory ? known : T{}); };
  const Allocation found = memory.value_or(Allocation{});
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return put(owner_of(pointer_to(found.address)));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return put(found.on_device() || found.is_managed() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return put(address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return give(static_cast<CUdeviceptr*>(value), memory && found.on_device() ? 0 : address);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return put(unsigned{found.is_managed()});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return give(static_cast<int*>(value), memory ? 0 : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:  // An address is not used again until all others have been.
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return put(found.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return put(found.bytes);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return put(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE);
    case CU_POINTER_ATTRIBUTE_MAPPED:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:  // Memory is sequentially consistent.
      return put(true);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
      return put(false);
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
      return put(CU_MEM_HANDLE_TYPE_NONE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      throw Unsupported("CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE");
    case CU_POINTER_ATTRIBUTE_P2P_TOKENS:
      throw Unsupported("CU_POINTER_ATTRIBUTE_P2P_TOKENS");
    default:
      return cudaErrorInvalidValue;
  }
}

}  // namespace

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return after_init([&] {
    const auto memory = allocation_holding(address);
    require(memory && !(attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER && memory->on_device()));
    return answer(value, attribute, address, memory);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return after_init([&] {
    require(count != 0 && attributes != nullptr && values != nullptr);
    const auto memory = allocation_holding(address);
    for (unsigned i = 0; i < count; ++i) check(answer(values[i], attributes[i], address, memory));
    return cudaSuccess;
  });
}

CUresult cuPointerSetAttribute(const void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return after_init([&] {
    require(value != nullptr && attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS && allocation_holding(address));
    return cudaSuccess;
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* first, size_t* bytes, CUdeviceptr address) {
  return in_context([&] {
    const auto memory = allocation_holding(address);
    if (!memory) return cudaErrorSymbolNotFound;
    give_if_wanted(first, memory->address);
    give_if_wanted(bytes, memory->bytes);
    return cudaSuccess;
  });
}
