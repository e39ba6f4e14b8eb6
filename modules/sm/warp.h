// What an SM keeps about its resident blocks and their warps.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "warpline/core/block_link.h"
#include "warpline/core/types.h"
#include "warpline/isa/kernel.h"
#include "warpline/sm/async_copies.h"
#include "warpline/sm/awaited_data.h"
#include "warpline/sm/scoreboard.h"
#include "warpline/sm/swap_loops.h"
#include "warpline/sm/trace.h"
#include "warpline/sm/wait_counters.h"

namespace warpline {

struct ResidentBlock;

enum class WarpState : std::uint8_t {
  running,
  waits_for_memory,
  waits_for_data,    // Its next run cannot even execute yet.
  waits_for_window,  // It has issued a run that executes at the window's end.
  asleep,
  exited,
};

/// What a warp has going on that few instructions look at.
struct Background {
  AsyncCopies copies;
  WaitCounters wait_counters;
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
  std::vector<Until> scoreboards;

  // Execution, which is ahead of time.
  std::unique_ptr<isa::Block> code;  // Gone as soon as every warp has executed its exit.
  isa::WarpMask executing = 0;       // Warps that have not.
  isa::WarpMask free_to_run = 0;     // Warps whose next run can execute before it issues.
  AwaitedData awaited;

  /// Each time that warps waited for each other, oldest first, until all of them have issued up to there.
  std::vector<isa::WarpMask> meetings;
  isa::WarpMask at_meeting = 0;

  std::vector<Background> background;  // By warp.
  std::vector<HeldPoll> held_polls;
  SwapLoops swap_loops;
};

inline Background& Warp::background() const { return block->background[index]; }

}  // namespace warpline
