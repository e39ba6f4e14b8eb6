#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "warpline/core/request.h"
#include "warpline/isa/instruction.h"

namespace warpline {

/// Merges the lanes of one access into a request for each line, in the order of their first lanes.
class Coalescer {
 public:
  struct Line {
    std::uint64_t address;
    std::array<std::uint64_t, 2> halves;  // Of a ByteMask, low first.
    isa::LaneMask lanes;                  // Those that touch it, and perhaps more.

    [[nodiscard]] unsigned byte_count() const { return std::popcount(halves[0]) + std::popcount(halves[1]); }
  };

  explicit Coalescer(unsigned line_bytes) : line_bytes_(line_bytes) {}

  /// Valid until the next call.
  std::span<const Line> lines(const isa::MemoryAccess& access, isa::LaneMask lanes);
  /// The most lanes that share one address within `line`.
  [[nodiscard]] unsigned most_lanes_on_one_address(const isa::MemoryAccess& access, const Line& line) const;

 private:
  std::span<const Line> lines_of_range(std::uint64_t first, std::uint64_t end, isa::LaneMask lanes);

  unsigned line_bytes_;
  std::array<Line, isa::kMaxLanes + 1> lines_;
};

}  // namespace warpline
