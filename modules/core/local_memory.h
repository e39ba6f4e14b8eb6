#pragma once

#include <cstdint>

namespace warpline {

/// Threads' local memory takes this much at the top of device memory, so software must not allocate it.
constexpr std::uint64_t local_memory_bytes(std::uint64_t device_bytes) { return device_bytes / 16; }

}  // namespace warpline
