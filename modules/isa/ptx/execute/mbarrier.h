// Barriers in shared memory. Each operation is an access of 8 bytes.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

/// A barrier, and the state that an arrival gives, have the pending count in their lowest bits and the phase on top.
inline constexpr std::uint32_t kMostArrivals = (1 << 20) - 1;
inline constexpr unsigned kPhaseBit = 63;

/// The detail of kUpdateBarrier, whose source after the address is a count. It gives the state that it found.
enum class BarrierUpdate : std::uint8_t { initialise, invalidate, arrive, arrive_and_drop };
extern const Handlers kUpdateBarrier;

/// Whether a phase is over. The detail says which bit of the source after the address is that phase's parity.
extern const Handlers kPollBarrier;

}  // namespace warpline::ptx
