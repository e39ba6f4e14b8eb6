// The device and its properties. A CUdevice is the runtime's ordinal.
#include <cstdio>

#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

namespace {

CUresult with_properties(CUdevice device, const std::function<void(const cudaDeviceProp&)>& body) {
  return after_init([&] {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device));
    body(properties);
    return cudaSuccess;
  });
}

}  // namespace

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return after_init([&] {
    require_device(ordinal);
    return give(device, ordinal);
  });
}

CUresult cuDeviceGetCount(int* count) { return without_context(cudaGetDeviceCount, count); }

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& gpu) {
    require(name != nullptr && room > 0);
    std::snprintf(name, room, "%s", gpu.name);
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& gpu) { out(uuid) = gpu.uuid; });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& gpu) { out(bytes) = gpu.totalGlobalMem; });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& gpu) {
    out(major) = gpu.major;
    out(minor) = gpu.minor;
  });
}

CUresult cuDeviceGetProperties(CUdevprop* properties, CUdevice device) {
  return with_properties(device, [&](const cudaDeviceProp& gpu) {
    out(properties) = {gpu.maxThreadsPerBlock,
                       {gpu.maxThreadsDim[0], gpu.maxThreadsDim[1], gpu.maxThreadsDim[2]},
                       {gpu.maxGridSize[0], gpu.maxGridSize[1], gpu.maxGridSize[2]},
                       static_cast<int>(gpu.sharedMemPerBlock),
                       static_cast<int>(gpu.totalConstMem),
                       gpu.warpSize,
                       static_cast<int>(gpu.memPitch),
                       gpu.regsPerBlock,
                       0,
                       static_cast<int>(gpu.textureAlignment)};
    check(cudaDeviceGetAttribute(&properties->clockRate, cudaDevAttrClockRate, device));
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  return after_init([&] {
    check(converting(cudaDeviceGetAttribute, value, attribute, device));
    // Features of the driver API alone.
    if (attribute == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
        attribute == CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS ||
        attribute == CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR) {
      *value = 1;
    }
    return cudaSuccess;
  });
}

CUresult cuDeviceGetExecAffinitySupport(int* supported, CUexecAffinityType /*type*/, CUdevice device) {
  return after_init([&] {
    require_device(device);
    return give(supported, 0);
  });
}

CUresult cuDeviceGetPCIBusId(char* id, int room, CUdevice device) {
  return without_context(cudaDeviceGetPCIBusId, id, room, device);
}

CUresult cuDeviceGetByPCIBusId(CUdevice* device, const char* id) {
  return without_context(cudaDeviceGetByPCIBusId, device, id);
}

CUresult cuDeviceCanAccessPeer(int* can_access, CUdevice device, CUdevice peer) {
  return without_context(cudaDeviceCanAccessPeer, can_access, device, peer);
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice device, CUdevice peer) {
  return without_context(cudaDeviceGetP2PAttribute, value, attribute, device, peer);
}
