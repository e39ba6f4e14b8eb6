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
  const Cycle next_waking = wake_sleepers(now);
  for (;;) {
    const Cycle start = starting_.empty() ? kNever : starting_.front()->started + config_.block_start_latency - 1;
    next_start_ = std::min(start, next_waking);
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
  } else if (instruction.action == isa::Action::sleep) {
    return fall_asleep(warp, executor_.last_step().sleep_ns, now);
  }
  go_on(warp, now);
}

void Sm::go_on(Warp& warp, Cycle now) {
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
  const auto run = warp.trace.take_run(trace_pool_);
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
  warp.next = warp.trace.empty() ? &warp.block->code->next(warp.index) : warp.trace.next_run().begin;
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

}  // namespace warpline
