// Launches of kernels, host functions and graphs.
#include "warpline/cuda/kernel_calls.h"
#include "warpline/cuda/nodes.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using namespace warpline::driver;

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return call(
      [&](Device& device) { launch(device, out(config), stream_of(device, out(config).stream), kernel, arguments); });
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, nullptr, 0};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

extern "C" cudaError_t __CUDART_API_PTSZ(__cudaLaunchKernel)(cudaKernel_t kernel, dim3 grid, dim3 block,
                                                             void** arguments, size_t shared_bytes,
                                                             cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call([&](Device& device) {
    require(function != nullptr);
    device.streams().submit(stream_of(device, stream), HostCall{function, data});
  });
}

#if CUDART_VERSION >= 13020
// How the function's thread waits makes no difference in simulated time.
cudaError_t cudaLaunchHostFunc_v2(cudaStream_t stream, cudaHostFn_t function, void* data, unsigned waiting) {
  return waiting <= cudaHostTaskSpinWait ? cudaLaunchHostFunc(stream, function, data) : fail(cudaErrorInvalidValue);
}
#endif

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data, unsigned flags) {
  return call([&](Device& device) {
    require(function != nullptr && flags == 0);
    const auto with_status = [=](std::optional<Status> failure) {
      function(stream, failure ? code_of(*failure) : cudaSuccess, data);
    };
    device.streams().submit(stream_of(device, stream), Callback{with_status});
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(
      [&](Device& device) { device.executables().launch(executable_of(executable), stream_of(device, stream)); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return call(
      [&](Device& device) { device.executables().upload(executable_of(executable), stream_of(device, stream)); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  if (parameters == nullptr) return fail(cudaErrorInvalidValue);
  cudaError_t code = cudaGraphInstantiate(executable, graph, parameters->flags & ~cudaGraphInstantiateFlagUpload);
  if (code == cudaSuccess && (parameters->flags & cudaGraphInstantiateFlagUpload) != 0) {
    code = cudaGraphUpload(*executable, parameters->uploadStream);
  }
  parameters->errNode_out = nullptr;
  parameters->result_out = code == cudaSuccess ? cudaGraphInstantiateSuccess : cudaGraphInstantiateError;
  return code;
}
