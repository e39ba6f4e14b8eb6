// What an SM keeps about its resident blocks and their warps.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "warpline/core/block_link.h"
#include "warpline/core/types.h"
#include "warpline/isa/kernel.h"

namespace warpline {

struct ResidentBlock;

using Destinations = decltype(isa::Instruction::writes);

/// The cycle from which each register of a warp can be used; kNever while a load is out for it.
class Scoreboard {
 public:
  Scoreboard() = default;
  explicit Scoreboard(Cycle* ready) : ready_(ready) {}

  // Unused operands name kNoRegister, which is always ready. That is cheaper than branching on each.
  [[nodiscard]] Cycle ready_for(const isa::Instruction& instruction) const {
    Cycle ready = 0;
#pragma GCC unroll 6
    for (const isa::Register source : instruction.reads) ready = std::max(ready, ready_[source]);
#pragma GCC unroll 4
    for (const isa::Register destination : instruction.writes) ready = std::max(ready, ready_[destination]);
    return ready;
  }

  void set(const Destinations& destinations, Cycle ready) {
#pragma GCC unroll 4
    for (const isa::Register destination : destinations) ready_[destination] = ready;
    ready_[isa::kNoRegister] = 0;
  }

 private:
  Cycle* ready_ = nullptr;
};

struct alignas(64) Warp {
  const isa::Instruction* next = nullptr;       // Null while the warp waits for others, and once it has exited.
  const isa::Instruction* run_end = nullptr;    // Of the run being replayed. Null if `next` leads a new one.
  const isa::Instruction* after_run = nullptr;  // What `next` becomes at the end of the run.
  Scoreboard scoreboard;
  Cycle not_before = 0;
  ResidentBlock* block = nullptr;
  KernelId kernel = kNoKernel;
  std::uint32_t accesses_in_flight = 0;
  std::uint8_t index = 0;  // In its block.
  std::uint8_t sub_core = 0;
  std::uint8_t slot = 0;
  std::uint8_t lanes = 0;  // How many are on the path of the current run.
  bool exits_after_run = false;
  bool waits_for_memory = false;
};

/// It outlives its warps until their last access is answered.
struct ResidentBlock {
  Launch* launch = nullptr;  // Null after an abort, and when not in use.
  std::unique_ptr<isa::Block> code;
  std::uint32_t live_warps = 0;
  std::uint32_t accesses_in_flight = 0;
  Cycle started = 0;
  std::vector<Warp> warps;
  std::vector<Cycle> scoreboards;
};

}  // namespace warpline
