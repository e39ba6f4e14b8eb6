// One line of an access, and the word into which a trace packs it.
#pragma once

#include <cstdint>

#include "warpline/core/request.h"
#include "warpline/isa/instruction.h"
#include "warpline/sm/line_bytes.h"

namespace warpline {

struct TracedLine {
  std::uint64_t address;
  unsigned turns;  // Distinct addresses of a constant; the most lanes on one address of an atomic.
  isa::Space space;
  bool bypasses_l1;
  LineBytes bytes;
};

/// A line's bytes are mostly one aligned power of two: those of a lane, or all. Then this word tells them too, which
/// makes the trace of a scattered access a third as long.
class PackedLine {
 public:
  explicit PackedLine(const TracedLine& line) : turns_(line.turns), space_(line.space), bypasses_l1_(line.bypasses_l1) {
    const unsigned first = line.bytes.first();
    const unsigned count = line.bytes.count();
    tells_bytes_ = line.bytes.mask() == byte_range(first, count) && ((count | first) & (count - 1)) == 0;
    place_ = tells_bytes_ ? 2 * (line.address + first) + count : 2 * line.address;
  }

  [[nodiscard]] bool tells_bytes() const { return tells_bytes_; }

  /// With no bytes, unless it tells them.
  [[nodiscard]] TracedLine unpacked(unsigned line_bytes) const {
    const std::uint64_t place = place_;
    const std::uint64_t count = place & -place;
    const std::uint64_t address = place / 2 & -std::uint64_t{line_bytes};
    const ByteMask bytes = tells_bytes_ ? byte_range((place - count) / 2 - address, count) : 0;
    return {address, static_cast<unsigned>(turns_), space_, bypasses_l1_, LineBytes::of(bytes)};
  }

 private:
  std::uint64_t place_ : 53 = 0;  // Twice the first byte's address, plus the count, which is thus its lowest bit.
  std::uint64_t turns_ : 7;
  isa::Space space_ : 2;
  bool bypasses_l1_ : 1;
  bool tells_bytes_ : 1 = false;
};

}  // namespace warpline
