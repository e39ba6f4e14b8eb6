#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "warpline/core/request.h"
#include "warpline/isa/instruction.h"
#include "warpline/sm/line_bytes.h"

namespace warpline {

/// Merges the lanes of one access into a request for each line, in the order of their first lanes.
class Coalescer {
 public:
  struct Line {
    std::uint64_t address;
    LineBytes bytes;
    isa::LaneMask lanes;  // Those that touch it, and perhaps more.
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
