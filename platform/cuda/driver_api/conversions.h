// The descriptions of copies, which the driver API and the runtime lay out differently. All of these throw ApiError.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace warpline::cuda {

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D* copy);
cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY2D* copy);
CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy);

}  // namespace warpline::cuda
