// Making and ending streams and events, and waiting for events.
#include "warpline/cuda/driver_api/contexts.h"
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return in_context([&] {
    check(cudaStreamCreateWithPriority(stream, flags, priority));
    own(*stream, [handle = *stream] { cudaStreamDestroy(handle); });
    return cudaSuccess;
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) { return cuStreamCreateWithPriority(stream, flags, 0); }

CUresult cuStreamDestroy(CUstream stream) {
  return after_init([&] {
    check(cudaStreamDestroy(stream));
    disown(stream);
    return cudaSuccess;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return without_context(cudaThreadExchangeStreamCaptureMode, mode);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) { return through(cudaEventCreateWithFlags, event, flags); }
CUresult cuEventDestroy(CUevent event) { return without_context(cudaEventDestroy, event); }
CUresult cuEventQuery(CUevent event) { return without_context(cudaEventQuery, event); }
CUresult cuEventSynchronize(CUevent event) { return without_context(cudaEventSynchronize, event); }

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return without_context(cudaEventElapsedTime, milliseconds, start, end);
}
