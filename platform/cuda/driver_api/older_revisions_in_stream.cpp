// The revisions of calls that CUDA 12's header names, and that take a stream.
#include "warpline/cuda/cuda12/common.h"
#include "warpline/cuda/driver_api/driver_call.h"

// In each body, cuda.h's macro gives the newest revision.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define WARPLINE_EXPORTED_AS(name) __asm__(#name "_ptsz")
#else
#define WARPLINE_EXPORTED_AS(name) __asm__(#name)
#endif

using namespace warpline::cuda;

CUresult prefetch(CUdeviceptr, size_t, CUdevice, CUstream) WARPLINE_EXPORTED_AS(cuMemPrefetchAsync);
CUresult prefetch(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return cuMemPrefetchAsync(address, bytes, as<CUmemLocation>(location_of(device)), 0, stream);
}

CUresult capture_info(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**, size_t*)
    WARPLINE_EXPORTED_AS(cuStreamGetCaptureInfo_v2);
CUresult capture_info(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id, CUgraph* graph,
                      const CUgraphNode** last, size_t* count) {
  return cuStreamGetCaptureInfo(stream, status, id, graph, last, nullptr, count);
}

CUresult update_capture(CUstream, CUgraphNode*, size_t, unsigned)
    WARPLINE_EXPORTED_AS(cuStreamUpdateCaptureDependencies);
CUresult update_capture(CUstream stream, CUgraphNode* last, size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, last, nullptr, count, flags);
}

CUresult copy_batch(CUdeviceptr*, CUdeviceptr*, size_t*, size_t, CUmemcpyAttributes*, size_t*, size_t, size_t*,
                    CUstream) WARPLINE_EXPORTED_AS(cuMemcpyBatchAsync);
CUresult copy_batch(CUdeviceptr* targets, CUdeviceptr* sources, size_t* sizes, size_t count,
                    CUmemcpyAttributes* attributes, size_t* starts, size_t attribute_count, size_t* failed_index,
                    CUstream stream) {
  return blaming_none(failed_index,
                      cuMemcpyBatchAsync(targets, sources, sizes, count, attributes, starts, attribute_count, stream));
}

CUresult copy_boxes(size_t, CUDA_MEMCPY3D_BATCH_OP*, size_t*, unsigned long long, CUstream)
    WARPLINE_EXPORTED_AS(cuMemcpy3DBatchAsync);
CUresult copy_boxes(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies, size_t* failed_index, unsigned long long flags,
                    CUstream stream) {
  return blaming_none(failed_index, cuMemcpy3DBatchAsync(count, copies, flags, stream));
}
