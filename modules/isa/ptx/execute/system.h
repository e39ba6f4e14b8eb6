// Operations that ask about, or act on, the world around a thread.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

/// The detail of kReadSpecial.
enum class Special : std::uint8_t {
  thread_x,
  thread_y,
  thread_z,
  block_x,
  block_y,
  block_z,
  lane,
  warp,
  sm,
  active_lanes,
  lane_bit,
  lanes_below,
  lanes_up_to,
  lanes_above,
  lanes_from,
};
/// The detail of kReadClock, which gives 64 bits.
enum class Clock : std::uint8_t { cycles, nanoseconds };

extern const Handlers kReadSpecial;
extern const Handlers kReadClock;
/// Of two predicates a and b: bit `2b + a` of the detail.
extern const Handlers kPredicateLogic;
extern const Handlers kNothing;
/// Takes nanoseconds.
extern const Handlers kSleep;
extern const Handlers kTrap;
/// Takes the arguments of vprintf, and gives its result.
extern const Handlers kPrint;
/// Takes the first four arguments of __assertfail.
extern const Handlers kFailAssertion;
/// Takes a size, and gives an address on the heap.
extern const Handlers kAllocate;
extern const Handlers kFree;
/// Stands for a function that cannot run. Its offset is an index into Program::refusals.
extern const Handlers kRefuse;

/// Calls `op.guarded` for the lanes that pass the guard.
void with_guard(const Op& op, Context& context, Mask active);
/// Calls `op.wrapped` in the operation's rounding mode.
void with_rounding(const Op& op, Context& context, Mask active);

}  // namespace warpline::ptx
