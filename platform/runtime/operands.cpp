#include "warpline/runtime/operands.h"

#include <array>
#include <chrono>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "warpline/runtime/calls.h"

namespace warpline::runtime {
namespace {

using namespace driver;

// The handles and keys that both APIs define.
constexpr Address kLegacyStream = 1;
constexpr Address kPerThreadStream = 2;
constexpr Address kFirstStream = 16;
constexpr Address kBufferPointer = 1;
constexpr Address kBufferSize = 2;

// A kernel's arguments may launch other kernels. This has no destructor, so that launches work during exit too.
thread_local std::array<CallConfiguration, 32> configurations;
thread_local std::size_t configuration_count = 0;

thread_local std::optional<StreamId> own_stream;

/// A thread that exits makes no call, so its stream is left here for the next thread that needs one to destroy.
struct Bequest {
  static inline std::mutex mutex;
  static inline auto* const streams = new std::vector<StreamId>;  // Threads may outlive the program's exit.

  ~Bequest() {
    const std::lock_guard lock(mutex);
    if (own_stream) streams->push_back(*own_stream);
  }
};

StreamId stream_of_this_thread(Streams& streams) {
  if (own_stream && streams.exists(*own_stream)) return *own_stream;
  thread_local const Bequest kBequest;
  const std::lock_guard lock(Bequest::mutex);
  for (const StreamId left : std::exchange(*Bequest::streams, {})) {
    if (streams.exists(left)) streams.destroy(left);
  }
  return own_stream.emplace(streams.create());
}

Bytes packed_arguments(void** extra, const void* end) {
  const std::byte* first = nullptr;
  std::size_t bytes = 0;
  for (; extra[0] != end; extra += 2) {
    if (address_of(extra[0]) == kBufferPointer) {
      first = static_cast<const std::byte*>(extra[1]);
    } else {
      require(address_of(extra[0]) == kBufferSize);
      bytes = out(static_cast<const std::size_t*>(extra[1]));
    }
  }
  const auto packed = array_of(first, bytes);
  return {packed.begin(), packed.end()};
}

/// A product too large to allocate stays too large.
std::size_t saturated_product(std::size_t one, std::size_t other) {
  std::size_t product = 0;
  return __builtin_mul_overflow(one, other, &product) ? SIZE_MAX : product;
}

}  // namespace

void* stream_handle(StreamId stream) { return pointer_to(kFirstStream + static_cast<std::uint32_t>(stream)); }

StreamId stream_of(Device& device, const void* handle, bool null_is_per_thread) {
  Address number = address_of(handle);
  if (number == 0) number = null_is_per_thread ? kPerThreadStream : kLegacyStream;
  if (number == kLegacyStream) return kDefaultStream;
  if (number == kPerThreadStream) return stream_of_this_thread(device.streams());
  const auto stream = static_cast<StreamId>(number - kFirstStream);
  require(stream_handle(stream) == handle && device.streams().exists(stream), kInvalidHandle);
  return stream;
}

Code push_configuration(const CallConfiguration& configuration) {
  if (configuration_count == configurations.size()) {
    return inquire([](Device&) { throw Unsupported("launches nested this deeply in each other's arguments"); });
  }
  configurations[configuration_count++] = configuration;
  return kSuccess;
}

const CallConfiguration* pop_configuration() {
  return configuration_count == 0 ? nullptr : &configurations[--configuration_count];
}

KernelCall kernel_call_of(const Function& function, const Launch& launch, void** parameters, void** extra,
                          const void* end_of_extra) {
  require(parameters == nullptr || extra == nullptr);
  try {
    return extra != nullptr ? function.call(launch, packed_arguments(extra, end_of_extra))
                            : function.call(launch, array_of(parameters, function.parameters().size()));
  } catch (const Error& error) {
    // Few programs check their launches, and the kernel would just be missing from the report.
    session().warn_once(error.what());
    throw;
  }
}

void* within(const Variable& variable, std::size_t offset, std::size_t bytes) {
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.address + offset);
}

std::size_t allocate_rows(Device& device, void** pointer, Extent extent) {
  require(extent.width <= INT32_MAX);
  const std::size_t pitch = round_up(extent.width, Properties::kPitchAlignment);
  out(pointer) = nullptr;
  *pointer =
      pointer_to(device.memory().allocate(saturated_product(pitch, saturated_product(extent.height, extent.depth))));
  return pitch;
}

bool elapsed_time(Device& device, float* milliseconds, EventId start, EventId end) {
  const auto from = device.streams().time_of(start);
  const auto to = device.streams().time_of(end);
  if (!from || !to) return false;
  out(milliseconds) = static_cast<float>(std::chrono::duration<double, std::milli>(*to - *from).count());
  return true;
}

}  // namespace warpline::runtime
