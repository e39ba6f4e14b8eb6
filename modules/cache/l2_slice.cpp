#include "warpline/cache/l2_slice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "warpline/core/bits.h"
#include "warpline/core/untimed_blocks.h"

namespace warpline {
namespace {

/// How far tag searches may run ahead of the data banks.
constexpr Cycle kBankBacklog = 32;

/// Long enough that a burst of far requests holds up no near ones.
constexpr Cycle kFarBacklog = 256;

// The parts of `latency` that pass before a request is looked up, and before a fill's waiters are.
// The host prefetches meanwhile.
constexpr Cycle kLookupCycles = 1;
constexpr Cycle kReleaseCycles = 2;

std::uint64_t lines_of_slice(const L2Config& config, unsigned line_bytes, unsigned slices) {
  const std::uint64_t lines = config.size_kib * kKiB / line_bytes / slices;
  return std::max<std::uint64_t>(lines - lines % (config.partitions * config.ways), 1);
}

/// A slice with no cache has no banks to wait for either, and no use for sectors that were not asked for.
L2Config in_effect(L2Config config) {
  if (config.size_kib != 0) return config;
  config.write_miss = "no_allocate";
  config.latency = kLeastCacheLatency;
  config.bytes_per_cycle = 4096;
  config.fill_bytes = kSectorBytes;
  config.partitions = 1;
  config.multicast_lines = 0;
  return config;
}

/// For which the lanes of an atomic wait for each other.
Cycle turn_cycles(const AccessTag& tag, Cycle round_cycles) {
  return tag.kind == AccessKind::atomic ? (std::max<unsigned>(tag.atomic_rounds, 1) - 1) * round_cycles : 0;
}

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, Island& island, const L2Config& config, const AddressMap& map,
                 unsigned index)
    : L2Slice(island, name, in_effect(config), map, index) {}

L2Slice::L2Slice(Island& island, const sc_core::sc_module_name& name, const L2Config& config, const AddressMap& map,
                 unsigned index)
    : sc_module(name),
      Clocked(island.clock(Domain::l2)),
      from_noc("from_noc", island.chip, *this, {kLookupCycles, config.queue_depth}),
      to_dram("to_dram", island.chip, *this, {kReleaseCycles - 1, config.queue_depth}),
      island_(island),
      index_(index),
      map_(map),
      slice_bits_(std::bit_width(map.slices() - 1)),
      partition_mask_(config.partitions - 1),
      latency_(config.latency),
      far_latency_(config.far_latency),
      atomic_latency_(config.atomic_latency),
      atomic_round_cycles_(config.atomic_round_cycles),
      dirty_ways_(config.write == "through" ? 0 : std::ceil(config.dirty_share * config.ways)),
      is_absent_(config.size_kib == 0),
      allocates_writes_(config.write_miss != "no_allocate"),
      writes_fetch_(config.write_miss == "fetch"),
      free_reads_(config.pending_reads),
      banks_(config.bytes_per_cycle / kSectorBytes),
      far_link_(config.far_share * config.bytes_per_cycle / kSectorBytes),
      just_read_(config.multicast_lines),
      tags_(lines_of_slice(config, island.chip.config.line_bytes, map.slices()), config.ways, config.replacement,
            config.set_hash),
      dirty_(tags_.sets()),
      pieces_(tags_.sets(), config.ways) {
  if (config.flush_before_kernel) owners_.emplace(tags_.sets());
  const unsigned granule = std::min(config.fill_bytes, island.chip.config.line_bytes) / kSectorBytes;
  for (unsigned missing = 0; missing < fills_.size(); ++missing) {
    for_each_bit(missing, [&](unsigned sector) { fills_[missing] |= low_bits(granule) << (sector & -granule); });
  }
  from_noc.show_arrivals_to<&L2Slice::prefetch_tags>(*this);
  to_dram.show_arrivals_to<&L2Slice::prefetch_miss>(*this);
}

// The tag includes the line's home slice, in case a foreign NoC maps addresses in another way, and its home partition.
inline TagArray::Key L2Slice::key_of(std::uint64_t line) const {
  const auto [slice, index] = map_.place_of(line);
  const auto [set, tag] = tags_.key_of(index);
  return {set, (tag << partition_mask_ | (set & partition_mask_)) << slice_bits_ | slice};
}

std::uint64_t L2Slice::line_at(TagArray::Key key) const {
  const auto slice = static_cast<unsigned>(key.tag & low_bits(slice_bits_));
  return map_.line_at({slice, tags_.number_of({key.set, key.tag >> slice_bits_ >> partition_mask_})});
}

void L2Slice::prefetch_tags(const Request& request) {
  const TagArray::Key key = key_of(request.line);
  tags_.prefetch(key);
  dirty_.prefetch(key.set);
  pieces_.prefetch(key.set, request);
  if (partition_mask_ != 0) tags_.prefetch(copy_of(key));
}

inline unsigned L2Slice::use(TagArray::Key key, KernelId kernel, const auto& clean) {
  const unsigned way = tags_.use(key, clean, /*fills_gaps=*/partition_mask_ != 0);
  if (owners_) claim(owners_->of(key.set, way), key.set, way, kernel);
  return way;
}

inline unsigned L2Slice::use(TagArray::Key key, KernelId kernel) {
  return use(key, kernel, [&](unsigned victim) { write_back(key.set, victim, kernel); });
}

void L2Slice::tick(Cycle now) {
  if (!released_.empty() || to_dram.due(now) != nullptr) take_fills(now);
  from_noc.respond_from(far_answers_, now);
  from_noc.respond_from(atomic_answers_, now);
  from_noc.respond_from(answers_, now);
  send_to_dram(now);
  while (const Request* request = from_noc.due(now)) {
    if (!can_serve(*request, now)) {
      prefetch_tags(*request);  // Again, as the stall may outlast what was fetched on arrival.
      return;
    }
    serve(from_noc.pop(), now);
    send_to_dram(now);
  }
}

inline void L2Slice::take_fills(Cycle now) {
  for (; !released_.empty(); ++free_reads_) {
    Request& request = released_.pop();
    answer(request, now + latency_ - kReleaseCycles, partition_mask_ != 0 && is_far(request, key_of(request.line)));
  }
  while (to_dram.due(now) != nullptr) {
    Request& response = to_dram.pop();
    if (response.tag.kind == AccessKind::read) misses_.arrived(response.miss_slot, response.sectors, released_);
    island_.requests.retire(response);
  }
  if (!released_.empty()) wake_at(now + 1);
}

inline bool L2Slice::can_serve(const Request& request, Cycle now) {
  if (!from_noc.can_send(now) || !outbox_.empty() || free_reads_ == 0) {
    failures_.failed(request, free_reads_ == 0 ? CacheCount::no_miss_entry : CacheCount::no_queue_room, now,
                     /*behind_write=*/!outbox_.empty() && outbox_.front().tag.kind == AccessKind::write);
    return false;
  }
  failures_.ended(request, now);
  if (banks_.free_at() > now + kBankBacklog) {
    wake_at(banks_.free_at());
  } else if (far_link_.free_at() > now + kFarBacklog) {
    wake_at(far_link_.free_at() - kFarBacklog);
  } else {
    return true;
  }
  return false;
}

[[gnu::flatten]] void L2Slice::serve(Request& request, Cycle now) {
  const AccessKind kind = request.tag.kind;
  const unsigned sectors = !just_read_.empty() && is_multicast(request) ? 0 : request.sector_count();
  const Cycle taking_turns = turn_cycles(request.tag, atomic_round_cycles_);
  const Cycle due = banks_.reserve(now, sectors, taking_turns) + taking_turns + latency_ - kLookupCycles;
  if (kind == AccessKind::invalidate_l1) {
    answer(request, due, /*from_afar=*/false);
    return;
  }

  const TagArray::Key home = key_of(request.line);
  if (kind == AccessKind::atomic) {
    island_.accounts().account(request.tag.kernel).count_atomic_cycles(index_, 1 + taking_turns);
  }
  if (kind != AccessKind::read && partition_mask_ != 0) tags_.drop(copy_of(home));
  if (goes_past(request, home)) {
    pass_on(request, due, is_far(request, home));
  } else if (is_far(request, home)) {
    serve_from_afar(request, home, due, now);
  } else {
    serve_at(home, use(home, request.tag.kernel), request, due, /*from_afar=*/false);
  }
}

[[gnu::noinline]] void L2Slice::pass_on(Request& request, Cycle due, bool from_afar) {
  const AccessTag& tag = request.tag;
  count(request, {});
  if (tag.kind != AccessKind::read) write_to_dram(request.line, request.sectors, tag.kernel, tag.kernel);
  if (tag.kind == AccessKind::write) return answer(request, due, from_afar);
  std::uint32_t no_tag = 0;
  TagArray::Sectors sectors{};
  MissTable::Slot miss = MissTable::kNone;
  fetch(request, {no_tag, sectors, miss}, request.sectors);
  --free_reads_;
  misses_.wait(miss, request);
}

[[gnu::noinline]] bool L2Slice::is_multicast(const Request& request) {
  std::uint64_t& held = just_read_[map_.place_of(request.line).index % just_read_.size()];
  const std::uint64_t read = request.tag.kind == AccessKind::read ? request.line | request.sectors : 0;
  return std::exchange(held, read) == read && read != 0;
}

// A copy shares its home's entry among the misses, so whoever finds it too early waits for the same fill.
[[gnu::noinline]] void L2Slice::serve_from_afar(Request& request, TagArray::Key home, Cycle due, Cycle now) {
  const auto go_home = [&] {
    const Cycle across = far_link_.reserve(now, request.sector_count()) + latency_ - kLookupCycles;
    return serve_at(home, use(home, request.tag.kernel), request, std::max(due, across), /*from_afar=*/true);
  };
  if (request.tag.kind != AccessKind::read) {
    go_home();
    return;
  }
  const TagArray::Key near = copy_of(home);
  const unsigned way = use(near, request.tag.kernel);
  const TagArray::Line copy = tags_.line(near.set, way);
  if ((request.sectors & ~copy.sectors.present) == 0) {
    serve_at(near, way, request, due, /*from_afar=*/false);
  } else {
    copy.sectors.present |= request.sectors;
    copy.miss = go_home().miss;
  }
}

inline TagArray::Line L2Slice::serve_at(TagArray::Key key, unsigned way, Request& request, Cycle due, bool from_afar) {
  const TagArray::Line line = tags_.line(key.set, way);
  const SectorMask coming = request.sectors & misses_.pending(line.miss, request.line);
  count(request, {line.sectors.present, coming});
  if (request.tag.kind != AccessKind::read) {
    write(key.set, way, request, [&](unsigned oldest) { write_back(key.set, oldest, request.tag.kernel); });
  }
  const SectorMask missing = request.sectors & ~line.sectors.present;
  if (request.tag.kind == AccessKind::write ? !writes_fetch_ || missing == 0 : (missing | coming) == 0) {
    answer(request, due, from_afar);
    return line;
  }
  if (missing != 0) fetch(request, line, missing);
  --free_reads_;
  misses_.wait(line.miss, request);
  return line;
}

void L2Slice::keep_clean(std::uint64_t line, SectorMask sectors) {
  const TagArray::Key home = key_of(line);
  if (partition_mask_ != 0) tags_.drop(copy_of(home));
  const unsigned way = use(home, kNoKernel, [&](unsigned victim) { forget(home.set, victim); });
  tags_.line(home.set, way).sectors.present |= sectors;
}

void L2Slice::warm(const Request& request, CacheTraffic& traffic) {
  if (request.tag.kind == AccessKind::atomic) {
    if (traffic.atomic_cycles.empty()) traffic.atomic_cycles.resize(map_.slices());
    traffic.atomic_cycles[index_] += 1 + turn_cycles(request.tag, atomic_round_cycles_);
  }
  const TagArray::Key key = key_of(request.line);
  if (goes_past(request, key)) {
    if (request.tag.kind != AccessKind::read) traffic.write_backs[request.tag.kernel] += request.sector_count();
    if (request.tag.kind != AccessKind::write) traffic.fills += request.sector_count();
    return;
  }
  const auto clean = [&](unsigned victim) {
    TagArray::Sectors& sectors = tags_.line(key.set, victim).sectors;
    dirty_.for_each_writer(key.set, victim, sectors.dirty, [&](KernelId writer, SectorMask written) {
      traffic.write_backs[writer] += std::popcount(written);
    });
    sectors.dirty = 0;
  };
  const unsigned way = use(key, request.tag.kernel, clean);
  if (request.tag.kind != AccessKind::read) write(key.set, way, request, clean);
  if (request.tag.kind == AccessKind::write && !writes_fetch_) return;
  TagArray::Sectors& sectors = tags_.line(key.set, way).sectors;
  const SectorMask fetched = fills_[request.sectors & ~sectors.present] & ~sectors.present;
  sectors.present |= fetched;
  traffic.fills += std::popcount(fetched);
}

inline void L2Slice::count(const Request& request, Lookup found) {
  const AccessKind kind = request.tag.kind;
  island_.accounts().count(request.tag.kernel, index_, [&](Counters& counters) {
    count_outcomes(counters, kL2Counters, request, found);
    counters[Counter::l2_missed_requests] += (request.sectors & ~found.present) != 0 ? 1 : 0;
    if (kind == AccessKind::read) {
      counters[Counter::l2_read_sectors] += request.sector_count();
      counters[Counter::l2_read_hits] += std::popcount<SectorMask>(request.sectors & found.present);
    } else {
      counters[kind == AccessKind::write ? Counter::l2_write_sectors : Counter::l2_atomic_sectors] +=
          request.sector_count();
    }
  });
}

inline void L2Slice::fetch(const Request& request, const TagArray::Line& line, SectorMask missing) {
  const SectorMask fetched = fills_[missing] & ~line.sectors.present;
  line.sectors.present |= fetched;
  misses_.expect(line.miss, request.line, fetched);
  Request& fill = island_.requests.make({.kernel = request.tag.kernel}, request.line, bytes_of(fetched));
  fill.miss_slot = line.miss;
  island_.accounts().count(request.tag.kernel, index_, Counter::l2_fill_sectors, fill.sector_count());
  banks_.reserve(clock().now(), fill.sector_count());
  outbox_.push_front(fill);  // Ahead of the write-back, for which nothing waits.
}

inline void L2Slice::write(std::uint32_t set, unsigned way, const Request& request, const auto& clean) {
  TagArray::Sectors& sectors = tags_.line(set, way).sectors;
  dirty_.note_writer(set, way, sectors.dirty, request);
  if (request.tag.kind == AccessKind::write) {
    pieces_.write(set, way, sectors, request);
  } else {
    sectors.dirty |= request.sectors;  // An atomic fetches what it lacks.
  }

  if (dirty_ways_ >= tags_.lines_in(set)) return;
  const unsigned oldest = dirty_.written_before(set, dirty_ways_);
  if (oldest < tags_.lines_in(set)) clean(oldest);
}

[[gnu::noinline]] void L2Slice::write_back(std::uint32_t set, unsigned way, KernelId evictor) {
  const TagArray::Line line = tags_.line(set, way);
  dirty_.for_each_writer(set, way, line.sectors.dirty, [&](KernelId writer, SectorMask sectors) {
    write_to_dram(line_at({set, line.tag}), sectors, writer, evictor);
    banks_.reserve(clock().now(), std::popcount(sectors));
  });
  line.sectors.dirty = 0;
}

inline void L2Slice::write_to_dram(std::uint64_t line, SectorMask sectors, KernelId writer, KernelId evictor) {
  island_.accounts().charge(writer)[Counter::l2_writeback_sectors] += std::popcount(sectors);
  island_.accounts().count(evictor, index_, [sectors](Counters& counters) {
    ++counters[Counter::l2_eviction_lines];
    counters[Counter::l2_eviction_sectors] += std::popcount(sectors);
  });
  Request& request = island_.requests.make({.kernel = writer, .kind = AccessKind::write}, line, bytes_of(sectors));
  request.miss_slot = MissTable::kNone;
  outbox_.push_back(request);
}

inline void L2Slice::send_to_dram(Cycle now) {
  while (!outbox_.empty() && to_dram.can_send(now)) to_dram.send(outbox_.pop());
}

inline void L2Slice::answer(Request& request, Cycle due, bool from_afar) {
  if (from_afar) {
    far_answers_.push(request, due + far_latency_ + (request.tag.kind == AccessKind::atomic ? atomic_latency_ : 0));
  } else if (request.tag.kind == AccessKind::atomic) {
    atomic_answers_.push(request, due + atomic_latency_);
  } else {
    answers_.push(request, due);
  }
}

void L2Slice::claim(KernelId& owner, std::uint32_t set, unsigned way, KernelId kernel) {
  if (owner >= kernel && tags_.line(set, way).sectors.any()) return;
  forget(set, way);
  owner = kernel;
}

void L2Slice::forget(std::uint32_t set, unsigned way) {
  const TagArray::Line line = tags_.line(set, way);
  dirty_.for_each_writer(set, way, line.sectors.dirty, [this](KernelId writer, SectorMask sectors) {
    Counters& counters = island_.accounts().charge(writer);
    counters[Counter::l2_writeback_sectors] += std::popcount(sectors);
    counters[Counter::dram_write_sectors] += std::popcount(sectors);
  });
  line.sectors = {};
  line.miss = MissTable::kNone;
}

void L2Slice::flush() {
  tags_.for_each_line([this](std::uint32_t set, unsigned way) { forget(set, way); });
  tags_.clear();
}

void L2Slice::kernel_started(const KernelRun& run) {
  LineOwners& owners = owners_.value();
  if (owners.any_running()) {
    tags_.for_each_line([&](std::uint32_t set, unsigned way) {
      if (tags_.line(set, way).sectors.any() && !owners.owner_is_running(set, way)) forget(set, way);
    });
  } else {
    flush();
  }
  owners.started(run.id);
}

}  // namespace warpline
