#include "warpline/sm/sm.h"

#include <algorithm>
#include <utility>

namespace warpline {
namespace {

// Responses are taken as they arrive. Only those that a foreign L1 sends ahead of time wait here.
constexpr InboxShape kResponses{.latency = 1, .depth = 8};

Counter unit_counter(Counter first, isa::Unit unit) {
  return static_cast<Counter>(static_cast<unsigned>(first) + static_cast<unsigned>(unit));
}

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, Chip& chip, SmConfig config, unsigned index)
    : sc_module(name),
      Clocked(chip.clock(Domain::core)),
      to_l1("to_l1", chip, *this, kResponses),
      ledger_(chip.ledger),
      config_(std::move(config)),
      index_(index),
      load_store_(chip, config_, index, *this, to_l1) {
  to_l1.offer_arrivals_to<&Sm::take_response>(*this);
  from_dispatcher.bind(*this);
  sub_cores_.reserve(config_.resources.sub_cores);
  for (unsigned i = 0; i < config_.resources.sub_cores; ++i) sub_cores_.emplace_back(config_);
}

void Sm::start_block(Launch& launch, std::uint64_t index) {
  const Cycle now = clock().now();
  const std::size_t registers = launch.info->scoreboard_registers + 1;
  ResidentBlock& block = unused_block();
  block.launch = &launch;
  block.code = launch.grid->start_block(index, index_);
  block.live_warps = launch.footprint.warps;
  block.started = now;
  block.warps.assign(block.live_warps, {});
  block.scoreboards.assign(block.live_warps * registers, 0);

  for (unsigned i = 0; i < block.live_warps; ++i) {
    Warp& warp = block.warps[i];
    warp.next = &block.code->next(i);
    warp.scoreboard = Scoreboard(&block.scoreboards[i * registers]);
    warp.not_before = now + config_.block_start_latency;
    warp.block = &block;
    warp.kernel = launch.id;
    warp.index = i;
    warp.sub_core = std::ranges::min_element(sub_cores_, {}, &SubCore::warp_count) - sub_cores_.begin();
    sub_cores_[warp.sub_core].admit(warp);
    schedule(warp, now);
  }
  fit_caches_to(block, now);
  wake_soon();
}

void Sm::abort() {
  for (SubCore& sub_core : sub_cores_) sub_core.release_all();
  for (ResidentBlock& block : blocks_) {
    if (block.launch == nullptr) continue;
    block.launch = nullptr;
    block.code.reset();
    block.live_warps = 0;
    for (Warp& warp : block.warps) warp.waits_for_memory = false;
    recycle_if_drained(block);
  }
  shared_bytes_in_use_ = 0;
}

bool Sm::take_response(Request& response, Cycle now) {
  Warp* warp = load_store_.complete(response, now);
  if (warp == nullptr) return true;
  if (std::exchange(warp->waits_for_memory, false)) {
    const Cycle cycle = schedule(*warp, now);
    if (cycle != kNever) wake_at(cycle);
  }
  recycle_if_drained(*warp->block);
  return true;
}

void Sm::tick(Cycle now) {
  to_l1.offer_waiting(now);

  // Asked once, so that no sub-core always finds the queue filled by the others.
  const bool load_store_open = load_store_.is_open(now);
  try {
    for (SubCore& sub_core : sub_cores_) {
      if (Warp* warp = sub_core.select(now, load_store_open)) issue(*warp, now);
    }
  } catch (const isa::Fault& fault) {
    from_dispatcher->faulted(fault);
  }
  sleep(now, load_store_.send(now) ? now + 1 : kNever);
}

void Sm::sleep(Cycle now, Cycle until) {
  const bool load_store_open = load_store_.is_open(now + 1);
  std::uint64_t busy_cycles = 0;
  for (const SubCore& sub_core : sub_cores_) busy_cycles |= sub_core.busy_cycles(now, load_store_open);
  if (busy_cycles != 0) until = std::min<Cycle>(until, now + 1 + std::countr_zero(busy_cycles));
  if (!load_store_open && std::ranges::any_of(sub_cores_, &SubCore::waits_for_load_store)) {
    until = std::min(until, load_store_.opens_at());
  }
  if (until != kNever) wake_at(until);
}

void Sm::issue(Warp& warp, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  Counters& counters = ledger_.charge(warp.kernel);
  if (warp.run_end == nullptr) execute_run(warp, counters, now);
  ++counters[unit_counter(Counter::issued_integer, instruction.unit)];
  counters[unit_counter(Counter::lanes_integer, instruction.unit)] += warp.lanes;
  counters[Counter::register_words] += instruction.operand_words * warp.lanes;

  switch (instruction.action) {
    case isa::Action::compute:
    case isa::Action::wait:
      warp.scoreboard.set(instruction.writes, now + config_.unit(instruction.unit).latency);
      break;
    case isa::Action::branch:
      warp.not_before = std::max(warp.not_before, now + config_.branch_latency);
      break;
    case isa::Action::shuffle:
      load_store_.shuffle(warp, instruction, now);
      break;
    case isa::Action::load:
    case isa::Action::store:
    case isa::Action::atomic:
      load_store_.access(warp, instruction, step_.access, now);
      break;
  }

  if (++warp.next == warp.run_end) {
    warp.next = warp.after_run;
    warp.run_end = nullptr;
  }
  if (warp.next != nullptr) {
    schedule(warp, now);
  } else if (warp.exits_after_run) {
    exit(warp, now);
  }
}

void Sm::execute_run(Warp& warp, Counters& counters, Cycle now) {
  ResidentBlock& block = *warp.block;
  block.code->step(warp.index, step_);
  warp.run_end = step_.end;
  warp.after_run = step_.next;
  warp.exits_after_run = step_.exited;
  warp.lanes = std::popcount(step_.lanes);
  counters[Counter::warp_instructions] += step_.source_instructions;
  counters[Counter::thread_instructions] += step_.source_instructions * warp.lanes;

  if (step_.released == 0) return;
  warp.not_before = now + config_.barrier_latency;
  for_each_bit(step_.released, [&](unsigned index) { release(block.warps[index], now); });
}

void Sm::release(Warp& warp, Cycle now) {
  warp.after_run = &warp.block->code->next(warp.index);
  warp.not_before = std::max(warp.not_before, now + config_.barrier_latency);
  if (warp.next != nullptr) return;  // It is still replaying the run that made it wait.
  warp.next = warp.after_run;
  schedule(warp, now);
}

Cycle Sm::schedule(Warp& warp, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  const Cycle ready = std::max({warp.scoreboard.ready_for(instruction), warp.not_before, now + 1});
  const bool fenced = instruction.action == isa::Action::wait && warp.accesses_in_flight > instruction.wait_limit;
  if (ready != kNever && !fenced) return sub_cores_[warp.sub_core].enqueue(warp, ready, now);
  warp.waits_for_memory = true;
  return kNever;
}

ResidentBlock& Sm::unused_block() {
  if (unused_blocks_.empty()) return blocks_.emplace_back();
  ResidentBlock& block = *unused_blocks_.back();
  unused_blocks_.pop_back();
  return block;
}

// The caches are not coherent, so each new kernel empties them. Shared memory takes what the kernel needs when it
// fills the SM, and more only if another kernel's blocks are there too.
void Sm::fit_caches_to(ResidentBlock& block, Cycle now) {
  const Launch& launch = *block.launch;
  shared_bytes_in_use_ += launch.footprint.shared_bytes;
  if (launch.id <= newest_kernel_ && shared_bytes_in_use_ <= carveout_kib_ * kKiB) return;
  newest_kernel_ = std::max(newest_kernel_, launch.id);
  carveout_kib_ = config_.carveout_kib(
      std::max(shared_bytes_in_use_, std::uint64_t{launch.footprint.shared_bytes} * launch.blocks_per_sm));
  load_store_.invalidate(block.warps.front(), carveout_kib_, now);
}

void Sm::exit(Warp& warp, Cycle now) {
  ResidentBlock& block = *warp.block;
  sub_cores_[warp.sub_core].release(warp);
  ledger_.charge(warp.kernel)[Counter::warp_active_cycles] += now - block.started;
  if (--block.live_warps != 0) return;

  block.code.reset();
  shared_bytes_in_use_ -= block.launch->footprint.shared_bytes;
  from_dispatcher->block_exited(*block.launch);
  recycle_if_drained(block);
}

void Sm::recycle_if_drained(ResidentBlock& block) {
  if (block.live_warps != 0 || block.accesses_in_flight != 0) return;
  unused_blocks_.push_back(&block);
  if (Launch* launch = std::exchange(block.launch, nullptr)) from_dispatcher->block_drained(*launch);
}

}  // namespace warpline
