#include "warpline/command/bus_mirror.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "warpline/command/coherence.h"
#include "warpline/core/bits.h"

namespace warpline {
namespace {

constexpr std::uint64_t kBulkBytes = 1024;  // More than any warp's access, so a whole texture.
constexpr unsigned kWordBytes = 4;

}  // namespace

BusMirror::BusMirror(BusMaster& bus, Coherence& coherence, std::uint64_t bus_address, std::uint64_t size, unsigned lead)
    : bus_(bus),
      coherence_(coherence),
      bus_origin_(bus_address - lead),
      lead_(lead),
      end_(lead + size),
      copy_(round_up(end_, kMaxLineBytes)),
      lines_(divide_up(end_, kMaxLineBytes) * sizeof(Line)) {}

template <typename Visit>
void BusMirror::for_each_line(const std::byte* data, std::uint64_t bytes, Visit visit) {
  for (std::uint64_t offset = data - copy_.data(); bytes != 0;) {
    const unsigned first = offset % kMaxLineBytes;
    const unsigned count = std::min<std::uint64_t>(bytes, kMaxLineBytes - first);
    visit(offset / kMaxLineBytes, byte_range(first, count));
    offset += count;
    bytes -= count;
  }
}

void BusMirror::want(const std::byte* data, std::uint64_t bytes) {
  if (bytes <= kBulkBytes) return fetch_missing(data, bytes, [this] { return coherence_.expect_arrival(); });

  // Thousands of warps ask for it, so they share one fetch.
  const std::pair range{data, bytes};
  if (!bulk_fetches_.contains(range)) {
    const auto left = std::make_shared<std::uint64_t>(0);
    fetch_missing(data, bytes, [&]() -> Done {
      ++*left;
      return [this, range, left] {
        if (--*left != 0) return;
        const auto waiting = bulk_fetches_.extract(range);
        for (const Done& done : waiting.mapped()) done();
      };
    });
    if (*left == 0) return;
  }
  bulk_fetches_[range].push_back(coherence_.expect_arrival());
}

void BusMirror::fetch_missing(const std::byte* data, std::uint64_t bytes, const std::function<Done()>& make_done) {
  const std::uint32_t horizon = coherence_.horizon();
  for_each_line(data, bytes, [&](std::uint64_t line, ByteMask wanted) {
    const SectorMask missing = sectors_touched(wanted & ~state_of(line).dirty) & older_than(horizon, line);
    if (missing == 0) return;
    const auto fetch = [this, line, missing, horizon] {
      const SectorMask still_missing = missing & older_than(horizon, line);
      state_of(line).unclaimed |= still_missing;
      read_sectors(line, still_missing);
    };
    in_turn(line, fetch, make_done());
  });
}

void BusMirror::require_wanted() { coherence_.require_arrivals(); }

void BusMirror::change(const std::byte* data, std::uint64_t bytes) {
  for_each_line(data, bytes, [this](std::uint64_t line, ByteMask written) { mark_dirty(line, written); });
}

void BusMirror::mark_dirty(std::uint64_t line, ByteMask bytes) {
  Line& state = state_of(line);
  state.dirty |= bytes;
  if (std::exchange(state.is_listed, true)) return;
  if (changed_lines_.empty()) coherence_.attend_to(*this);
  changed_lines_.push_back(line);
}

void BusMirror::watch(const std::byte* data, std::uint64_t bytes, Ordered access) {
  for_each_line(data, bytes, [&](std::uint64_t line, ByteMask used) {
    const auto [entry, is_new] = watches_.try_emplace(line);
    Watch& watch = entry->second;
    if (is_new) {
      std::memcpy(watch.twin.data(), bytes_in(line), kMaxLineBytes);
      coherence_.attend_to(*this);
    }
    watch.is_in_use = true;
    if (access == Ordered::load) return poll(line, watch, used);
    (access == Ordered::store ? watch.stored : watch.updated) |= used;
    watch.newest = used;
    watch.sequence = coherence_.next_sequence();
  });
}

// What the copy holds may be from an earlier kernel, so a flag that looks the same can still have been raised anew.
void BusMirror::poll(std::uint64_t line, Watch& watch, ByteMask bytes) {
  Line& state = state_of(line);
  const std::uint32_t start = coherence_.kernel_generation();
  if (std::exchange(state.polled_since, start) != start) state.polled = 0;
  const SectorMask first_polled = sectors_touched(bytes) & ~state.polled;
  for_each_bit(first_polled, [&](unsigned sector) { state.fetched_in[sector] = 0; });
  state.polled |= first_polled;
  watch.unseen |= first_polled;
  watch.loaded |= bytes;
}

void BusMirror::serve_cache(const Request& request, std::uint64_t offset, Done done) {
  const std::uint64_t line = (offset + lead_) / kMaxLineBytes;
  const ByteMask bytes = bytes_of(request.sectors) << (offset + lead_) % kMaxLineBytes;
  if (request.tag.kind != AccessKind::read) return write_back(line, bytes, std::move(done));
  const auto read = [this, line, sectors = sectors_touched(bytes)] {
    SectorMask& unclaimed = state_of(line).unclaimed;
    read_sectors(line, sectors & ~unclaimed);
    unclaimed &= ~sectors;
  };
  in_turn(line, read, std::move(done));
}

void BusMirror::collect_ordered_writes(std::vector<Publication>& into) {
  for (auto& [line, watch] : watches_) {
    notice_updates(line, watch);
    std::memcpy(watch.twin.data(), bytes_in(line), kMaxLineBytes);
    watch.is_in_use = false;
    watch.collected = state_of(line).dirty & (watch.stored | watch.updated);
    state_of(line).dirty &= ~watch.collected;
    for (const ByteMask bytes : {watch.collected & ~watch.newest, watch.collected & watch.newest}) {
      if (bytes != 0) into.push_back({this, line, bytes, watch.twin, watch.sequence, (bytes & watch.stored) != 0});
    }
  }
}

std::vector<std::uint64_t> BusMirror::take_changed_lines() {
  for (const std::uint64_t line : changed_lines_) state_of(line).is_listed = false;
  return std::exchange(changed_lines_, {});
}

void BusMirror::write_back(std::uint64_t line, ByteMask bytes, Done done) {
  const auto write = [this, line, bytes] {
    const Watch* watch = watch_of(line);
    const ByteMask plain =
        state_of(line).dirty & bytes & (watch != nullptr ? ~(watch->stored | watch->updated) : bytes);
    state_of(line).dirty &= ~plain;
    write_bytes(line, plain, bytes_in(line));
  };
  in_turn(line, write, std::move(done));
}

void BusMirror::publish(const Publication& publication, Done done) {
  const auto write = [this, publication] { write_bytes(publication.line, publication.bytes, publication.data.data()); };
  in_turn(publication.line, write, std::move(done));
}

// Atomics that have changed a line are not waiting for anyone else to.
void BusMirror::refresh_watched(const std::function<Done()>& make_done) {
  for (auto& [line, watch] : watches_) {
    const ByteMask polled = watch.loaded | (watch.updated & ~std::exchange(watch.collected, 0));
    if (polled == 0) continue;
    in_turn(
        line, [this, at = line, polled] { read_sectors(at, sectors_touched(polled)); }, make_done());
  }
}

void BusMirror::drop_idle_watches() {
  std::erase_if(watches_, [this](const auto& entry) {
    const auto& [line, watch] = entry;
    return !watch.is_in_use && (state_of(line).dirty & (watch.stored | watch.updated)) == 0;
  });
}

SectorMask BusMirror::older_than(std::uint32_t generation, std::uint64_t line) const {
  SectorMask sectors = 0;
  const auto& fetched_in = state_of(line).fetched_in;
  for (unsigned sector = 0; sector < fetched_in.size(); ++sector)
    sectors |= (fetched_in[sector] < generation) << sector;
  return sectors;
}

BusMirror::Watch* BusMirror::watch_of(std::uint64_t line) {
  const auto entry = watches_.find(line);
  return entry != watches_.end() ? &entry->second : nullptr;
}

void BusMirror::notice_updates(std::uint64_t line, Watch& watch) {
  for (unsigned first = 0; first < kMaxLineBytes; first += kWordBytes) {
    if (std::memcmp(bytes_in(line) + first, &watch.twin[first], kWordBytes) == 0) continue;
    state_of(line).dirty |= watch.updated & byte_range(first, kWordBytes);
  }
}

void BusMirror::merge(std::uint64_t line, unsigned first, std::span<const std::byte> fresh, std::uint32_t generation) {
  Line& state = state_of(line);
  std::byte* const copy = bytes_in(line);
  const SectorMask sectors = sectors_touched(byte_range(first, fresh.size()));
  Watch* const watch = watch_of(line);
  if (watch == nullptr && state.dirty == 0) {
    std::ranges::copy(fresh, copy + first);
  } else {
    if (watch != nullptr) notice_updates(line, *watch);
    const ByteMask own = state.dirty | (watch != nullptr ? watch->collected : 0);
    ByteMask changed = 0;
    for (unsigned i = first; i < first + fresh.size(); ++i) {
      if ((own >> i & 1) != 0) continue;
      changed |= ByteMask{std::exchange(copy[i], fresh[i - first]) != fresh[i - first]} << i;
      if (watch != nullptr) watch->twin[i] = copy[i];
    }
    // Whoever raised a flag may have written anything before it. An atomic's first sight of a word is no such news.
    const ByteMask seen_before = bytes_of(sectors & ~older_than(1, line));
    if (watch != nullptr &&
        ((watch->unseen & sectors) != 0 || (changed & (watch->loaded | (watch->updated & seen_before))) != 0)) {
      watch->unseen &= ~sectors;
      generation = coherence_.forget_copies();
    }
  }
  for_each_bit(sectors, [&](unsigned sector) { state.fetched_in[sector] = generation; });
}

}  // namespace warpline
