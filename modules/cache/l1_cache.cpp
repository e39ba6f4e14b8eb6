#include "warpline/cache/l1_cache.h"

#include <algorithm>
#include <bit>

namespace warpline {

L1Cache::L1Cache(const sc_core::sc_module_name& name, Chip& chip, const L1Config& config)
    : sc_module(name),
      Clocked(chip.clock(Domain::core)),
      from_sm("from_sm", chip, *this, {.depth = config.queue_depth}),
      to_noc("to_noc", chip, *this, {.depth = config.queue_depth}),
      chip_(chip),
      line_shift_(std::countr_zero(chip.config.line_bytes)),
      latency_(config.latency),
      size_kib_(config.size_kib),
      free_reads_(config.pending_reads),
      port_(config.bytes_per_cycle / kSectorBytes),
      tags_(config.size_kib * kKiB >> line_shift_, config.ways, config.replacement) {
  from_sm.offer_arrivals_to<&L1Cache::take_request>(*this);
  to_noc.offer_arrivals_to<&L1Cache::take_response>(*this);
}

void L1Cache::tick(Cycle now) {
  from_sm.respond_from(answers_, now);
  to_noc.offer_waiting(now);
  from_sm.offer_waiting(now);
}

bool L1Cache::take_request(Request& request, Cycle now) {
  if (!from_sm.can_send(now)) return false;  // Otherwise answers would pile up without bound.
  if (port_.free_at() > now) {
    wake_at(port_.free_at());
    return false;
  }
  const unsigned sectors = request.sector_count();
  if (request.tag.kind == AccessKind::invalidate_l1) {
    invalidate(request, now);
  } else if (request.tag.kind == AccessKind::read ? !read(request, now) : !write_through(request, now)) {
    return false;
  }
  port_.reserve(now, std::max(sectors, 1U));
  return true;
}

bool L1Cache::read(Request& request, Cycle now) {
  if (request.tag.bypasses_l1) {
    if (!to_noc.can_send(now)) return false;
    count_read(request, request.sectors);
    send(request, MissTable::kNone, false);
    return true;
  }

  const auto lookup = tags_.find(request.line, request.line >> line_shift_);
  SectorMask missing = request.sectors;
  SectorMask coming = 0;
  if (lookup.line != nullptr) {
    missing &= ~lookup.line->present;
    coming = request.sectors & misses_.pending(lookup.line->miss, request.line);
  }
  const bool must_wait = (missing | coming) != 0;
  if ((must_wait && free_reads_ == 0) || (missing != 0 && !to_noc.can_send(now))) return false;

  count_read(request, missing);
  Line& line = tags_.use(lookup, request.line, [](const Line& /*clean*/) {});
  if (!must_wait) {
    answers_.push(request, now + latency_);
    return true;
  }

  --free_reads_;
  if (missing != 0) {
    line.present |= missing;
    misses_.expect(line.miss, request.line, missing);
  }
  if (missing == request.sectors) {  // It can be its own fill.
    send(request, line.miss, false);
    return true;
  }
  request.due = now + latency_;
  misses_.wait(line.miss, request);
  if (missing != 0) send(chip_.requests.make(request.tag, request.line, bytes_of(missing)), line.miss, true);
  return true;
}

void L1Cache::count_read(const Request& request, SectorMask missing) {
  Counters& counters = chip_.ledger.charge(request.tag.kernel);
  const unsigned fetched = std::popcount(missing);
  if (request.tag.space == isa::Space::constant) {
    counters[Counter::constant_fill_sectors] += fetched;
    return;
  }
  ++counters[Counter::l1_requests];
  counters[Counter::l1_load_sectors] += request.sector_count();
  counters[Counter::l1_load_hits] += request.sector_count() - fetched;
  counters[Counter::l1_miss_sectors] += fetched;
}

bool L1Cache::write_through(Request& request, Cycle now) {
  if (!to_noc.can_send(now)) return false;
  const bool is_store = request.tag.kind == AccessKind::write;
  Counters& counters = chip_.ledger.charge(request.tag.kernel);
  ++counters[Counter::l1_requests];
  counters[is_store ? Counter::l1_store_sectors : Counter::l1_atomic_sectors] += request.sector_count();

  const SectorMask whole = sectors_covered(request.bytes);
  if (is_store && whole != 0 && !request.tag.bypasses_l1) {
    const auto lookup = tags_.find(request.line, request.line >> line_shift_);
    tags_.use(lookup, request.line, [](const Line& /*clean*/) {}).present |= whole;
  }
  send(request, MissTable::kNone, false);
  return true;
}

void L1Cache::invalidate(Request& request, Cycle now) {
  const std::uint32_t kib = size_kib_ - std::min<std::uint32_t>(request.tag.shared_kib, size_kib_);
  tags_.resize(kib * kKiB >> line_shift_);
  answers_.push(request, now + 1);
}

void L1Cache::send(Request& request, MissTable::Slot slot, bool is_fill) {
  request.miss_slot = slot;
  request.is_fill = is_fill;
  to_noc.send(request);
}

bool L1Cache::take_response(Request& response, Cycle now) {
  if (!from_sm.can_send(now)) return false;
  const MissTable::Slot slot = response.miss_slot;
  const SectorMask sectors = response.sectors;
  const bool was_full = free_reads_ == 0;
  if (response.is_fill) {
    chip_.requests.retire(response);
  } else {
    free_reads_ += slot != MissTable::kNone ? 1 : 0;
    from_sm.respond(response);
  }
  if (slot == MissTable::kNone) return true;

  misses_.arrived(slot, sectors, [&](Request& waiter) {
    ++free_reads_;
    if (waiter.due <= now && from_sm.can_send(now)) {
      from_sm.respond(waiter);
    } else {
      answers_.push(waiter, waiter.due);
    }
  });
  if (was_full) wake_soon();
  return true;
}

}  // namespace warpline
