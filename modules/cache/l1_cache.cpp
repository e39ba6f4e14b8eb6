#include "warpline/cache/l1_cache.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpline {
namespace {

InboxShape pipeline_of(const L1Config& config) {
  constexpr double kLeastPerCycle = 4;  // Requests for single words take hardly any of the bandwidth.
  const std::uint32_t latency = config.size_kib == 0 ? 1 : config.latency;
  const double at_full_rate = std::ceil(latency * std::max(config.bytes_per_cycle / kSectorBytes, kLeastPerCycle));
  return {latency, static_cast<std::uint32_t>(at_full_rate) + config.queue_depth};
}

}  // namespace

L1Cache::L1Cache(const sc_core::sc_module_name& name, Island& island, const L1Config& config, unsigned index)
    : sc_module(name),
      Clocked(island.clock(Domain::core)),
      from_sm("from_sm", island.chip, *this, pipeline_of(config)),
      to_noc("to_noc", island.chip, *this, {.depth = config.queue_depth}),
      island_(island),
      index_(index),
      line_shift_(std::countr_zero(island.chip.config.line_bytes)),
      size_kib_(config.size_kib),
      stores_evict_(config.write == "evict"),
      stores_allocate_(!stores_evict_ && config.write_miss == "allocate"),
      free_reads_(config.pending_reads),
      port_(config.bytes_per_cycle),
      tags_(std::max(config.size_kib, 1U) * kKiB >> line_shift_, config.ways, config.replacement, config.set_hash),
      pieces_(tags_.sets(), config.ways) {
  from_sm.show_arrivals_to<&L1Cache::prefetch_tags>(*this);
  to_noc.show_arrivals_to<&L1Cache::prefetch_miss>(*this);
}

[[gnu::flatten]] void L1Cache::tick(Cycle now) {
  answer_misses(now);
  while (Request* request = from_sm.due(now)) {
    if (!from_sm.can_send(now) || !to_noc.can_send(now) || free_reads_ == 0) {
      failures_.failed(*request, free_reads_ == 0 ? CacheCount::no_miss_entry : CacheCount::no_queue_room, now);
      prefetch_tags(*request);  // Again, as the stall may outlast what was fetched on arrival.
      return;
    }
    failures_.ended(*request, now);
    if (port_.free_at() > now) {
      wake_at(port_.free_at());
      return;
    }
    from_sm.pop();
    port_.reserve(now,
                  std::popcount<std::uint64_t>(request->bytes) + std::popcount<std::uint64_t>(request->bytes >> 64));
    if (request->tag.kind == AccessKind::invalidate_l1) {
      invalidate(*request);
    } else if (request->tag.kind == AccessKind::read && !goes_past(*request)) {
      read(*request);
    } else {
      pass_on(*request);
    }
  }
}

inline void L1Cache::answer_misses(Cycle now) {
  while (from_sm.can_send(now)) {
    if (!released_.empty()) {
      ++free_reads_;
      from_sm.respond(released_.pop());
      continue;
    }
    if (to_noc.due(now) == nullptr) return;
    Request& response = to_noc.pop();
    if (response.miss_slot != MissTable::kNone) {
      misses_.arrived(response.miss_slot, response.sectors, released_);
      free_reads_ += response.is_fill ? 0 : 1;
    }
    if (response.is_fill) {
      island_.requests.retire(response);
    } else {
      from_sm.respond(response);
    }
  }
}

inline void L1Cache::read(Request& request) {
  const TagArray::Key key = key_of(request);
  const TagArray::Line line = tags_.line(key.set, use_way(key));
  const SectorMask missing = request.sectors & ~line.sectors.present;
  const SectorMask coming = request.sectors & misses_.pending(line.miss, request.line);
  count_read(request, {line.sectors.present, coming});
  if ((missing | coming) == 0) {
    from_sm.respond(request);
    return;
  }

  --free_reads_;
  if (missing != 0) {
    line.sectors.present |= missing;
    misses_.expect(line.miss, request.line, missing);
  }
  if (missing == request.sectors) {  // It can be its own fill.
    send(request, line.miss, false);
    return;
  }
  misses_.wait(line.miss, request);
  if (missing != 0) send(island_.requests.make(request.tag, request.line, bytes_of(missing)), line.miss, true);
}

inline void L1Cache::pass_on(Request& request) {
  if (request.tag.kind == AccessKind::read) {
    count_read(request, {});
  } else {
    const bool is_store = request.tag.kind == AccessKind::write;
    const Lookup found = is_store && !goes_past(request) ? store(request) : Lookup{};
    island_.accounts().count(request.tag.kernel, index_, [&](Counters& counters) {
      count_outcomes(counters, kL1Counters, request, found);
      ++counters[Counter::l1_requests];
      counters[is_store ? Counter::l1_store_sectors : Counter::l1_atomic_sectors] += request.sector_count();
    });
  }
  send(request, MissTable::kNone, false);
}

// As on hardware, a store hits if its line is there, whichever sectors that has.
inline Lookup L1Cache::store(const Request& request) {
  const TagArray::Key key = key_of(request);
  if (!stores_allocate_ && !tags_.holds(key)) return {};
  if (stores_evict_) {
    tags_.drop(key);
    return {request.sectors};
  }
  const unsigned way = use_way(key);
  TagArray::Sectors& sectors = tags_.line(key.set, way).sectors;
  const Lookup found{sectors.any() ? request.sectors : SectorMask{0}};
  pieces_.write(key.set, way, sectors, request);
  return found;
}

void L1Cache::invalidate(Request& request) {
  const std::uint32_t kib = size_kib_ - std::min<std::uint32_t>(request.tag.shared_kib, size_kib_);
  tags_.resize(kib * kKiB >> line_shift_);
  from_sm.respond(request);
}

inline unsigned L1Cache::use_way(TagArray::Key key) {
  return tags_.use(
      key, [](unsigned /*written through*/) {}, /*fills_gaps=*/stores_evict_);
}

inline void L1Cache::count_read(const Request& request, Lookup found) {
  const unsigned fetched = std::popcount<SectorMask>(request.sectors & ~found.present);
  island_.accounts().count(request.tag.kernel, index_, [&](Counters& counters) {
    count_outcomes(counters, kL1Counters, request, found);
    if (request.tag.space == isa::Space::constant) {
      counters[Counter::constant_fill_sectors] += fetched;
      return;
    }
    ++counters[Counter::l1_requests];
    counters[Counter::l1_load_sectors] += request.sector_count();
    counters[Counter::l1_load_hits] += request.sector_count() - fetched;
    counters[Counter::l1_miss_sectors] += fetched;
  });
}

inline void L1Cache::send(Request& request, MissTable::Slot slot, bool is_fill) {
  request.miss_slot = slot;
  request.is_fill = is_fill;
  to_noc.send(request);
}

}  // namespace warpline
