// Making and ending streams and events, and waiting for events.
#include <chrono>

#include "warpline/cuda/handles.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return call([&](Device& device) {
    require(stream != nullptr && flags <= cudaStreamNonBlocking);
    *stream = handle_of(device.streams().create(flags != cudaStreamNonBlocking));
  });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

// There is one priority, and CUDA clamps any other to the range that it reports.
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = 0;
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return call([&](Device& device) {
    require(stream != cudaStreamPerThread, cudaErrorInvalidResourceHandle);
    device.streams().destroy(stream_of(device, stream));
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return call([&](Device& device) {
    require(event != nullptr && flags <= (cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess));
    *event = handle_of(device.streams().create_event((flags & cudaEventDisableTiming) == 0));
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return call([&](Device& device) { device.streams().destroy(event_of(event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return call([&](Device& device) { device.streams().synchronize(event_of(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return ask_if_ready([&](Device& device) { return device.streams().has_happened(event_of(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return ask_if_ready([&](Device& device) {
    const auto from = device.streams().time_of(event_of(start));
    const auto to = device.streams().time_of(event_of(end));
    if (!from || !to) return false;
    out(milliseconds) = static_cast<float>(std::chrono::duration<double, std::milli>(*to - *from).count());
    return true;
  });
}
