// Kernel launches.
#include <fmt/core.h>

#include <span>

#include "warpline/cuda/handles.h"
#include "warpline/cuda/program_code.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

namespace {

/// Whether a kernel gives the same result without the attribute.
bool is_only_a_hint(const cudaLaunchAttribute& attribute) {
  switch (attribute.id) {
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeSynchronizationPolicy:
    case cudaLaunchAttributeProgrammaticStreamSerialization:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
      return true;
    case cudaLaunchAttributeCooperative:
      return attribute.val.cooperative == 0;
    default:
      return false;
  }
}

void launch(Device& device, const cudaLaunchConfig_t& config, const void* kernel, void** arguments) {
  for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
    if (!is_only_a_hint(attribute)) {
      throw Unsupported(fmt::format("the launch attribute with cudaLaunchAttributeID {}", int{attribute.id}));
    }
  }
  const auto& function = program_code().function(device, kernel);
  require(arguments != nullptr || function.parameters().empty());
  const auto sizes = [](dim3 size) { return warpline::isa::Dim3{size.x, size.y, size.z}; };
  const auto stream = stream_of(device, config.stream);
  try {
    function.launch({sizes(config.gridDim), sizes(config.blockDim), config.dynamicSmemBytes, stream},
                    {arguments, function.parameters().size()});
  } catch (const warpline::driver::Error& error) {
    // Few programs check their launches, and the kernel would just be missing from the report.
    if (!device.failure()) session().warn_once(error.what());
    throw;
  }
}

}  // namespace

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments) {
  return call([&](Device& device) { launch(device, out(config), kernel, arguments); });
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
