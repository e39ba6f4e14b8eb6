#include "warpline/sm/sm.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "warpline/core/watchers.h"
#include "warpline/sm/sm_counting.h"

namespace warpline {
namespace {

constexpr Cycle kCyclesToGoCold = 32;  // About a window, after which other islands have had the host's cache.

/// For the instructions that need more than the registers of their one entry.
Until further_ready(const Warp& warp, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  if (instruction.category != isa::Category::none) {
    return warp.background().wait_counters.ready_for(instruction, warp.scoreboard);
  }
  if (instruction.action == isa::Action::multiply) return warp.scoreboard.ready_for(warp.next[1]);
  if (instruction.action == isa::Action::wait) {
    return warp.accesses_in_flight > instruction.wait_limit ? kUntilAnswered : until(now + 1, Stall::membar);
  }
  const bool waits = warp.background().copies.lag_behind(instruction.wait_limit);
  return waits ? kUntilAnswered : until(now + 1, Stall::long_scoreboard);
}

}  // namespace

Sm::Sm(const sc_core::sc_module_name& name, Island& island, SmConfig config, unsigned index)
    : sc_module(name),
      Clocked(island.clock(Domain::core)),
      Settler(island.chip),
      island_(island),
      first_sub_core_(index * config.resources.sub_cores),
      lookahead_(config.lookahead()),
      config_(std::move(config)),
      load_store_(island, config_, index, alarm_, trace_pool_),
      executor_(island, config_, index, trace_pool_, std::bind_front(&Sm::data_arrived, this)),
      messenger_(island.chip, from_dispatcher, config_.block_exit_latency) {
  from_dispatcher.bind(*this);
  sub_cores_.reserve(config_.resources.sub_cores);
  for (unsigned i = 0; i < config_.resources.sub_cores; ++i) sub_cores_.emplace_back(config_, agenda_);
}

void Sm::show_issues_to(ChipWatcher& watcher) {
  for (SubCore& sub_core : sub_cores_) {
    sub_core.show_picks([this, &watcher](const Warp& warp) {
      watcher.issued(warp.kernel, warp.block->index, warp.index, *warp.next, simulated_);
    });
  }
}

void Sm::start_block(Launch& launch, std::uint64_t index) {
  ResidentBlock& block = unused_block();
  block.launch = &launch;
  block.index = index;
  block.started = island_.chip.cycle();
  starting_.push_back(&block);
  next_start_ = std::min(next_start_, block.started + config_.block_start_latency - 1);
  alarm_.set_no_later_than(next_start_);
}

void Sm::abort() {
  executor_.commit_stores();
  for (SubCore& sub_core : sub_cores_) sub_core.release_all();
  for (ResidentBlock& block : blocks_) {
    block.launch = nullptr;
    block.code.reset();
    block.awaited = {};
    block.meetings.clear();
    block.at_meeting = 0;
    for (Warp& warp : block.warps) {
      if (std::exchange(warp.state, WarpState::exited) == WarpState::exited) continue;
      warp.trace.close(trace_pool_);
      drain_if_done(warp, simulated_);
    }
  }
  unused_blocks_.insert(unused_blocks_.end(), starting_.begin(), starting_.end());
  starting_.clear();
  delivered_.clear();
  postponed_.clear();
  released_.clear();
  messenger_.drop_all();
  next_start_ = kNever;
  ordered_ready_ = 0;
  shared_bytes_in_use_ = 0;
  alarm_.set_no_later_than(std::max(load_store_.next_write_back(), island_.chip.cycle() + 1));
}

void Sm::show_blocks(std::vector<SeenBlock>& blocks) {
  for (ResidentBlock& block : blocks_) {
    if (block.code) blocks.push_back({block.code.get(), &block.awaited.stepped()});
  }
}

[[gnu::flatten]] void Sm::tick(Cycle now) {
  if (!alarm_.ring(now) || messenger_.has_fault()) return;
  if (now - prefetched_ >= kCyclesToGoCold) {
    prefetched_ = now;
    prefetch_warps();
  }
  try {
    for (Cycle cycle = std::max(next_busy_cycle(), now); cycle <= (ordered_ready_ == 0 ? now + lookahead_ : now);
         cycle = next_busy_cycle()) {
      simulate(cycle);
    }
  } catch (const isa::Fault& fault) {
    messenger_.note(fault, simulated_);
    island_.ask_to_settle(*this);
  }
  if (executor_.has_stores()) island_.ask_to_settle(*this);
  alarm_.set_no_later_than(next_busy_cycle());
}

void Sm::settle() {
  try {
    for (Warp* warp : postponed_) {
      if (messenger_.has_fault()) break;
      executor_.execute_postponed(*warp);
      if (warp->state != WarpState::waits_for_window) continue;
      released_.push_back(warp);
      expect_newcomer();
    }
  } catch (const isa::Fault& fault) {
    messenger_.note(fault, island_.chip.cycle());
  }
  postponed_.clear();
  messenger_.set_off();
}

void Sm::tell(Messenger::Tell news, Launch& launch, Cycle now) {
  messenger_.note(news, launch, now);
  island_.ask_to_settle(*this);
}

// Missing the host's cache all at once is far cheaper than one by one.
void Sm::prefetch_warps() const {
  for (const SubCore& sub_core : sub_cores_) sub_core.prefetch();
  load_store_.prefetch_answered();
  for (const SubCore& sub_core : sub_cores_) sub_core.for_each_enqueued([](const Warp& warp) { prefetch_host(&warp); });
  for (const SubCore& sub_core : sub_cores_) {
    sub_core.for_each_enqueued([](const Warp& warp) {
      warp.scoreboard.prefetch();
      warp.trace.prefetch();
    });
  }
}

Cycle Sm::next_busy_cycle() const {
  const Cycle load_store = waiting_for_load_store_ != 0 ? std::max(load_store_.opens_at(), simulated_ + 1) : kNever;
  return std::min(std::min(agenda_.first_after(simulated_), load_store),
                  std::min(load_store_.next_write_back(), next_start_));
}

void Sm::simulate(Cycle cycle) {
  simulated_ = cycle;
  while (load_store_.next_write_back() <= cycle) {
    const LoadStoreUnit::Completion completion = load_store_.write_back();
    if (completion.warp != nullptr) resume(*completion.warp, cycle);
    if (completion.arrives) answer_held_polls(*completion.warp->block, cycle);
  }
  if (next_start_ <= cycle) admit_newcomers(cycle);
  run_sub_cores(cycle);
}

void Sm::admit_newcomers(Cycle now) {
  for (Warp* warp : released_) {
    warp->state = WarpState::running;
    warp->scoreboard.hold(std::max(warp->scoreboard.held(), until(now + 1, Stall::lg_throttle)));
    end_run(*warp, now);
  }
  released_.clear();
  if (!delivered_.empty()) take_deliveries(now);
  for (;;) {
    next_start_ = starting_.empty() ? kNever : starting_.front()->started + config_.block_start_latency - 1;
    if (next_start_ > now) return;
    ResidentBlock& block = *starting_.front();
    starting_.pop_front();
    set_going(block, now);
  }
}

void Sm::data_arrived(Warp& warp) {
  delivered_.push_back(&warp);
  expect_newcomer();
}

void Sm::expect_newcomer() {
  next_start_ = std::min(next_start_, std::max(island_.chip.cycle(), simulated_) + 1);
  alarm_.set_no_later_than(next_start_);
}

// All are freed before any goes on, so that warps which waited for the same line can still give way to each other.
[[gnu::noinline]] void Sm::take_deliveries(Cycle now) {
  for (Warp* warp : delivered_) Executor::take_delivery(*warp);
  for (Warp* warp : delivered_) {
    executor_.run_ahead(*warp->block);
    if (warp->state != WarpState::waits_for_data) continue;
    warp->state = WarpState::running;
    warp->scoreboard.hold(std::max(warp->scoreboard.held(), until(now + 1, Stall::long_scoreboard)));
    go_to_next_run(*warp, now);
  }
  delivered_.clear();
}

void Sm::resume(Warp& warp, Cycle now) {
  if (warp.state == WarpState::waits_for_memory) {
    warp.state = WarpState::running;
    warp.trace.prefetch();
    schedule(warp, now);
  } else if (warp.state == WarpState::exited) {
    drain_if_done(warp, now);
  }
}

void Sm::run_sub_cores(Cycle now) {
  // Asked once, so that no sub-core always finds the queue filled by the others.
  const bool load_store_open = load_store_.opens_at() <= now;
  const unsigned due = agenda_.take(now) | (load_store_open ? std::exchange(waiting_for_load_store_, 0) : 0);
  for_each_bit(due, [&](unsigned index) {
    SubCore& sub_core = sub_cores_[index];
    Warp* const warp = sub_core.select(now, load_store_open);
    if (warp != nullptr) issue(*warp, sub_core, now);
    if (const SlotMask waiting = sub_core.candidates(load_store_open); waiting != 0) {
      agenda_.add(index, warp != nullptr ? now + 1 : sub_core.next_chance(waiting, now));
    }
    waiting_for_load_store_ |= unsigned{sub_core.candidates(true) != sub_core.candidates(load_store_open)} << index;
  });
}

void Sm::issue(Warp& warp, SubCore& sub_core, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  const bool is_gcn = instruction.category != isa::Category::none;
  Stall throttle = instruction.unit == isa::Unit::load_store ? Stall::mio_throttle : Stall::math_pipe_throttle;
  if (warp.run_end == nullptr) {
    if (instruction.ordered && !execute_ordered(warp, sub_core)) return;
    const TracedRun run = begin_run(warp);
    if (instruction.action >= isa::Action::load) {
      throttle = is_gcn ? count_in_flight(warp, run, now) : load_store_.access(warp, run, instruction.writes, now);
    }
  }
  count_issue(warp, sub_core, throttle, now);
  warp.scoreboard.wait_from(now + 1);

  if (is_gcn) [[unlikely]] {
    hold_wave(warp, sub_core, now);
  } else if (instruction.action == isa::Action::compute) {
    const Stall reason = instruction.unit == isa::Unit::special ? Stall::short_scoreboard : Stall::wait;
    const Cycle ready = now + config_.unit(instruction.unit).latency + instruction.delay;
    warp.scoreboard.set(instruction.writes, until(ready, reason));
  } else if (instruction.action == isa::Action::branch) {
    // One within a run joins lanes or skips a slow path, and so jumps. go_to_next_run() sees to the others.
    const Cycle jump = warp.next + 1 != warp.run_end ? config_.jump_latency : 0;
    warp.scoreboard.hold(until(now + config_.branch_latency + jump, Stall::branch_resolving));
  } else if (instruction.action == isa::Action::wait) {
    if (instruction.unit == isa::Unit::load_store)
      warp.scoreboard.hold(until(now + config_.fence_latency, Stall::membar));
  } else if (instruction.action == isa::Action::shuffle) {
    load_store_.shuffle(warp, instruction.writes, now);
  } else if (instruction.action == isa::Action::multiply) {
    multiply(warp, now);
  } else if (instruction.action == isa::Action::commit_copies) {
    warp.background().copies.commit_group();
  } else if (instruction.action >= isa::Action::poll) {
    use_memory_barrier(warp, executor_.last_step(), now);
  }

  if (++warp.next == warp.run_end) {
    end_run(warp, now);
  } else {
    schedule(warp, now);
  }
}

void Sm::multiply(Warp& warp, Cycle now) {
  const isa::Instruction& instruction = *warp.next++;
  const MatrixConfig& unit = config_.matrix(instruction.format);
  const auto cycles = static_cast<Cycle>(std::ceil(instruction.multiply_adds / unit.rate));
  sub_cores_[warp.sub_core].keep_busy(isa::Unit::tensor, now + cycles);
  const Until ready = until(now + cycles + unit.latency, Stall::wait);
  warp.scoreboard.set(instruction.writes, ready);
  warp.scoreboard.set(warp.next->writes, ready);
  island_.accounts().count(warp.kernel, instance_of(warp), [&](Counters& counters) {
    counters[Counter::tensor_multiply_adds] += instruction.multiply_adds;
    counters[Counter::tensor_active_cycles] += cycles;
  });
}

bool Sm::execute_ordered(Warp& warp, SubCore& sub_core) {
  --ordered_ready_;
  if (!warp.trace.empty()) return true;  // It went along with the one before.
  if (executor_.postpone(warp)) {
    postponed_.push_back(&warp);
    island_.ask_to_settle(*this);
    return true;
  }
  if (executor_.execute(warp)) return true;
  sub_core.take_passed_over(warp);  // All of its wait goes down to memory.
  warp.state = WarpState::waits_for_data;
  return false;
}

TracedRun Sm::begin_run(Warp& warp) {
  const auto run = warp.trace.take<TracedRun>(trace_pool_);
  warp.run_end = run.begin + run.length;
  warp.lanes = run.lanes;
  warp.ending = run.ending;
  return run;
}

void Sm::end_run(Warp& warp, Cycle now) {
  warp.run_end = nullptr;
  if (warp.ending == RunEnding::goes_on) {
    go_to_next_run(warp, now);
  } else if (warp.ending == RunEnding::exits) {
    exit(warp, now);
  } else if (warp.ending == RunEnding::not_known_yet) {
    warp.state = WarpState::waits_for_window;
  } else {
    warp.block->at_meeting |= bit(warp.index);
    hold_meetings(*warp.block, now);
  }
}

// A warp goes to its meetings in order, but those of other warps need not wait for them.
void Sm::hold_meetings(ResidentBlock& block, Cycle now) {
  isa::WarpMask present = block.at_meeting;
  for (auto meeting = block.meetings.begin(); meeting != block.meetings.end() && present != 0; ++meeting) {
    const isa::WarpMask warps = *meeting;
    if ((warps & ~present) != 0) {
      present &= ~warps;
      continue;
    }
    block.meetings.erase(meeting);
    block.at_meeting &= ~warps;
    Cycle release = now + config_.barrier_latency;
    for_each_bit(warps, [&](unsigned index) {
      Warp& warp = block.warps[index];
      if (warp.ending == RunEnding::meets_and_exits) return exit(warp, now);
      warp.scoreboard.hold(until(release, Stall::barrier));
      release += config_.warp_start_cycles;
      go_to_next_run(warp, now);
    });
    return;
  }
}

void Sm::go_to_next_run(Warp& warp, Cycle now) {
  if (warp.trace.empty()) {
    if ((warp.block->free_to_run & bit(warp.index)) != 0) executor_.run_ahead(*warp.block);
    if (warp.trace.empty() && (warp.block->awaited.waiting() & bit(warp.index)) != 0) {
      warp.state = WarpState::waits_for_data;
      return;
    }
  }
  const isa::Instruction* const in_line = warp.next;
  warp.next = warp.trace.empty() ? &warp.block->code->next(warp.index) : warp.trace.peek<TracedRun>().begin;
  // Predicated code that no lane takes is timed from a copy elsewhere, which is no jump.
  if (warp.next != in_line && in_line != nullptr && in_line[-1].action == isa::Action::branch) {
    const Until jumped = until(now + config_.branch_latency + config_.jump_latency, Stall::branch_resolving);
    warp.scoreboard.hold(std::max(warp.scoreboard.held(), jumped));
  }
  schedule(warp, now);
}

void Sm::schedule(Warp& warp, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  Until ready = std::max(warp.scoreboard.ready_for(instruction), until(now + 1, Stall::wait));
  const bool needs_more = instruction.category == isa::Category::none
                              ? instruction.action >= isa::Action::multiply && instruction.action < isa::Action::load
                              : instruction.action >= isa::Action::shuffle;
  if (needs_more) [[unlikely]] {
    ready = std::max(ready, further_ready(warp, now));
  }
  if (ready == kUntilAnswered) {
    warp.state = WarpState::waits_for_memory;
  } else {
    warp.scoreboard.set_due(ready);
    sub_cores_[warp.sub_core].enqueue(warp, cycle_of(ready), now);
    ordered_ready_ += instruction.ordered ? 1 : 0;
  }
}

ResidentBlock& Sm::unused_block() {
  if (unused_blocks_.empty()) return blocks_.emplace_back();
  ResidentBlock& block = *unused_blocks_.back();
  unused_blocks_.pop_back();
  return block;
}

void Sm::set_going(ResidentBlock& block, Cycle now) {
  const Launch& launch = *block.launch;
  const isa::Register named = launch.info->scoreboard_registers;
  const std::size_t entries = Scoreboard::entries_for(named != 0 ? named : WaitCounters::kRegisters);
  block.live_warps = block.undrained_warps = launch.footprint.warps;
  block.warps.assign(block.live_warps, {});
  block.background.assign(block.live_warps, {});
  block.scoreboards.assign(block.live_warps * entries, {});
  for (unsigned i = 0; i < block.live_warps; ++i) {
    Warp& warp = block.warps[i];
    warp.scoreboard = Scoreboard(&block.scoreboards[i * entries]);
    warp.scoreboard.wait_from(block.started + 1);
    warp.scoreboard.hold(until(now + 1 + i * config_.warp_start_cycles, Stall::no_instruction));
    warp.block = &block;
    warp.kernel = launch.id;
    warp.trace.open(trace_pool_);
    warp.index = i;
    warp.sub_core = emptiest_sub_core();
    sub_cores_[warp.sub_core].admit(warp);
    sub_cores_[warp.sub_core].stalls().admit(launch.id, block.started + 1);
  }
  first_choice_ = (first_choice_ + 1) % sub_cores_.size();
  fit_caches_to(block, now);
  executor_.start(block);
  for (Warp& warp : block.warps) go_to_next_run(warp, now);
}

// Ties go to another one for each block, as on hardware. Else one sub-core would get every block's first warp.
unsigned Sm::emptiest_sub_core() const {
  unsigned best = first_choice_;
  for (unsigned i = 1, index = first_choice_; i < sub_cores_.size(); ++i) {
    if (++index == sub_cores_.size()) index = 0;
    if (sub_cores_[index].warp_count() < sub_cores_[best].warp_count()) best = index;
  }
  return best;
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
  warp.state = WarpState::exited;
  warp.trace.close(trace_pool_);
  sub_cores_[warp.sub_core].release(warp);
  count_exit(warp, now);
  if (--block.live_warps == 0) {
    shared_bytes_in_use_ -= block.launch->footprint.shared_bytes;
    tell(&BlockSource::block_exited, *block.launch, now);
  }
  drain_if_done(warp, now);
}

void Sm::drain_if_done(const Warp& warp, Cycle now) {
  ResidentBlock& block = *warp.block;
  if (warp.accesses_in_flight != 0 || --block.undrained_warps != 0) return;
  unused_blocks_.push_back(&block);
  if (Launch* launch = std::exchange(block.launch, nullptr)) tell(&BlockSource::block_drained, *launch, now);
}

}  // namespace warpline
