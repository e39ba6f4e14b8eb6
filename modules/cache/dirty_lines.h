#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

#include "warpline/cache/tag_array.h"
#include "warpline/cache/way_order.h"
#include "warpline/core/bits.h"
#include "warpline/core/request.h"

namespace warpline {

/// What a write-back cache knows of its dirty lines beyond their tags: which kernel wrote each sector last, and in
/// which order the lines of a set were written. Most lines need only one kernel id.
class DirtyLines {
 public:
  explicit DirtyLines(std::size_t sets);

  void prefetch(std::uint32_t set) const {
    prefetch_host(&writers_[set]);
    prefetch_host(&newest_first_[set]);
  }

  /// `dirty` is what the line had before the request.
  void note_writer(std::uint32_t set, unsigned way, SectorMask dirty, const Request& request);
  /// The way that has `newer` others written after it.
  [[nodiscard]] unsigned written_before(std::uint32_t set, unsigned newer) const {
    return way_at(newest_first_[set], newer);
  }

  /// Calls `visit(kernel, sectors)` for each kernel that wrote some of `dirty`.
  template <typename Visit>
  void for_each_writer(std::uint32_t set, unsigned way, SectorMask dirty, Visit&& visit) const {
    if (dirty == 0) return;
    if (const KernelId writer = writers_[set].of[way]; writer != kSeveral) {
      visit(writer, dirty);
      return;
    }
    const SectorWriters& writers = sector_writers(set, way);
    while (dirty != 0) {
      const KernelId writer = writers[std::countr_zero(dirty)];
      SectorMask sectors = 0;
      for_each_bit(dirty, [&](unsigned sector) { sectors |= unsigned{writers[sector] == writer} << sector; });
      dirty &= ~sectors;
      visit(writer, sectors);
    }
  }

  void keep_state(const State& state, const std::vector<TagArray::Held>& lines);

 private:
  static constexpr KernelId kSeveral = ~KernelId{0};

  struct alignas(64) Writers {
    std::array<KernelId, kMaxWays> of;
  };

  using SectorWriters = std::array<KernelId, kMaxLineBytes / kSectorBytes>;  // If there are several.

  /// Way by way, so that a cache with few lines in it touches few pages.
  [[nodiscard]] SectorWriters& sector_writers(std::uint32_t set, unsigned way) const {
    return sector_writers_[way * sets_ + set];
  }

  std::size_t sets_;
  std::unique_ptr<Writers[]> writers_;
  std::unique_ptr<SectorWriters[]> sector_writers_;
  std::vector<WayOrder> newest_first_;
};

}  // namespace warpline
