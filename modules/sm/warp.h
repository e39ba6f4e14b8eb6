// What an SM keeps about its resident blocks and their warps.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "warpline/core/block_link.h"
#include "warpline/core/prefetch.h"
#include "warpline/core/types.h"
#include "warpline/isa/kernel.h"
#include "warpline/sm/async_copies.h"
#include "warpline/sm/trace.h"

namespace warpline {

struct ResidentBlock;

using Destinations = decltype(isa::Instruction::writes);

/// The cycle from which each register of a warp can be used; kNever while a load is out for it.
/// Unused operands name kNoRegister, which is cheaper than branching on each. Its entry holds back the whole warp.
class Scoreboard {
 public:
  Scoreboard() = default;
  explicit Scoreboard(Cycle* ready) : ready_(ready) {}

  [[nodiscard]] Cycle ready_for(const isa::Instruction& instruction) const {
    Cycle ready = ready_[isa::kNoRegister];
#pragma GCC unroll 6
    for (const isa::Register source : instruction.reads) ready = std::max(ready, ready_[source]);
#pragma GCC unroll 4
    for (const isa::Register destination : instruction.writes) ready = std::max(ready, ready_[destination]);
    return ready;
  }

  void set(const Destinations& destinations, Cycle ready) {
    const Cycle held_until = ready_[isa::kNoRegister];
#pragma GCC unroll 4
    for (const isa::Register destination : destinations) ready_[destination] = ready;
    ready_[isa::kNoRegister] = held_until;
  }

  /// The first registers, which are the most used.
  void prefetch() const {
    prefetch_host(ready_);
    prefetch_host(ready_ + 8);
    prefetch_host(ready_ + 16);
    prefetch_host(ready_ + 24);
  }

  void hold_until(Cycle cycle) { ready_[isa::kNoRegister] = cycle; }
  [[nodiscard]] Cycle held_until() const { return ready_[isa::kNoRegister]; }

 private:
  Cycle* ready_ = nullptr;
};

enum class WarpState : std::uint8_t {
  running,
  waits_for_memory,
  exited,
};

/// What a warp has going on that few instructions look at.
struct Background {
  AsyncCopies copies;
  unsigned failed_polls = 0;  // In a row.
  Cycle dozes_until = 0;
};

/// One line of the host's cache.
struct alignas(64) Warp {
  const isa::Instruction* next = nullptr;
  const isa::Instruction* run_end = nullptr;  // Of the run that is issuing. Null if `next` leads a new one.
  Scoreboard scoreboard;
  ResidentBlock* block = nullptr;
  KernelId kernel = kNoKernel;
  std::uint32_t accesses_in_flight = 0;
  [[no_unique_address]] Trace trace;
  std::uint8_t index = 0;  // In its block.
  std::uint8_t sub_core = 0;
  std::uint8_t slot = 0;
  std::uint8_t lanes = 0;  // These two are of the run that is issuing.
  RunEnding ending = RunEnding::goes_on;
  WarpState state = WarpState::running;

  [[nodiscard]] Background& background() const;
};

/// A poll that has succeeded, but whose barrier still waits for copies. It counts as an access in flight.
struct HeldPoll {
  Warp* warp;
  Destinations destinations;
  std::uint32_t barrier;
};

/// It outlives its warps until their last access is answered.
struct ResidentBlock {
  Launch* launch = nullptr;  // Null after an abort, and when not in use.
  std::uint32_t live_warps = 0;
  std::uint32_t undrained_warps = 0;  // Live, or with accesses in flight.
  std::uint64_t index = 0;
  Cycle started = 0;
  std::vector<Warp> warps;
  std::vector<Cycle> scoreboards;

  // Execution, which is ahead of time.
  std::unique_ptr<isa::Block> code;  // Gone as soon as every warp has executed its exit.
  isa::WarpMask executing = 0;       // Warps that have not.
  isa::WarpMask free_to_run = 0;     // Warps whose next run can execute before it issues.

  /// Each time that warps waited for each other, oldest first, until all of them have issued up to there.
  std::vector<isa::WarpMask> meetings;
  isa::WarpMask at_meeting = 0;

  std::vector<Background> background;  // By warp.
  std::vector<HeldPoll> held_polls;
};

inline Background& Warp::background() const { return block->background[index]; }

}  // namespace warpline
