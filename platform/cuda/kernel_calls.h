// CUDA's descriptions of launches as the driver's operation, for streams and graphs alike.
#pragma once

#include <cuda_runtime_api.h>

#include "warpline/driver/device.h"

namespace warpline::cuda {

/// The arguments come in `kernelParams`, or packed in `extra`. A launch that CUDA would refuse also gives a warning.
driver::KernelCall kernel_call_of(driver::Device& device, const cudaKernelNodeParams& parameters,
                                  bool cooperative = false);
void launch(driver::Device& device, const cudaLaunchConfig_t& config, driver::StreamId stream, const void* kernel,
            void** arguments, void** extra = nullptr);

void set_attribute(driver::KernelCall& call, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
cudaLaunchAttributeValue attribute(const driver::KernelCall& call, cudaLaunchAttributeID id);
/// Leaves the function, its shape and its arguments.
void copy_attributes(driver::KernelCall& target, const driver::KernelCall& source);

}  // namespace warpline::cuda
