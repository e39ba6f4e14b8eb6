// How an API call reaches the device, and how its errors reach the program.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "warpline/cuda/errors.h"
#include "warpline/driver/session.h"

namespace warpline::cuda {

using driver::address_of;
using driver::Device;
using driver::pointer_to;

/// Starts the simulation on first use.
driver::Session& session();

/// Runs `body` in this thread's turn at the device. What it throws becomes the result and the thread's last error.
/// An inquiry takes no simulated time, and is answered even after a fault.
cudaError_t inquire(const std::function<void(Device&)>& body);
/// The same, for a call that costs the host's time and needs a device that has not stopped.
/// As in CUDA, a host function may not make one.
cudaError_t call(const std::function<void(Device&)>& body);
/// A call that gives cudaErrorNotReady if `body` is false. That is an answer, so it is not kept as an error.
cudaError_t ask_if_ready(const std::function<bool(Device&)>& body);

/// A fault stays until the device is reset. Any other error stays until it is taken.
cudaError_t peek_last_error();
cudaError_t take_last_error();
/// Makes `code` this thread's last error, and returns it.
cudaError_t fail(cudaError_t code);

/// What runtime calls leave behind on a thread. A driver call that is served by them puts it back as it was.
struct ThreadState {
  cudaError_t last_error = cudaSuccess;
  bool called_runtime = false;  // Since the thread's last driver call.
  bool in_driver_call = false;
};
ThreadState& this_thread();
/// Whether the program itself has called the runtime, which starts the driver and its primary context.
bool runtime_is_in_use();

inline void require_device(int ordinal) { require(ordinal == 0, cudaErrorInvalidDevice); }

}  // namespace warpline::cuda
