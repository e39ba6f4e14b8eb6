// Why warps did not issue, and why a sub-core's issue slots stayed empty.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "warpline/core/stall.h"
#include "warpline/core/types.h"
#include "warpline/sm/scoreboard.h"

namespace warpline {

/// A stretch of one warp's time.
struct Stalled {
  Stall reason;
  std::uint64_t warp_cycles;
  std::uint64_t slots = 0;  // The empty ones that it is to blame for.
};

/// The time between two instructions of a warp, latest first: for its unit, for its operands, and held as a whole.
using Wait = std::array<Stalled, 3>;

/// For a warp that issues `now`, and that could have in `passed_over` earlier cycles.
inline Wait wait_of(const Scoreboard& scoreboard, unsigned passed_over, Cycle now) {
  const Cycle from = scoreboard.waits_from();
  const Until held = scoreboard.held();
  const Until due = scoreboard.due();
  const Cycle released = std::max(from, held.cycle());
  return {{{Stall::math_pipe_throttle, now - due.cycle() - passed_over},
           {due.reason(), due.cycle() - released},
           {held.reason(), released - from}}};
}

/// One sub-core's slots, from the cycle in which it gets a warp to that in which it has none left.
///
/// A slot that stays empty is blamed on the next warp to issue, for what that warp was waiting for then: had it been
/// ready sooner, the slot would have been used. What a warp is too young to explain is left for the one after it.
class StallAccount {
 public:
  /// `from` is the first cycle of the warp's block.
  void admit(KernelId kernel, Cycle from) {
    if (guests_.empty()) next_slot_ = std::max(next_slot_, from);
    auto guest = std::ranges::find(guests_, kernel, &Guest::kernel);
    if (guest == guests_.end()) guest = guests_.insert(guest, {kernel, 0, std::max(next_slot_, from)});
    ++guest->warps;
  }

  /// If that was the kernel's last warp here, gives the cycles for which it has had one, and otherwise 0.
  Cycle release(KernelId kernel) {
    const auto guest = std::ranges::find(guests_, kernel, &Guest::kernel);
    if (--guest->warps != 0) return 0;
    const Cycle cycles = next_slot_ - guest->from;
    guests_.erase(guest);
    return cycles;
  }

  /// Shares the empty slots before `now` among the parts of a wait.
  void blame(Wait& wait, Cycle now) {
    unexplained_ += std::max(now, next_slot_) - next_slot_;
    next_slot_ = std::max(now, next_slot_);
#pragma GCC unroll 3
    for (Stalled& part : wait) unexplained_ -= part.slots = std::min(part.warp_cycles, unexplained_);
  }

  /// After blame().
  void use_slot() { ++next_slot_; }

 private:
  struct Guest {
    KernelId kernel;
    unsigned warps;
    Cycle from;
  };

  Cycle next_slot_ = 0;  // The first that is neither used nor known to be empty.
  std::uint64_t unexplained_ = 0;
  std::vector<Guest> guests_;
};

}  // namespace warpline
