#include "warpline/cache/l2_slice.h"

#include <algorithm>
#include <bit>

#include "warpline/core/bits.h"

namespace warpline {
namespace {

/// How far tag searches may run ahead of the data banks.
constexpr Cycle kBankBacklog = 32;

std::uint64_t lines_per_slice(const Chip& chip, const L2Config& config, const AddressMap& map) {
  return config.size_kib * kKiB / chip.config.line_bytes / map.slices();
}

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, Chip& chip, const L2Config& config, const AddressMap& map)
    : sc_module(name),
      Clocked(chip.clock(Domain::l2)),
      from_noc("from_noc", chip, *this, {.depth = config.queue_depth}),
      to_dram("to_dram", chip, *this, {.depth = config.queue_depth}),
      chip_(chip),
      map_(map),
      latency_(config.latency),
      atomic_latency_(config.atomic_latency),
      atomic_round_cycles_(config.atomic_round_cycles),
      free_reads_(config.pending_reads),
      banks_(config.bytes_per_cycle / kSectorBytes),
      tags_(lines_per_slice(chip, config, map), config.ways, config.replacement),
      written_(std::make_unique_for_overwrite<ByteMask[]>(lines_per_slice(chip, config, map))) {
  const unsigned granule = std::min(config.fill_bytes, chip.config.line_bytes) / kSectorBytes;
  for (unsigned missing = 0; missing < fills_.size(); ++missing) {
    for_each_bit(missing, [&](unsigned sector) { fills_[missing] |= low_bits(granule) << (sector & -granule); });
  }
  from_noc.offer_arrivals_to<&L2Slice::take_request>(*this);
  to_dram.offer_arrivals_to<&L2Slice::take_response>(*this);
}

void L2Slice::tick(Cycle now) {
  from_noc.respond_from(atomic_answers_, now);
  from_noc.respond_from(answers_, now);
  send_to_dram(now);
  to_dram.offer_waiting(now);
  from_noc.offer_waiting(now);
}

bool L2Slice::take_request(Request& request, Cycle now) {
  if (!from_noc.can_send(now) || !outbox_.empty() || free_reads_ == 0) return false;
  if (banks_.free_at() > now + kBankBacklog) {
    wake_at(banks_.free_at());
    return false;
  }
  const AccessKind kind = request.tag.kind;
  const unsigned sectors = request.sector_count();
  const Cycle rounds = kind == AccessKind::atomic ? std::max<unsigned>(request.tag.atomic_rounds, 1) : 1;
  const Cycle taking_turns = (rounds - 1) * atomic_round_cycles_;
  const Cycle due = banks_.reserve(now, sectors, taking_turns) + taking_turns + latency_;
  if (kind == AccessKind::invalidate_l1) {
    answer(request, due);
    return true;
  }

  const auto lookup = tags_.find(request.line, map_.index_in_slice(request.line));
  Line& line = tags_.use(lookup, request.line, [this](const Line& victim) { write_back(victim); });
  Counters& counters = chip_.ledger.charge(request.tag.kernel);
  if (kind == AccessKind::read) {
    counters[Counter::l2_read_sectors] += sectors;
    counters[Counter::l2_read_hits] += std::popcount<SectorMask>(request.sectors & line.present);
    read(request, line, due);
  } else if (kind == AccessKind::write) {
    counters[Counter::l2_write_sectors] += sectors;
    write(request, line);
    answer(request, due);
  } else {
    counters[Counter::l2_atomic_sectors] += sectors;
    mark_dirty(request, line);
    read(request, line, due);
  }
  send_to_dram(now);
  return true;
}

void L2Slice::read(Request& request, Line& line, Cycle due) {
  const SectorMask missing = request.sectors & ~line.present;
  const SectorMask coming = request.sectors & misses_.pending(line.miss, line.address);
  if ((missing | coming) == 0) {
    answer(request, due);
    return;
  }
  if (missing != 0) fetch(request.tag.kernel, line, fills_[missing] & ~line.present);
  --free_reads_;
  request.due = due;
  misses_.wait(line.miss, request);
}

void L2Slice::write(const Request& request, Line& line) {
  const bool had_pieces = (line.dirty & ~line.present) != 0;
  line.present |= sectors_covered(request.bytes);
  mark_dirty(request, line);
  if ((request.sectors & ~line.present) == 0) return;

  ByteMask& written = written_[tags_.place_of(line)];
  written = had_pieces ? written | request.bytes : request.bytes;
  line.present |= sectors_covered(written);
}

void L2Slice::mark_dirty(const Request& request, Line& line) {
  line.dirty |= request.sectors;
  for_each_bit(request.sectors, [&](unsigned sector) { line.writers[sector] = request.tag.kernel; });
}

void L2Slice::fetch(KernelId kernel, Line& line, SectorMask sectors) {
  line.present |= sectors;
  misses_.expect(line.miss, line.address, sectors);
  Request& fill = chip_.requests.make({.kernel = kernel}, line.address, bytes_of(sectors));
  fill.miss_slot = line.miss;
  chip_.ledger.charge(kernel)[Counter::l2_fill_sectors] += fill.sector_count();
  outbox_.push_front(fill);  // Ahead of the write-back, for which nothing waits.
}

void L2Slice::write_back(const Line& line) {
  for (SectorMask left = line.dirty; left != 0;) {
    const KernelId writer = line.writers[std::countr_zero(left)];
    SectorMask sectors = 0;
    for_each_bit(left, [&](unsigned sector) { sectors |= unsigned{line.writers[sector] == writer} << sector; });
    left &= ~sectors;
    chip_.ledger.charge(writer)[Counter::l2_writeback_sectors] += std::popcount(sectors);
    const AccessTag tag{.kernel = writer, .kind = AccessKind::write};
    outbox_.push_back(chip_.requests.make(tag, line.address, bytes_of(sectors)));
  }
}

void L2Slice::send_to_dram(Cycle now) {
  while (!outbox_.empty() && to_dram.can_send(now)) {
    Request& request = outbox_.front();
    outbox_.pop_front();
    to_dram.send(request);
  }
}

void L2Slice::answer(Request& request, Cycle due) {
  if (request.tag.kind == AccessKind::atomic) {
    atomic_answers_.push(request, due + atomic_latency_);
  } else {
    answers_.push(request, due);
  }
}

bool L2Slice::take_response(Request& response, Cycle now) {
  if (response.tag.kind == AccessKind::read) {
    if (free_reads_ == 0) wake_soon();
    misses_.arrived(response.miss_slot, response.sectors, [&](Request& waiter) {
      ++free_reads_;
      answer(waiter, std::max(waiter.due, now + latency_));
    });
  }
  chip_.requests.retire(response);
  return true;
}

void L2Slice::flush() {
  tags_.for_each([this](const Line& line) {
    for_each_bit(line.dirty, [&](unsigned sector) {
      Counters& counters = chip_.ledger.charge(line.writers[sector]);
      ++counters[Counter::l2_writeback_sectors];
      ++counters[Counter::dram_write_sectors];
    });
  });
  tags_.clear();
}

}  // namespace warpline
