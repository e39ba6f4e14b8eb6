#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpline::driver {

/// Simulated time.
using Time = std::chrono::duration<std::int64_t, std::pico>;

/// A pointer to either side: GPU addresses lie in a range that the host's pointers do not use.
using Address = std::uint64_t;
inline Address address_of(const volatile void* pointer) { return reinterpret_cast<Address>(pointer); }
inline void* pointer_to(Address address) { return reinterpret_cast<void*>(address); }

using Bytes = std::vector<std::byte>;

/// A stream's number, which is also what reports call it.
enum class StreamId : std::uint32_t {};
inline constexpr StreamId kDefaultStream{0};

enum class EventId : std::uint64_t {};

}  // namespace warpline::driver
