#include "warpline/sm/functional_sm.h"

#include <bit>
#include <utility>

namespace warpline {
namespace {

constexpr unsigned kRunsPerWarpTurn = 128;
constexpr std::uint64_t kInstructionsPerBlockTurn = 16384;

}  // namespace

FunctionalSm::FunctionalSm(const sc_core::sc_module_name& name, Chip& chip, const SmConfig& config, unsigned index)
    : sc_module(name),
      Clocked(chip.clock(Domain::core)),
      ledger_(chip.ledger),
      index_(index),
      issue_width_(config.resources.sub_cores) {
  from_dispatcher.bind(*this);
  step_.wants_addresses = false;
}

void FunctionalSm::start_block(Launch& launch, std::uint64_t index) {
  if (blocks_.empty()) wake_at(turn_end_);
  blocks_.push_back({&launch, index, low_bits(launch.footprint.warps), nullptr});
}

void FunctionalSm::tick(Cycle now) {
  if (blocks_.empty() || now < turn_end_) return;
  Resident block = std::move(blocks_.front());
  blocks_.pop_front();
  try {
    turn_end_ = now + run_block(block) / issue_width_;
  } catch (const isa::Fault& fault) {
    block.code.reset();
    from_dispatcher->faulted(fault);
    return;
  }

  wake_at(turn_end_);
  if (block.runnable != 0) {
    blocks_.push_back(std::move(block));
    return;
  }
  block.code.reset();
  from_dispatcher->block_exited(*block.launch);
  from_dispatcher->block_drained(*block.launch);
}

std::uint64_t FunctionalSm::run_block(Resident& block) {
  if (!block.code) block.code = block.launch->grid->start_block(block.index, index_);
  Counters& counters = ledger_.charge(block.launch->id);
  std::uint64_t instructions = 0;
  while (block.runnable != 0 && instructions < kInstructionsPerBlockTurn) {
    for_each_bit(block.runnable, [&](unsigned warp) { instructions += run_warp(block, warp, counters); });
  }
  return instructions;
}

std::uint64_t FunctionalSm::run_warp(Resident& block, unsigned warp, Counters& counters) {
  std::uint64_t instructions = 0;
  for (unsigned run = 0; run < kRunsPerWarpTurn; ++run) {
    block.code->step(warp, step_);
    instructions += step_.end - step_.begin;
    counters[Counter::warp_instructions] += step_.source_instructions;
    counters[Counter::thread_instructions] += step_.source_instructions * std::popcount(step_.lanes);
    block.runnable |= step_.released;
    if (step_.next == nullptr) {
      block.runnable &= ~bit(warp);
      break;
    }
    if (std::exchange(step_.progress, isa::Progress::none) == isa::Progress::stuck) break;
  }
  return instructions;
}

}  // namespace warpline
