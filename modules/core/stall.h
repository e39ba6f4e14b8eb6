#pragma once

#include <cstddef>

#include "warpline/isa/named_enum.h"

namespace warpline {

// What a resident warp does in a cycle, under Nsight Compute's names.
// clang-format off
#define WARPLINE_STALLS(X) \
  X(selected)           /* It issues. */ \
  X(not_selected)       /* It could, but another warp does. */ \
  X(wait)               /* For a result of fixed latency. */ \
  X(long_scoreboard)    /* For global or local memory, or a texture. */ \
  X(short_scoreboard)   /* For shared memory, a shuffle, a cached constant or the special unit. */ \
  X(imc_miss)           /* For a constant that was not cached. */ \
  X(barrier) \
  X(branch_resolving) \
  X(membar)             /* At a fence. */ \
  X(sleeping)           /* As it asked to, or between polls of a barrier in shared memory. */ \
  X(no_instruction)     /* Its block is being started. */ \
  X(math_pipe_throttle) /* Its unit is busy. */ \
  X(lg_throttle)        /* The load/store pipeline is, and it wants global or local memory, */ \
  X(tex_throttle)       /* or a texture, */ \
  X(mio_throttle)       /* or anything else. */
// clang-format on

WARPLINE_NAMED_ENUM(Stall, WARPLINE_STALLS);
inline constexpr std::size_t kStallCount = kStallNames.size();

}  // namespace warpline
