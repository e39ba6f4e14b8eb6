// Waiting for streams, making them wait, and asking about them.
#include "warpline/cuda/handles.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

namespace {

/// For what is the same of every stream.
template <typename T>
cudaError_t answer_for(cudaStream_t stream, T* result, T value) {
  return inquire([&](Device& device) {
    stream_of(device, stream);
    out(result) = value;
  });
}

}  // namespace

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&](Device& device) { device.streams().synchronize(stream_of(device, stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return ask_if_ready([&](Device& device) { return device.streams().is_idle(stream_of(device, stream)); });
}

// The flags of these two matter only while a graph is captured.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&](Device& device) { device.streams().make_wait(stream_of(device, stream), event_of(event)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned /*flags*/) {
  return call([&](Device& device) { device.streams().record(event_of(event), stream_of(device, stream)); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return inquire([&](Device& device) {
    out(flags) = device.streams().is_blocking(stream_of(device, stream)) ? cudaStreamDefault : cudaStreamNonBlocking;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return inquire([&](Device& device) { out(id) = static_cast<std::uint32_t>(stream_of(device, stream)); });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) { return answer_for(stream, priority, 0); }
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* ordinal) { return answer_for(stream, ordinal, 0); }

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return answer_for(stream, status, cudaStreamCaptureStatusNone);
}
