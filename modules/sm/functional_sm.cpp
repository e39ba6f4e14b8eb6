#include "warpline/sm/functional_sm.h"

#include <algorithm>
#include <utility>

namespace warpline {
namespace {

constexpr std::uint64_t kInstructionsPerBlockTurn = 16384;

}  // namespace

FunctionalSm::FunctionalSm(const sc_core::sc_module_name& name, Chip& chip, const SmConfig& config,
                           const MemorySketch& memory, unsigned index)
    : sc_module(name),
      Clocked(chip.clock(Domain::core)),
      ledger_(chip.ledger),
      index_(index),
      config_(config),
      memory_(memory) {
  from_dispatcher.bind(*this);
}

void FunctionalSm::start_block(Launch& launch, std::uint64_t index) {
  if (!launch.pace) launch.pace = std::make_shared<Pace>(config_, memory_, launch);
  if (blocks_.empty()) wake_at(turn_end_);
  blocks_.push_back({{nullptr, low_bits(launch.footprint.warps)}, &launch, index});
}

void FunctionalSm::abort() {
  turn_end_ = 0;
  exiting_ = nullptr;
  blocks_.clear();
  sleepers_.clear();
}

void FunctionalSm::show_blocks(std::vector<SeenBlock>& blocks) {
  for (Resident& block : blocks_) {
    if (block.code) blocks.push_back({block.code.get(), &block.awaited.stepped()});
  }
}

void FunctionalSm::data_arrived() {
  has_new_data_ = true;
  wake_at(turn_end_);
}

void FunctionalSm::wake_sleepers() {
  for (Resident& block : std::exchange(sleepers_, {})) {
    block.runnable = block.awaited.take_arrived();
    block.runnable != 0 ? blocks_.push_back(std::move(block)) : sleepers_.push_back(std::move(block));
  }
}

void FunctionalSm::tick(Cycle now) {
  if (std::exchange(has_new_data_, false)) wake_sleepers();
  if (now < turn_end_) return;
  if (Launch* const launch = std::exchange(exiting_, nullptr)) {
    from_dispatcher->block_exited(*launch);
    from_dispatcher->block_drained(*launch);
  }
  if (blocks_.empty()) return;
  Resident block = std::move(blocks_.front());
  blocks_.pop_front();
  try {
    turn_end_ = now + run_block(block);
  } catch (const isa::Fault& fault) {
    take_earlier_runs(step_, ledger_.charge(block.launch->id));
    block.code.reset();
    from_dispatcher->faulted(fault);
    return;
  }

  wake_at(turn_end_);
  if (block.runnable != 0) {
    blocks_.push_back(std::move(block));
    return;
  }
  if (block.awaited.waiting() != 0) return sleepers_.push_back(std::move(block));
  exiting_ = block.launch;
}

Cycle FunctionalSm::run_block(Resident& block) {
  if (!block.code) block.code = block.launch->grid->start_block(block.index, index_);
  const Pace& pace = *block.launch->pace;
  Counters& counters = ledger_.charge(block.launch->id);
  block.runnable |= block.awaited.take_arrived();
  std::uint64_t instructions = 0;
  while (block.runnable != 0 && instructions < kInstructionsPerBlockTurn) {
    bool only_polled = true;
    for_each_bit(block.runnable, [&](unsigned warp) {
      const Turn turn = run_warp(block, warp, counters);
      instructions += turn.instructions;
      only_polled = only_polled && turn.only_polled;
    });
    // It waits for another block, so it sleeps through the rest of its turn.
    if (only_polled)
      return std::max(pace.cycles_for(instructions), kInstructionsPerBlockTurn / config_.resources.sub_cores);
  }
  return pace.cycles_for(instructions);
}

FunctionalSm::Turn FunctionalSm::run_warp(Resident& block, unsigned warp, Counters& counters) {
  std::uint64_t instructions = 0;
  const isa::Instruction* poll = nullptr;  // The only access so far, as long as that is one ordered load.
  bool did_more = false;
  Pace& pace = *block.launch->pace;
  step_.wants_addresses = pace.wants_next_turn();
  const auto follow = [&](const isa::RunCounts& earlier, bool has_run) {
    instructions += earlier.instructions;
    did_more = did_more || earlier.accesses != 0;
    if (!has_run) return;
    if (!did_more && step_.begin->action >= isa::Action::load && step_.begin != poll) {
      did_more = poll != nullptr || step_.begin->action != isa::Action::load || !step_.begin->ordered;
      poll = step_.begin;
    }
    if (step_.wants_addresses) [[unlikely]] {
      pace.observe(step_);
    }
    instructions += step_.end - step_.begin;
  };
  const bool is_used_up = block.take_turn(
      warp, step_, counters, [] {}, follow, [this] { data_arrived(); });
  return {instructions, is_used_up && poll != nullptr && !did_more};
}

}  // namespace warpline
