// cudaDeviceProp as CUDA 12 lays it out: CUDA 13's fields in the same order, and between them some that 13 dropped.
#include <array>
#include <cstring>

#include "warpline/core/types.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

namespace {

constexpr size_t kBytes = 1032;
constexpr size_t kBytesBeforeV2 = 728;  // Up to reservedSharedMemPerBlock.

class OldProperties {
 public:
  explicit OldProperties(const cudaDeviceProp& gpu) {
    append(gpu.name, gpu.maxGridSize);
    append(cudaDevAttrClockRate);
    append(gpu.totalConstMem, gpu.texturePitchAlignment);
    append(cudaDevAttrGpuOverlap);
    append(cudaDevAttrMultiProcessorCount);
    append(cudaDevAttrKernelExecTimeout);
    append(gpu.integrated, gpu.canMapHostMemory);
    append(cudaDevAttrComputeMode);
    append(gpu.maxTexture1D, gpu.maxTexture1DMipmap);
    append(cudaDevAttrMaxTexture1DLinearWidth);
    append(gpu.maxTexture2D, gpu.maxSurfaceCubemapLayered);
    append(gpu.surfaceAlignment, gpu.unifiedAddressing);
    append(cudaDevAttrMemoryClockRate);
    append(gpu.memoryBusWidth, gpu.localL1CacheSupported);
    append(gpu.sharedMemPerMultiprocessor, gpu.hostNativeAtomicSupported);
    append(cudaDevAttrSingleToDoublePrecisionPerfRatio);
    append(gpu.pageableMemoryAccess, gpu.cooperativeLaunch);
    end_ += sizeof(int);  // There are no launches on several devices.
    append(gpu.sharedMemPerBlockOptin, gpu.unifiedFunctionPointers);
  }

  [[nodiscard]] const char* bytes() const { return bytes_.data(); }

 private:
  /// A run of neighbouring fields.
  template <typename First, typename Last>
  void append(const First& first, const Last& last) {
    const size_t count = address_of(&last + 1) - address_of(&first);
    end_ = warpline::round_up(end_, alignof(First));
    std::memcpy(&bytes_[end_], pointer_to(address_of(&first)), count);
    end_ += count;
  }

  void append(cudaDeviceAttr attribute) {
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, 0);
    append(value, value);
  }

  std::array<char, kBytes> bytes_{};
  size_t end_ = 0;
};

cudaError_t describe(void* properties, size_t bytes, int ordinal) {
  if (properties == nullptr) return fail(cudaErrorInvalidValue);
  cudaDeviceProp gpu{};
  const cudaError_t code = cudaGetDeviceProperties(&gpu, ordinal);
  if (code == cudaSuccess) std::memcpy(properties, OldProperties(gpu).bytes(), bytes);
  return code;
}

}  // namespace

extern "C" {

cudaError_t cuda12GetDeviceProperties_v2(void* properties, int ordinal) {
  return describe(properties, kBytes, ordinal);
}

cudaError_t cuda12GetDeviceProperties(void* properties, int ordinal) {
  return describe(properties, kBytesBeforeV2, ordinal);
}

}  // extern "C"
