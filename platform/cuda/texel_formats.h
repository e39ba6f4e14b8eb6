// The ways in which CUDA names a format. Each throws ApiError for a name that means nothing.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include "warpline/driver/texel_format.h"

namespace warpline::cuda {

struct DriverApiFormat {
  CUarray_format format;
  unsigned channels;
};

driver::TexelFormat format_of(const cudaChannelFormatDesc& description);
driver::TexelFormat format_of(DriverApiFormat name);
driver::TexelFormat format_of(cudaResourceViewFormat name);

cudaChannelFormatDesc channels_of(driver::TexelFormat format);
DriverApiFormat driver_api_name_of(driver::TexelFormat format);

}  // namespace warpline::cuda
