#include "warpline/sm/executor.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "warpline/core/local_memory.h"
#include "warpline/sm/shared_banks.h"

namespace warpline {
namespace {

using isa::Space;

constexpr unsigned kTraceEntries = 128;  // More make fewer returns to a block's registers, but take more cache.
constexpr unsigned kWordBytes = 4;

/// An ordered write that tells its warp nothing, so that the warp would not have waited for it.
bool is_blind_write(const isa::Instruction& instruction) {
  const bool writes = instruction.action == isa::Action::store || instruction.action == isa::Action::atomic;
  return writes && instruction.ordered && !instruction.has_result();
}

void free_unless_ordered(ResidentBlock& block, isa::WarpMask warps) {
  for_each_bit(warps, [&](unsigned warp) { block.free_to_run |= block.code->next(warp).ordered ? 0 : bit(warp); });
}

}  // namespace

Executor::Executor(Island& island, const SmConfig& config, unsigned sm_index, TracePool& pool,
                   std::function<void(Warp&)> on_data)
    : island_(island),
      config_(config),
      sm_index_(sm_index),
      pool_(pool),
      coalescer_(island.chip.config.line_bytes),
      l1_passes_(config.tag_banks, island.chip.config.line_bytes),
      whole_line_(LineBytes::of(byte_range(0, island.chip.config.line_bytes))),
      on_data_(std::move(on_data)) {
  step_.timepiece = &island;
}

void Executor::start(ResidentBlock& block) {
  block.code = block.launch->grid->start_block(block.index, sm_index_);
  block.executing = low_bits(block.warps.size());
  block.free_to_run = 0;
  free_unless_ordered(block, block.executing);
}

// A mirror must hear of each store as it happens.
inline void Executor::choose_stores() { step_.stores = island_.chip.memory.has_mirrors() ? nullptr : &stores_; }

void Executor::run_ahead(ResidentBlock& block) {
  choose_stores();
  Counters& counters = island_.accounts().charge(block.launch->id);
  isa::WarpMask wanting = ~isa::WarpMask{0};
  for_each_bit(block.free_to_run, [&](unsigned index) {
    if (block.warps[index].trace.size() > kTraceEntries / 2) wanting &= ~bit(index);
  });
  while (wanting != 0) wanting = run_round(block, wanting, counters);
}

[[gnu::flatten]] isa::WarpMask Executor::run_round(ResidentBlock& block, isa::WarpMask wanting, Counters& counters) {
  isa::WarpMask gave_way = 0;
  while ((block.free_to_run & wanting) != 0) {
    Warp& warp = block.warps[std::countr_zero(block.free_to_run & wanting)];
    if (warp.trace.size() < kTraceEntries) {
      if (!execute(warp, counters) || !step_.begin->gives_way) continue;
      gave_way |= bit(warp.index);
    }
    wanting &= ~bit(warp.index);
  }
  return gave_way == 0 ? 0 : wanting | gave_way;
}

void Executor::take_delivery(const Warp& warp) {
  warp.block->awaited.stop_waiting(warp.index);
  free_unless_ordered(*warp.block, bit(warp.index));
}

bool Executor::execute(Warp& warp) {
  choose_stores();
  return execute(warp, island_.accounts().charge(warp.kernel));
}

bool Executor::postpone(Warp& warp) {
  choose_stores();
  if (step_.stores == nullptr || !warp.block->code->foresee(warp.index, step_)) return false;
  trace_run(warp).ending = RunEnding::not_known_yet;
  return true;
}

void Executor::execute_postponed(Warp& warp) {
  Counters& counters = island_.accounts().charge(warp.kernel);
  step_.stores = nullptr;
  step(warp, counters);  // Its data is there: no region gets a mirror before the window has ended.
  warp.ending = follow_up(warp);
  // Else a warp could make only one such write in a window.
  while (is_blind_write(*step_.begin) && step_.next != nullptr && is_blind_write(*step_.next) &&
         warp.trace.size() < kTraceEntries) {
    execute(warp, counters);
  }
}

inline bool Executor::step(Warp& warp, Counters& counters) {
  ResidentBlock& block = *warp.block;
  if (!block.awaited.step(*block.code, warp.index, step_, [this, &warp] { on_data_(warp); })) [[unlikely]] {
    block.free_to_run &= ~bit(warp.index);
    return false;
  }
  counters[Counter::warp_instructions] += step_.source_instructions;
  counters[Counter::thread_instructions] += std::uint64_t{step_.source_instructions} * std::popcount(step_.lanes);
  if (step_.rare.any) [[unlikely]] {
    count_rare_events(warp);
  }
  return true;
}

inline TracedRun& Executor::trace_run(Warp& warp) {
  const auto lanes = static_cast<std::uint8_t>(std::popcount(step_.lanes));
  const auto length = static_cast<std::uint32_t>(step_.end - step_.begin);
  TracedRun& run = warp.trace.put(TracedRun{step_.begin, length, RunEnding::goes_on, 0, 0, lanes, 0}, pool_);
  if (step_.begin->action >= isa::Action::load) trace_access(warp, run);
  return run;
}

inline RunEnding Executor::follow_up(const Warp& warp) {
  ResidentBlock& block = *warp.block;
  if (step_.next == nullptr || step_.next->ordered) {
    block.free_to_run &= ~bit(warp.index);
  } else {
    block.free_to_run |= bit(warp.index);
  }
  if (step_.next != nullptr && step_.released == 0) return RunEnding::goes_on;

  if (step_.released != 0) {
    block.meetings.push_back(step_.released | bit(warp.index));
    free_unless_ordered(block, step_.released);
  }
  if (!step_.exited) return RunEnding::meets;
  block.executing &= ~bit(warp.index);
  if (block.executing == 0) block.code.reset();
  return step_.released != 0 ? RunEnding::meets_and_exits : RunEnding::exits;
}

inline bool Executor::execute(Warp& warp, Counters& counters) {
  if (!step(warp, counters)) return false;
  TracedRun& run = trace_run(warp);
  run.ending = follow_up(warp);
  return true;
}

void Executor::trace_access(Warp& warp, TracedRun& run) {
  const isa::MemoryAccess& access = step_.access;
  const auto uses = [&](Space space) { return access.lanes_in(space) != 0; };
  if (uses(Space::shared)) {
    const unsigned passes = shared_passes(run.begin->action, access, config_.shared_banks) * run.begin->passes;
    run.shared_passes = std::min(passes, 255U);
    if (run.begin->is_swap_loop) trace_shared_words(warp, run);
    const unsigned lanes = std::popcount(access.lanes_in(Space::shared));
    count_access(warp, Space::shared, {run.shared_passes, lanes * access.bytes * run.begin->passes});
    if (run.begin->category == isa::Category::flat && !uses(Space::global) && !uses(Space::local)) {
      count(warp, [](Counters& counters) { ++counters[kGcnCounters(GcnKind::flat_lds)]; });
    }
  }
  if (uses(Space::constant)) count_access(warp, Space::constant, trace_lines(warp, run, access, Space::constant));
  if (uses(Space::local)) count_access(warp, Space::local, trace_local(warp, run));
  if (uses(Space::global)) count_access(warp, Space::global, trace_lines(warp, run, access, Space::global));
  if (run.begin->action != isa::Action::texture && run.begin->action != isa::Action::copy) return;
  const Counter counter = run.begin->action == isa::Action::copy ? Counter::async_copies : Counter::texture_fetches;
  count(warp, [counter](Counters& counters) { ++counters[counter]; });
}

// Each distinct address is a line of its own, with its lanes as turns.
[[gnu::noinline]] void Executor::trace_shared_words(Warp& warp, TracedRun& run) {
  const isa::MemoryAccess& access = step_.access;
  for (isa::LaneMask left = access.lanes_in(Space::shared); left != 0; ++run.lines) {
    const std::uint64_t address = access.address_of(std::countr_zero(left));
    isa::LaneMask rivals = 0;
    for_each_bit(left, [&](unsigned lane) { rivals |= access.address_of(lane) == address ? bit(lane) : 0; });
    left &= ~rivals;
    const unsigned offset = address % island_.chip.config.line_bytes;
    const unsigned turns = std::popcount(rivals);
    const auto bytes = LineBytes::of(byte_range(offset, access.bytes));
    warp.trace.put(TracedLine{address - offset, turns, Space::shared, false, bytes}, pool_);
  }
}

// A warp's lanes are interleaved word by word, so lanes that use the same variable coalesce.
[[gnu::noinline]] Executor::Traffic Executor::trace_local(Warp& warp, TracedRun& run) {
  const isa::MemoryAccess& access = step_.access;
  const SmResources& sm = config_.resources;
  const std::uint64_t row_bytes = sm.warp_width * kWordBytes;
  const std::uint64_t warp_rows = divide_up(warp.block->launch->grid->local_bytes(), kWordBytes);
  const std::uint64_t warp_number =
      sm_index_ * round_up(sm.max_warps, sm.sub_cores) + warp.slot * sm.sub_cores + warp.sub_core;
  const std::uint64_t area_bytes = local_memory_bytes(island_.chip.memory.capacity());
  const std::uint64_t base = island_.chip.memory.capacity() - area_bytes;
  const std::uint64_t warp_offset = warp_number * warp_rows * row_bytes;

  isa::MemoryAccess word{.lanes = access.lanes, .bytes = std::min<std::uint8_t>(access.bytes, kWordBytes)};
  Traffic traffic;
  for (unsigned part = 0; part < access.bytes; part += kWordBytes) {
    for_each_bit(access.lanes_in(Space::local), [&](unsigned lane) {
      const std::uint64_t offset = access.address_of(lane) + part;
      const std::uint64_t at = warp_offset + offset / kWordBytes * row_bytes + lane * kWordBytes + offset % kWordBytes;
      word.address[lane] = base + (at < area_bytes ? at : at % area_bytes);
    });
    const Traffic words = trace_lines(warp, run, word, Space::local);
    traffic = {traffic.passes + words.passes, traffic.bytes + words.bytes};
  }
  return traffic;
}

[[gnu::noinline]] Executor::Traffic Executor::trace_lines(Warp& warp, TracedRun& run, const isa::MemoryAccess& access,
                                                          Space space) {
  const isa::LaneMask lanes = access.lanes_in(space);
  Traffic traffic;
  const std::span<const Coalescer::Line> lines = coalescer_.lines(access, lanes);
  for (const Coalescer::Line& line : lines) {
    unsigned turns = 1;
    if (space == Space::constant) {
      turns = line.bytes.count() / access.bytes;
    } else if (run.begin->action == isa::Action::atomic) {
      turns = coalescer_.most_lanes_on_one_address(access, line);
    }
    const TracedLine traced{line.address, turns, space, access.bypasses_l1,
                            run.begin->action == isa::Action::prefetch ? whole_line_ : line.bytes};
    warp.trace.put(traced, pool_);
    ++run.lines;
    traffic.passes += turns;
    traffic.bytes += traced.bytes.count();
  }
  if (space == Space::constant) return traffic;
  traffic.passes = l1_passes_(lines, std::popcount(lanes) * access.bytes);
  run.l1_passes = std::min(run.l1_passes + traffic.passes, TracedRun::kMostL1Passes);
  return traffic;
}

inline void Executor::count_access(const Warp& warp, Space space, Traffic traffic) {
  const isa::Instruction& instruction = *step_.begin;
  const AccessType type = access_type(access_kind(instruction.action, space), space, instruction.operation);
  const unsigned passes = traffic.passes;
  count(warp, [&](Counters& counters) {
    ++counters[kAccessCounters(type, AccessCount::instructions)];
    counters[kAccessCounters(type, AccessCount::bytes)] += traffic.bytes;
    counters[kAccessCounters(type, AccessCount::wavefronts)] += passes;
    if (space == Space::constant) counters[Counter::constant_requests] += passes;
    if (space != Space::shared) return;
    const unsigned each = instruction.action == isa::Action::atomic ? 2 : 1;  // It reads, then writes.
    const unsigned needed = each * instruction.passes * fewest_shared_wavefronts(step_.access, config_.shared_banks);
    counters[kAccessCounters(type, AccessCount::conflicts)] += passes - std::min(passes, needed);
    ++counters[Counter::shared_accesses];
    counters[Counter::shared_wavefronts] += passes;
  });
}

[[gnu::noinline]] void Executor::count_rare_events(const Warp& warp) {
  const isa::RareEvents rare = std::exchange(step_.rare, {});
  count(warp, [&](Counters& counters) {
    counters[Counter::divergent_branches] += rare.diverged ? 1 : 0;
    for (std::size_t i = 0; i < isa::kOperationCount; ++i) {
      counters[kOperationCounters(isa::Operation(i), OperationCount::predicated_off)] += rare.predicated_off[i];
    }
  });
}

}  // namespace warpline
