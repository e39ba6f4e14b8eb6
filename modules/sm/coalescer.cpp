#include "warpline/sm/coalescer.h"

#include <algorithm>
#include <bit>

#include "warpline/core/bits.h"
#include "warpline/isa/golden_hash.h"

namespace warpline {

std::span<const Coalescer::Line> Coalescer::lines(const isa::MemoryAccess& access, isa::LaneMask lanes) {
  const unsigned first_lane = std::countr_zero(lanes);
  const bool has_no_gaps = (lanes >> first_lane) == low_bits(std::popcount(lanes));
  if (access.linear && (has_no_gaps || access.stride == 0)) {
    return lines_of_range(access.address_of(first_lane), access.address_of(std::bit_width(lanes) - 1) + access.bytes,
                          lanes);
  }

  const std::uint64_t lane_bytes = low_bits(access.bytes);
  Line* end = lines_.data();
  Line* line = nullptr;
  std::uint64_t hashes_seen = 0;  // Spares most new lines a search.
  for_each_bit(lanes, [&](unsigned lane) {
    const std::uint64_t offset = access.address_of(lane) & (line_bytes_ - 1);
    const std::uint64_t address = access.address_of(lane) - offset;
    if (line == nullptr || line->address != address) {
      const std::uint64_t hash = bit(isa::golden_hash(address, 6));
      *end = {address, {}, 0};
      line = (hashes_seen & hash) == 0 ? end : lines_.data();
      while (line->address != address) ++line;
      end += line == end;
      hashes_seen |= hash;
    }
    line->bytes.halves[offset / 64] |= lane_bytes << (offset % 64);
    line->lanes |= bit(lane);
  });
  return {lines_.data(), end};
}

std::span<const Coalescer::Line> Coalescer::lines_of_range(std::uint64_t first, std::uint64_t end,
                                                           isa::LaneMask lanes) {
  std::size_t count = 0;
  while (first < end) {
    const std::uint64_t offset = first & (line_bytes_ - 1);
    const std::uint64_t length = std::min(end - first, line_bytes_ - offset);
    lines_[count++] = {first - offset, LineBytes::of(byte_range(offset, length)), lanes};
    first += length;
  }
  return {lines_.data(), count};
}

unsigned Coalescer::most_lanes_on_one_address(const isa::MemoryAccess& access, const Line& line) const {
  if (static_cast<unsigned>(std::popcount(line.lanes)) * access.bytes == line.bytes.count()) return 1;
  std::array<std::uint8_t, kMaxLineBytes> lanes_at{};
  std::uint8_t most = 0;
  for_each_bit(line.lanes, [&](unsigned lane) {
    const std::uint64_t offset = access.address_of(lane) - line.address;
    if (offset < line_bytes_) most = std::max(most, ++lanes_at[offset]);
  });
  return most;
}

}  // namespace warpline
