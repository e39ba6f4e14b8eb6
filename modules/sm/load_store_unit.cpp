#include "warpline/sm/load_store_unit.h"

#include <algorithm>

#include "warpline/sm/shared_banks.h"

namespace warpline {
namespace {

using isa::Space;

constexpr std::uint64_t kNoTag = ~std::uint64_t{0};
constexpr unsigned kWordBytes = 4;
constexpr Cycle kWriteBackCycles = 2;
constexpr unsigned kLocalMemoryShare = 16;  // Local memory lives in the top sixteenth of the device's.

AccessKind kind_of(isa::Action action) {
  if (action == isa::Action::atomic) return AccessKind::atomic;
  return action == isa::Action::store ? AccessKind::write : AccessKind::read;
}

}  // namespace

LoadStoreUnit::LoadStoreUnit(Chip& chip, const SmConfig& config, unsigned sm_index, Clocked& sm, InitiatorPort& to_l1)
    : outbox_(sm),
      queue_passes_(config.load_store_queue - 1),
      to_l1_(to_l1),
      chip_(chip),
      config_(config),
      constant_tags_(config.constant_cache_bytes / config.constant_line_bytes, kNoTag),
      sm_index_(sm_index),
      coalescer_(chip.config.line_bytes) {}

void LoadStoreUnit::shuffle(Warp& warp, const isa::Instruction& instruction, Cycle now) {
  warp.scoreboard.set(instruction.writes, occupy(1, now) + config_.unit(isa::Unit::load_store).latency);
}

void LoadStoreUnit::access(Warp& warp, const isa::Instruction& instruction, const isa::MemoryAccess& access,
                           Cycle now) {
  Counters& counters = chip_.ledger.charge(warp.kernel);
  const AccessTag tag{.kernel = warp.kernel, .kind = kind_of(instruction.action), .bypasses_l1 = access.bypasses_l1};
  Cycle ready = now + 1;
  if (access.lanes_in(Space::shared) != 0) ready = access_shared(instruction, access, counters, now);
  if (access.lanes_in(Space::constant) != 0) ready = std::max(ready, access_constant(access, tag, counters, now));
  if (access.lanes_in(Space::local) != 0) access_local(warp, access, tag, now);
  if (access.lanes_in(Space::global) != 0) request_lines(access, access.lanes_in(Space::global), tag, now);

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

Cycle LoadStoreUnit::access_shared(const isa::Instruction& instruction, const isa::MemoryAccess& access,
                                   Counters& counters, Cycle now) {
  const unsigned passes = instruction.action == isa::Action::atomic
                              ? shared_atomic_wavefronts(access, config_.shared_banks)
                              : shared_wavefronts(access, config_.shared_banks);
  ++counters[Counter::shared_accesses];
  counters[Counter::shared_wavefronts] += passes;
  return occupy(passes, now) + config_.unit(isa::Unit::load_store).latency;
}

// The constant cache serves one address a pass.
Cycle LoadStoreUnit::access_constant(const isa::MemoryAccess& access, AccessTag tag, Counters& counters, Cycle now) {
  tag.space = Space::constant;
  const unsigned fill_bytes = std::min(config_.constant_line_bytes, chip_.config.line_bytes);
  Cycle last_pass = now;
  for (const Coalescer::Line& line : coalescer_.lines(access, access.lanes_in(Space::constant))) {
    const unsigned addresses = (std::popcount(line.halves[0]) + std::popcount(line.halves[1])) / access.bytes;
    counters[Counter::constant_requests] += addresses;
    last_pass = occupy(addresses, now);
    for (unsigned offset = 0; offset < chip_.config.line_bytes; offset += fill_bytes) {
      const std::uint64_t number = (line.address + offset) >> std::countr_zero(config_.constant_line_bytes);
      std::uint64_t& held = constant_tags_[number & (constant_tags_.size() - 1)];
      if (held == number || (line.bytes() & byte_range(offset, fill_bytes)) == 0) continue;
      held = number;
      ++counters[Counter::constant_misses];
      request(tag, line.address, byte_range(offset, fill_bytes), last_pass);
    }
  }
  return last_pass + config_.constant_latency;
}

// A warp's lanes are interleaved word by word, so lanes that use the same variable coalesce.
void LoadStoreUnit::access_local(const Warp& warp, const isa::MemoryAccess& access, const AccessTag& tag, Cycle now) {
  const SmResources& sm = config_.resources;
  const std::uint64_t row_bytes = sm.warp_width * kWordBytes;
  const std::uint64_t warp_rows = divide_up(warp.block->launch->info->local_bytes, kWordBytes);
  const std::uint64_t warp_number =
      sm_index_ * round_up(sm.max_warps, sm.sub_cores) + warp.slot * sm.sub_cores + warp.sub_core;
  const std::uint64_t area_bytes = chip_.memory.capacity() / kLocalMemoryShare;
  const std::uint64_t base = chip_.memory.capacity() - area_bytes;
  const std::uint64_t warp_offset = warp_number * warp_rows * row_bytes;

  const isa::LaneMask lanes = access.lanes_in(Space::local);
  AccessTag local_tag = tag;
  local_tag.space = Space::local;
  isa::MemoryAccess word;
  word.bytes = std::min<unsigned>(access.bytes, kWordBytes);
  for (unsigned part = 0; part < access.bytes; part += kWordBytes) {
    for_each_bit(lanes, [&](unsigned lane) {
      const std::uint64_t offset = access.address_of(lane) + part;
      const std::uint64_t at = warp_offset + offset / kWordBytes * row_bytes + lane * kWordBytes + offset % kWordBytes;
      word.address[lane] = base + (at < area_bytes ? at : at % area_bytes);
    });
    request_lines(word, lanes, local_tag, now);
  }
}

void LoadStoreUnit::request_lines(const isa::MemoryAccess& access, isa::LaneMask lanes, AccessTag tag, Cycle now) {
  for (const Coalescer::Line& line : coalescer_.lines(access, lanes)) {
    if (tag.kind == AccessKind::atomic) tag.atomic_rounds = coalescer_.most_lanes_on_one_address(access, lanes, line);
    request(tag, line.address, line.bytes(), occupy(1, now));
  }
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
