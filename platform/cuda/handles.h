// CUDA's opaque handles are the driver's numbers.
#pragma once

#include <cuda_runtime_api.h>

#include "warpline/driver/device.h"

namespace warpline::cuda {

cudaStream_t handle_of(driver::StreamId stream);
inline cudaEvent_t handle_of(driver::EventId event) { return reinterpret_cast<cudaEvent_t>(event); }

inline driver::EventId event_of(cudaEvent_t handle) { return driver::EventId{driver::address_of(handle)}; }
driver::StreamId stream_of(driver::Device& device, cudaStream_t handle, bool null_is_per_thread);

/// The files named *_in_stream.cpp are compiled twice. The second time, CUDA's header gives their functions the names
/// that `nvcc --default-stream per-thread` calls.
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
constexpr bool kNullIsPerThread = true;
#else
constexpr bool kNullIsPerThread = false;
#endif

[[maybe_unused]] static driver::StreamId stream_of(driver::Device& device, cudaStream_t handle) {
  return stream_of(device, handle, kNullIsPerThread);
}

}  // namespace warpline::cuda
