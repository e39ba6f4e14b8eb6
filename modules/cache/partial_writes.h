#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "warpline/cache/tag_array.h"
#include "warpline/core/request.h"

namespace warpline {

/// Which bytes have been written of the sectors that are not whole yet. Those are dirty, but not present.
class PartialWrites {
 public:
  PartialWrites(std::size_t sets, unsigned ways)
      : sets_(sets), ways_(ways), groups_(std::make_unique_for_overwrite<Group[]>(sets * kMaxWays / kGroupWays)) {}

  [[nodiscard]] std::size_t sets() const { return sets_; }

  /// Takes in the whole set, as the way is not known before the tags have come.
  void prefetch(std::uint32_t set, const Request& request) const {
    if (request.tag.kind != AccessKind::write || sectors_covered(request.bytes) == request.sectors) return;
    for (unsigned way = 0; way < ways_; way += kGroupWays) prefetch_host(&written_in(set, way));
  }

  /// Marks the request's sectors as dirty, and as present each of which all bytes have now been written.
  void write(std::uint32_t set, unsigned way, TagArray::Sectors& sectors, const Request& request) {
    const bool had_pieces = (sectors.dirty & ~sectors.present) != 0;
    sectors.dirty |= request.sectors;
    sectors.present |= sectors_covered(request.bytes);
    if ((request.sectors & ~sectors.present) == 0) return;

    ByteMask& written = written_in(set, way);
    written = had_pieces ? written | request.bytes : request.bytes;
    sectors.present |= sectors_covered(written);
  }

  void keep_state(const State& state, const std::vector<TagArray::Held>& lines);

 private:
  static constexpr unsigned kGroupWays = 4;

  /// One line of the host's cache.
  struct alignas(64) Group {
    std::array<ByteMask, kGroupWays> ways;
  };

  /// Group by group, so that few lines touch few pages.
  [[nodiscard]] ByteMask& written_in(std::uint32_t set, unsigned way) const {
    return groups_[way / kGroupWays * sets_ + set].ways[way % kGroupWays];
  }

  std::size_t sets_;
  unsigned ways_;
  std::unique_ptr<Group[]> groups_;
};

}  // namespace warpline
