#include "warpline/cuda/handles.h"

#include <optional>

#include "warpline/cuda/errors.h"

namespace warpline::cuda {
namespace {

constexpr std::uint64_t kFirstStreamHandle = 16;  // Clear of null, cudaStreamLegacy and cudaStreamPerThread.

driver::StreamId stream_of_this_thread(driver::Streams& streams) {
  thread_local std::optional<driver::StreamId> stream;
  if (!stream || !streams.exists(*stream)) stream = streams.create();
  return *stream;
}

}  // namespace

cudaStream_t handle_of(driver::StreamId stream) {
  return static_cast<cudaStream_t>(driver::pointer_to(kFirstStreamHandle + static_cast<std::uint32_t>(stream)));
}

driver::StreamId stream_of(driver::Device& device, cudaStream_t handle, bool null_is_per_thread) {
  if (handle == nullptr) handle = null_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
  if (handle == cudaStreamLegacy) return driver::kDefaultStream;
  if (handle == cudaStreamPerThread) return stream_of_this_thread(device.streams());
  const auto stream = static_cast<driver::StreamId>(driver::address_of(handle) - kFirstStreamHandle);
  require(handle_of(stream) == handle && device.streams().exists(stream), cudaErrorInvalidResourceHandle);
  return stream;
}

}  // namespace warpline::cuda
