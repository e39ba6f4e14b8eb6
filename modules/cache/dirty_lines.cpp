#include "warpline/cache/dirty_lines.h"

namespace warpline {

DirtyLines::DirtyLines(std::size_t sets)
    : sets_(sets),
      writers_(std::make_unique_for_overwrite<Writers[]>(sets)),
      sector_writers_(std::make_unique_for_overwrite<SectorWriters[]>(sets * kMaxWays)),
      newest_first_(sets) {}

void DirtyLines::note_writer(std::uint32_t set, unsigned way, SectorMask dirty, const Request& request) {
  newest_first_[set] = with_way_first(newest_first_[set], way);
  KernelId& writer = writers_[set].of[way];
  if ((dirty & ~request.sectors) == 0) {
    writer = request.tag.kernel;
  } else if (writer != request.tag.kernel) {
    SectorWriters& writers = sector_writers(set, way);
    if (writer != kSeveral) writers.fill(writer);
    writer = kSeveral;
    for_each_bit(request.sectors, [&](unsigned sector) { writers[sector] = request.tag.kernel; });
  }
}

}  // namespace warpline
