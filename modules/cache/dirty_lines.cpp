#include "warpline/cache/dirty_lines.h"

namespace warpline {

DirtyLines::DirtyLines(std::size_t sets)
    : sets_(sets),
      writers_(std::make_unique_for_overwrite<Writers[]>(sets)),
      details_(std::make_unique_for_overwrite<Detail[]>(sets * kMaxWays)) {}

void DirtyLines::mark(std::uint32_t set, unsigned way, TagArray::Sectors& sectors, const Request& request) {
  KernelId& writer = writers_[set].of[way];
  if ((sectors.dirty & ~request.sectors) == 0) {
    writer = request.tag.kernel;
  } else if (writer != request.tag.kernel) {
    auto& writers = detail(set, way).writers;
    if (writer != kSeveral) writers.fill(writer);
    writer = kSeveral;
    for_each_bit(request.sectors, [&](unsigned sector) { writers[sector] = request.tag.kernel; });
  }
  sectors.dirty |= request.sectors;
}

void DirtyLines::write(std::uint32_t set, unsigned way, TagArray::Sectors& sectors, const Request& request) {
  const bool had_pieces = (sectors.dirty & ~sectors.present) != 0;
  mark(set, way, sectors, request);
  sectors.present |= sectors_covered(request.bytes);
  if ((request.sectors & ~sectors.present) == 0) return;

  ByteMask& written = detail(set, way).written;
  written = had_pieces ? written | request.bytes : request.bytes;
  sectors.present |= sectors_covered(written);
}

}  // namespace warpline
