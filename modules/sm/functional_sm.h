#pragma once

#include <cstdint>
#include <deque>
#include <systemc>
#include <vector>

#include "warpline/core/block_link.h"
#include "warpline/core/chip.h"
#include "warpline/sm/pace.h"
#include "warpline/sm/running_block.h"
#include "warpline/sm/sm_config.h"

namespace warpline {

/// An SM that executes without timing. Its blocks take turns, as do their warps, so those that wait for each other
/// still finish. A turn lasts as long as its kernel's Pace says.
class FunctionalSm final : public sc_core::sc_module, public BlockRunner, private Clocked {
 public:
  BlockTargetSocket from_dispatcher{"from_dispatcher"};

  FunctionalSm(const sc_core::sc_module_name& name, Chip& chip, const SmConfig& config, const MemorySketch& memory,
               unsigned index);

  void start_block(Launch& launch, std::uint64_t index) override;
  void abort() override;
  void show_blocks(std::vector<SeenBlock>& blocks) override;
  void keep_state(const State& state);

 private:
  /// Its code is made on its first turn, so that most blocks reuse storage that is still hot.
  struct Resident : RunningBlock {
    Launch* launch = nullptr;
    std::uint64_t index = 0;
  };

  struct Turn {
    std::uint64_t instructions;
    bool only_polled;
  };

  void tick(Cycle now) override;
  /// Gives how long the turn lasts.
  Cycle run_block(Resident& block);
  Turn run_warp(Resident& block, unsigned warp, Counters& counters);
  void data_arrived();
  void wake_sleepers();

  Ledger& ledger_;
  const unsigned index_;
  const SmConfig config_;
  const MemorySketch memory_;
  Cycle turn_end_ = 0;
  Launch* exiting_ = nullptr;  // A block of it exits when this turn ends.
  std::deque<Resident> blocks_;
  std::vector<Resident> sleepers_;  // All of whose warps wait for data, or for a warp that does.
  bool has_new_data_ = false;
  isa::Step step_;
};

}  // namespace warpline
