#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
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

// None of these is ever 0.
enum class EventId : std::uint64_t {};
enum class PoolId : std::uint64_t {};
enum class GraphId : std::uint64_t {};
enum class NodeId : std::uint64_t {};
enum class ExecutableId : std::uint64_t {};
enum class UserObjectId : std::uint64_t {};

/// Settings that change nothing in the simulation, kept so that the program can read them back. Keys and values are
/// in the API's own terms.
using Hints = std::map<std::uint32_t, std::array<std::byte, 64>>;

}  // namespace warpline::driver
