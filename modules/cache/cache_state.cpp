// What the caches put in a snapshot.
#include <utility>

#include "warpline/cache/l1_cache.h"
#include "warpline/cache/l2_slice.h"
#include "warpline/core/state.h"

namespace warpline {
namespace {

constexpr Limits kSectors{.most = low_bits(kMaxLineBytes / kSectorBytes)};

}  // namespace

// ways_ and policy_ come from the config. No miss is under way.
std::vector<TagArray::Held> TagArray::keep_state(const State& state, std::uint32_t most_sets) {
  const std::uint32_t count = state.number("sets", sets(), {.most = most_sets, .cold = most_sets});
  state.require(count != 0, "there are no sets");
  state.on_restore([this, count] {
    interleave_ = interleave_.with_count(count);
    sets_.assign(count, {});
    for (Set& set : sets_) set.epoch = epoch_;
  });
  const Numbers used = state.keep_column(
      "lines", count, [this](std::size_t set) { return lines_in(set); },
      [this](std::size_t set, std::uint64_t lines) { sets_[set].used = lines; }, {.most = ways_});
  state.keep_column(
      "history", count, [this](std::size_t set) { return lines_in(set) == 0 ? 0 : sets_[set].history; },
      [this](std::size_t set, std::uint64_t history) { sets_[set].history = history; });

  std::vector<Held> lines;
  for (std::uint32_t set = 0; set < count; ++set) {
    for (unsigned way = 0; way < used[set]; ++way) lines.push_back({set, way, {}});
  }
  const auto at = [this, lines](std::size_t i) { return line(lines[i].set, lines[i].way); };
  state.keep_column(
      "tag", lines.size(), [&](std::size_t i) { return at(i).tag; },
      [at](std::size_t i, std::uint64_t tag) { at(i).tag = tag; }, {.most = UINT32_MAX});
  const Numbers present = state.keep_column(
      "present", lines.size(), [&](std::size_t i) { return at(i).sectors.present; },
      [at](std::size_t i, std::uint64_t sectors) { at(i).sectors.present = sectors; }, kSectors);
  const Numbers dirty = state.keep_column(
      "dirty", lines.size(), [&](std::size_t i) { return at(i).sectors.dirty; },
      [at](std::size_t i, std::uint64_t sectors) { at(i).sectors.dirty = sectors; }, kSectors);
  for (std::size_t i = 0; i < lines.size(); ++i) lines[i].sectors = {SectorMask(present[i]), SectorMask(dirty[i])};
  return lines;
}

// sets_ comes from the config.
void DirtyLines::keep_state(const State& state, const std::vector<TagArray::Held>& lines) {
  struct Sector {
    std::uint32_t set;
    unsigned way;
    unsigned index;
  };
  std::vector<Sector> dirty;
  for (const TagArray::Held& line : lines) {
    for_each_bit(unsigned{line.sectors.dirty}, [&](unsigned index) { dirty.push_back({line.set, line.way, index}); });
  }
  const auto writer_of = [&](std::size_t i) {
    const KernelId writer = writers_[dirty[i].set].of[dirty[i].way];
    return writer != kSeveral ? writer : sector_writers(dirty[i].set, dirty[i].way)[dirty[i].index];
  };
  const auto set_writer = [this, dirty](std::size_t i, std::uint64_t writer) {
    const auto [set, way, index] = dirty[i];
    writers_[set].of[way] = kSeveral;
    sector_writers_[way * sets_ + set][index] = writer;
  };
  state.keep_column("writer", dirty.size(), writer_of, set_writer, state.kernel());
  state.keep_each("write_order", newest_first_);
}

// sets_ and ways_ come from the config. Of groups_, only the masks of sectors that are not whole matter.
void PartialWrites::keep_state(const State& state, const std::vector<TagArray::Held>& lines) {
  std::vector<ByteMask*> masks;
  for (const TagArray::Held& line : lines) {
    if ((line.sectors.dirty & ~line.sectors.present) != 0) masks.push_back(&written_in(line.set, line.way));
  }
  // The low half of each mask, then its high half.
  state.keep_column(
      "written_bytes", 2 * masks.size(), [&](std::size_t i) { return *masks[i / 2] >> (i % 2 * 64); },
      [masks](std::size_t i, ByteMask half) { *masks[i / 2] = i % 2 == 0 ? half : *masks[i / 2] | half << 64; });
}

// With no request in the cache, free_reads_, misses_, released_ and failures_ are as they began.
void L1Cache::keep_state(const State& state) {
  keep_wakes(state);
  from_sm.keep_state(state.section("from_sm"));
  to_noc.keep_state(state.section("to_noc"));
  port_.keep_state(state.section("port"));
  pieces_.keep_state(state, tags_.keep_state(state.section("tags"), pieces_.sets()));
}

// With no request in the slice, free_reads_, answers_, atomic_answers_, far_answers_, outbox_, released_, misses_ and
// failures_ are as they began. fills_ comes from the config. With owners_, the next kernel empties the slice.
void L2Slice::keep_state(const State& state) {
  keep_wakes(state);
  from_noc.keep_state(state.section("from_noc"));
  to_dram.keep_state(state.section("to_dram"));
  banks_.keep_state(state.section("banks"));
  if (partition_mask_ != 0) far_link_.keep_state(state.section("far_link"));
  state.keep_each("just_read", just_read_);
  const std::vector<TagArray::Held> lines = tags_.keep_state(state.section("tags"), pieces_.sets());
  dirty_.keep_state(state, lines);
  pieces_.keep_state(state, lines);
}

}  // namespace warpline
