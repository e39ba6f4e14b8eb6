// The runtime's way to find the driver's calls.
#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/handles.h"

using namespace warpline::cuda;

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned release,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
  if (flags == cudaEnableDefault && kNullIsPerThread) flags = cudaEnablePerThreadDefaultStream;
  return inquire([&](Device&) {
    require(cuGetProcAddress(name, function, static_cast<int>(release), flags,
                             as<CUdriverProcAddressQueryResult*>(status)) == CUDA_SUCCESS);
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPointByVersion(name, function, CUDART_VERSION, flags, status);
}
