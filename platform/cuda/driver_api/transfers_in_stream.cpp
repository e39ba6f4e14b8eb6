// Copies, fills, and the rest that moves or allocates memory in a stream's order.
#include "warpline/cuda/driver_api/conversions.h"
#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/handles.h"

using namespace warpline::cuda;
using warpline::driver::Completion;
using warpline::driver::Pattern;

namespace {

/// `width` counts elements. One row needs no pitch.
template <typename Element>
CUresult fill(CUdeviceptr first, size_t pitch, Element value, size_t width, size_t height, CUstream stream = nullptr,
              Completion completion = Completion::synchronous) {
  return in_context([&] {
    return call([&](Device& device) {
      constexpr size_t kBytes = sizeof value;
      require(first % kBytes == 0 && width <= SIZE_MAX / kBytes);
      require(height <= 1 || (pitch % kBytes == 0 && width * kBytes <= pitch));
      device.transfers().fill({first, pitch}, Pattern{value, kBytes}, {width * kBytes, height},
                              stream_of(device, stream), completion);
    });
  });
}

template <typename Copy>
CUresult copy_box(const Copy* copy) {
  return in_context([&] {
    const cudaMemcpy3DParms box = runtime_copy(copy);
    return cudaMemcpy3D(&box);
  });
}

template <typename Copy>
CUresult copy_box(const Copy* copy, CUstream stream) {
  return in_context([&] {
    const cudaMemcpy3DParms box = runtime_copy(copy);
    return cudaMemcpy3DAsync(&box, stream);
  });
}

constexpr Completion kAsync = Completion::asynchronous;

}  // namespace

CUresult cuMemcpy(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
  return through(cudaMemcpy, target, source, bytes, cudaMemcpyDefault);
}

CUresult cuMemcpyHtoD(CUdeviceptr target, const void* source, size_t bytes) {
  return through(cudaMemcpy, target, source, bytes, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyDtoH(void* target, CUdeviceptr source, size_t bytes) {
  return through(cudaMemcpy, target, source, bytes, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyDtoD(CUdeviceptr target, CUdeviceptr source, size_t bytes) {
  return through(cudaMemcpy, target, source, bytes, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream stream) {
  return through(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDefault, stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr target, const void* source, size_t bytes, CUstream stream) {
  return through(cudaMemcpyAsync, target, source, bytes, cudaMemcpyHostToDevice, stream);
}

CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr source, size_t bytes, CUstream stream) {
  return through(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDeviceToHost, stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t bytes, CUstream stream) {
  return through(cudaMemcpyAsync, target, source, bytes, cudaMemcpyDeviceToDevice, stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) { return copy_box(copy); }
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy) { return copy_box(copy); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) { return copy_box(copy); }
CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) { return copy_box(copy, stream); }
CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) { return copy_box(copy, stream); }

// All contexts share one address space.
CUresult cuMemcpyPeer(CUdeviceptr target, CUcontext /*target_context*/, CUdeviceptr source,
                      CUcontext /*source_context*/, size_t bytes) {
  return cuMemcpyDtoD(target, source, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr target, CUcontext /*target_context*/, CUdeviceptr source,
                           CUcontext /*source_context*/, size_t bytes, CUstream stream) {
  return cuMemcpyDtoDAsync(target, source, bytes, stream);
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy) { return copy_box(as<const CUDA_MEMCPY3D*>(copy)); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream) {
  return copy_box(as<const CUDA_MEMCPY3D*>(copy), stream);
}

CUresult cuMemcpyBatchAsync(CUdeviceptr* targets, CUdeviceptr* sources, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* starts, size_t attribute_count, CUstream stream) {
  return through(cudaMemcpyBatchAsync, targets, sources, sizes, count, attributes, starts, attribute_count, stream);
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies, unsigned long long flags, CUstream stream) {
  return through(cudaMemcpy3DBatchAsync, count, copies, flags, stream);
}

CUresult cuMemsetD8(CUdeviceptr first, unsigned char value, size_t count) { return fill(first, 0, value, count, 1); }

CUresult cuMemsetD8Async(CUdeviceptr first, unsigned char value, size_t count, CUstream stream) {
  return fill(first, 0, value, count, 1, stream, kAsync);
}

CUresult cuMemsetD2D8(CUdeviceptr first, size_t pitch, unsigned char value, size_t width, size_t height) {
  return fill(first, pitch, value, width, height);
}

CUresult cuMemsetD2D8Async(CUdeviceptr first, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return fill(first, pitch, value, width, height, stream, kAsync);
}

CUresult cuMemsetD16(CUdeviceptr first, unsigned short value, size_t count) { return fill(first, 0, value, count, 1); }

CUresult cuMemsetD16Async(CUdeviceptr first, unsigned short value, size_t count, CUstream stream) {
  return fill(first, 0, value, count, 1, stream, kAsync);
}

CUresult cuMemsetD2D16(CUdeviceptr first, size_t pitch, unsigned short value, size_t width, size_t height) {
  return fill(first, pitch, value, width, height);
}

CUresult cuMemsetD2D16Async(CUdeviceptr first, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return fill(first, pitch, value, width, height, stream, kAsync);
}

CUresult cuMemsetD32(CUdeviceptr first, unsigned value, size_t count) { return fill(first, 0, value, count, 1); }

CUresult cuMemsetD32Async(CUdeviceptr first, unsigned value, size_t count, CUstream stream) {
  return fill(first, 0, value, count, 1, stream, kAsync);
}

CUresult cuMemsetD2D32(CUdeviceptr first, size_t pitch, unsigned value, size_t width, size_t height) {
  return fill(first, pitch, value, width, height);
}

CUresult cuMemsetD2D32Async(CUdeviceptr first, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return fill(first, pitch, value, width, height, stream, kAsync);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location, unsigned flags,
                            CUstream stream) {
  return through(cudaMemPrefetchAsync, address, bytes, location, flags, stream);
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count, CUmemLocation* locations,
                                 size_t* starts, size_t location_count, unsigned long long flags, CUstream stream) {
  return through(cudaMemPrefetchBatchAsync, addresses, sizes, count, locations, starts, location_count, flags, stream);
}

CUresult cuMemDiscardBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count, unsigned long long flags,
                                CUstream stream) {
  return through(cudaMemDiscardBatchAsync, addresses, sizes, count, flags, stream);
}

CUresult cuMemDiscardAndPrefetchBatchAsync(CUdeviceptr* addresses, size_t* sizes, size_t count,
                                           CUmemLocation* locations, size_t* starts, size_t location_count,
                                           unsigned long long flags, CUstream stream) {
  return through(cudaMemDiscardAndPrefetchBatchAsync, addresses, sizes, count, locations, starts, location_count, flags,
                 stream);
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return through(cudaMallocAsync, address, bytes, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream stream) {
  return through(cudaMallocFromPoolAsync, address, bytes, pool, stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) { return through(cudaFreeAsync, address, stream); }
