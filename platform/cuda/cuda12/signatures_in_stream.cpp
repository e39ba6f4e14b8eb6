// Calls that have other parameters in CUDA 12, and a form for per-thread default streams.
#include "warpline/cuda/cuda12/common.h"

using namespace warpline::cuda;

extern "C" {

cudaError_t __CUDART_API_PTSZ(cuda12GetDriverEntryPoint)(const char* name, void** function, unsigned long long flags,
                                                         cudaDriverEntryPointQueryResult* status) {
  return cudaGetDriverEntryPointByVersion(name, function, kCuda12Version, flags, status);
}

cudaError_t __CUDART_API_PTSZ(cuda12MemPrefetchAsync)(const void* pointer, size_t bytes, int ordinal,
                                                      cudaStream_t stream) {
  return cudaMemPrefetchAsync(pointer, bytes, location_of(ordinal), 0, stream);
}

cudaError_t __CUDART_API_PTSZ(cuda12MemcpyBatchAsync)(void** targets, void** sources, size_t* sizes, size_t count,
                                                      cudaMemcpyAttributes* attributes, size_t* attribute_starts,
                                                      size_t attribute_count, size_t* failed_index,
                                                      cudaStream_t stream) {
  return blaming_none(failed_index, cudaMemcpyBatchAsync(targets, sources, sizes, count, attributes, attribute_starts,
                                                         attribute_count, stream));
}

cudaError_t __CUDART_API_PTSZ(cuda12Memcpy3DBatchAsync)(size_t count, cudaMemcpy3DBatchOp* copies, size_t* failed_index,
                                                        unsigned long long flags, cudaStream_t stream) {
  return blaming_none(failed_index, cudaMemcpy3DBatchAsync(count, copies, flags, stream));
}

cudaError_t __CUDART_API_PTSZ(cuda12StreamGetCaptureInfo)(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                          unsigned long long* id) {
  return cudaStreamGetCaptureInfo(stream, status, id);
}

cudaError_t __CUDART_API_PTSZ(cuda12StreamGetCaptureInfo_v2)(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                                             unsigned long long* id, cudaGraph_t* graph,
                                                             const cudaGraphNode_t** dependencies, size_t* count) {
  return cudaStreamGetCaptureInfo(stream, status, id, graph, dependencies, nullptr, count);
}

cudaError_t __CUDART_API_PTSZ(cuda12StreamUpdateCaptureDependencies)(cudaStream_t stream, cudaGraphNode_t* dependencies,
                                                                     size_t count, unsigned flags) {
  return cudaStreamUpdateCaptureDependencies(stream, dependencies, nullptr, count, flags);
}

}  // extern "C"
