// Copies within the first row of an array.
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

namespace {

/// Where the runtime finds a null array an invalid handle, these calls find it an invalid value.
template <typename... Parameters, typename... Arguments>
CUresult copy(CUarray array, cudaError_t (*runtime_call)(Parameters...), Arguments... arguments) {
  return in_context([&] { return array == nullptr ? cudaErrorInvalidValue : converting(runtime_call, arguments...); });
}

}  // namespace

CUresult cuMemcpyHtoA(CUarray target, size_t offset, const void* source, size_t bytes) {
  return copy(target, cudaMemcpy2DToArray, target, offset, 0, source, bytes, bytes, 1, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyHtoAAsync(CUarray target, size_t offset, const void* source, size_t bytes, CUstream stream) {
  return copy(target, cudaMemcpy2DToArrayAsync, target, offset, 0, source, bytes, bytes, 1, cudaMemcpyHostToDevice,
              stream);
}

CUresult cuMemcpyDtoA(CUarray target, size_t offset, CUdeviceptr source, size_t bytes) {
  return copy(target, cudaMemcpy2DToArray, target, offset, 0, source, bytes, bytes, 1, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyAtoH(void* target, CUarray source, size_t offset, size_t bytes) {
  return copy(source, cudaMemcpy2DFromArray, target, bytes, source, offset, 0, bytes, 1, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyAtoHAsync(void* target, CUarray source, size_t offset, size_t bytes, CUstream stream) {
  return copy(source, cudaMemcpy2DFromArrayAsync, target, bytes, source, offset, 0, bytes, 1, cudaMemcpyDeviceToHost,
              stream);
}

CUresult cuMemcpyAtoD(CUdeviceptr target, CUarray source, size_t offset, size_t bytes) {
  return copy(source, cudaMemcpy2DFromArray, target, bytes, source, offset, 0, bytes, 1, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyAtoA(CUarray target, size_t target_offset, CUarray source, size_t source_offset, size_t bytes) {
  return copy(source, cudaMemcpy2DArrayToArray, target, target_offset, 0, source, source_offset, 0, bytes, 1,
              cudaMemcpyDeviceToDevice);
}
