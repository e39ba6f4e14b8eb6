#include "warpline/sm/load_store_unit.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::uint64_t kNoTag = ~std::uint64_t{0};
constexpr Cycle kWriteBackCycles = 2;

AccessKind kind_of(isa::Action action) {
  if (action == isa::Action::atomic) return AccessKind::atomic;
  return action == isa::Action::store ? AccessKind::write : AccessKind::read;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(Chip& chip, const SmConfig& config, Clocked& sm, InitiatorPort& to_l1, TracePool& pool)
    : outbox_(sm),
      queue_passes_(config.load_store_queue - 1),
      to_l1_(to_l1),
      chip_(chip),
      config_(config),
      constant_tags_(config.constant_cache_bytes / config.constant_line_bytes, kNoTag),
      pool_(pool) {}

void LoadStoreUnit::shuffle(Warp& warp, const isa::Instruction& instruction, Cycle now) {
  warp.scoreboard.set(instruction.writes, occupy(1, now) + config_.unit(isa::Unit::load_store).latency);
}

void LoadStoreUnit::access(Warp& warp, const TracedRun& run, Counters& counters, Cycle now) {
  const isa::Instruction& instruction = *run.begin;
  Cycle ready = now + 1;
  if (run.shared_passes != 0) {
    ++counters[Counter::shared_accesses];
    counters[Counter::shared_wavefronts] += run.shared_passes;
    ready = occupy(run.shared_passes, now) + config_.unit(isa::Unit::load_store).latency;
  }
  for (unsigned i = 0; i < run.lines; ++i) {
    const auto line = warp.trace.take<TracedLine>(pool_);
    AccessTag tag{warp.kernel, kind_of(instruction.action), line.space, line.bypasses_l1};
    if (line.space == isa::Space::constant) {
      ready = std::max(ready, access_constant(line, tag, counters, now));
    } else {
      tag.atomic_rounds = line.turns;
      request(tag, line.address, line.bytes(), occupy(1, now));
    }
  }

  if (pending_[unused_pending_.back()].requests == 0) {
    warp.scoreboard.set(instruction.writes, ready);
  } else {
    await_requests(warp, instruction.writes, ready);
  }
}

void LoadStoreUnit::invalidate(Warp& warp, std::uint32_t shared_kib, Cycle now) {
  std::ranges::fill(constant_tags_, kNoTag);
  const AccessTag tag{
      .kernel = warp.kernel, .kind = AccessKind::invalidate_l1, .shared_kib = static_cast<std::uint16_t>(shared_kib)};
  request(tag, 0, 0, occupy(1, now));
  await_requests(warp, {}, now);
}

Cycle LoadStoreUnit::occupy(unsigned passes, Cycle now) {
  free_from_ = std::max(free_from_, now) + passes;
  return free_from_ - 1;
}

// The constant cache serves one address a pass.
Cycle LoadStoreUnit::access_constant(const TracedLine& line, const AccessTag& tag, Counters& counters, Cycle now) {
  counters[Counter::constant_requests] += line.turns;
  const Cycle last_pass = occupy(line.turns, now);
  const unsigned fill_bytes = std::min(config_.constant_line_bytes, chip_.config.line_bytes);
  for (unsigned offset = 0; offset < chip_.config.line_bytes; offset += fill_bytes) {
    const std::uint64_t number = (line.address + offset) >> std::countr_zero(config_.constant_line_bytes);
    std::uint64_t& held = constant_tags_[number & (constant_tags_.size() - 1)];
    if (held == number || (line.bytes() & byte_range(offset, fill_bytes)) == 0) continue;
    held = number;
    ++counters[Counter::constant_misses];
    request(tag, line.address, byte_range(offset, fill_bytes), last_pass);
  }
  return last_pass + config_.constant_latency;
}

void LoadStoreUnit::request(const AccessTag& tag, std::uint64_t line, ByteMask bytes, Cycle due) {
  Request& made = chip_.requests.make(tag, line, bytes);
  made.cookie = unused_pending_.back();
  ++pending_[made.cookie].requests;
  outbox_.push(made, due);
}

void LoadStoreUnit::await_requests(Warp& warp, const Destinations& destinations, Cycle not_before) {
  Pending& pending = pending_[unused_pending_.back()];
  pending = {&warp, destinations, not_before, pending.requests};
  warp.scoreboard.set(destinations, kNever);
  ++warp.accesses_in_flight;
  ++warp.block->accesses_in_flight;

  unused_pending_.pop_back();
  if (unused_pending_.empty()) {
    unused_pending_.push_back(pending_.size());
    pending_.emplace_back();
  }
}

Warp* LoadStoreUnit::complete(Request& response, Cycle now) {
  const std::uint32_t cookie = response.cookie;
  chip_.requests.retire(response);
  Pending& pending = pending_[cookie];
  if (--pending.requests != 0) return nullptr;

  unused_pending_.push_back(cookie);
  Warp& warp = *pending.warp;
  warp.scoreboard.set(pending.destinations, std::max(pending.not_before, now + kWriteBackCycles));
  --warp.accesses_in_flight;
  --warp.block->accesses_in_flight;
  return &warp;
}

}  // namespace warpline
