#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>

#include "warpline/cache/tag_array.h"
#include "warpline/core/bits.h"
#include "warpline/core/request.h"

namespace warpline {

/// What a write-back cache knows of its dirty lines beyond their tags: which kernel wrote each sector last, and which
/// bytes have been written of sectors that are not whole yet. Most lines need only one kernel id.
class DirtyLines {
 public:
  explicit DirtyLines(std::size_t sets);

  void prefetch(std::uint32_t set) const { prefetch_host(&writers_[set]); }

  /// Marks the request's sectors as dirty.
  void mark(std::uint32_t set, unsigned way, TagArray::Sectors& sectors, const Request& request);
  /// The same, and marks as present each sector of which all bytes have now been written.
  void write(std::uint32_t set, unsigned way, TagArray::Sectors& sectors, const Request& request);

  /// Calls `visit(kernel, sectors)` for each kernel that wrote some of `dirty`.
  template <typename Visit>
  void for_each_writer(std::uint32_t set, unsigned way, SectorMask dirty, Visit&& visit) const {
    if (dirty == 0) return;
    if (const KernelId writer = writers_[set].of[way]; writer != kSeveral) {
      visit(writer, dirty);
      return;
    }
    const auto& writers = detail(set, way).writers;
    while (dirty != 0) {
      const KernelId writer = writers[std::countr_zero(dirty)];
      SectorMask sectors = 0;
      for_each_bit(dirty, [&](unsigned sector) { sectors |= unsigned{writers[sector] == writer} << sector; });
      dirty &= ~sectors;
      visit(writer, sectors);
    }
  }

 private:
  static constexpr KernelId kSeveral = ~KernelId{0};

  struct alignas(64) Writers {
    std::array<KernelId, kMaxWays> of;
  };

  struct Detail {
    ByteMask written;                                            // If some dirty sector is not present.
    std::array<KernelId, kMaxLineBytes / kSectorBytes> writers;  // If there are several.
  };

  /// Way by way, so that a cache with few lines in it touches few pages.
  [[nodiscard]] Detail& detail(std::uint32_t set, unsigned way) const { return details_[way * sets_ + set]; }

  std::size_t sets_;
  std::unique_ptr<Writers[]> writers_;
  std::unique_ptr<Detail[]> details_;
};

}  // namespace warpline
