// One line of an access, and the word into which a trace packs it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "warpline/core/request.h"
#include "warpline/isa/instruction.h"

namespace warpline {

struct TracedLine {
  using Halves = std::array<std::uint64_t, 2>;  // Of a ByteMask, low first.

  std::uint64_t address;
  unsigned turns;  // Distinct addresses of a constant; the most lanes on one address of an atomic.
  isa::Space space;
  bool bypasses_l1;
  Halves halves;

  [[nodiscard]] ByteMask bytes() const { return ByteMask{halves[1]} << 64 | halves[0]; }
  [[nodiscard]] unsigned byte_count() const { return std::popcount(halves[0]) + std::popcount(halves[1]); }
  [[nodiscard]] unsigned first_byte() const {
    return halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1]);
  }
};

constexpr TracedLine::Halves halves_of(ByteMask bytes) {
  return {static_cast<std::uint64_t>(bytes), static_cast<std::uint64_t>(bytes >> 64)};
}

/// A line's bytes are mostly one aligned power of two: those of a lane, or all. Then this word tells them too, which
/// makes the trace of a scattered access a third as long.
class PackedLine {
 public:
  explicit PackedLine(const TracedLine& line) : turns_(line.turns), space_(line.space), bypasses_l1_(line.bypasses_l1) {
    const unsigned first = line.first_byte();
    const unsigned count = line.byte_count();
    tells_bytes_ = line.bytes() == byte_range(first, count) && ((count | first) & (count - 1)) == 0;
    place_ = tells_bytes_ ? 2 * (line.address + first) + count : 2 * line.address;
  }

  [[nodiscard]] bool tells_bytes() const { return tells_bytes_; }

  /// With no bytes, unless it tells them.
  [[nodiscard]] TracedLine unpacked(unsigned line_bytes) const {
    const std::uint64_t place = place_;
    const std::uint64_t count = place & -place;
    const std::uint64_t address = place / 2 & -std::uint64_t{line_bytes};
    const ByteMask bytes = tells_bytes_ ? byte_range((place - count) / 2 - address, count) : 0;
    return {address, static_cast<unsigned>(turns_), space_, bypasses_l1_, halves_of(bytes)};
  }

 private:
  std::uint64_t place_ : 53 = 0;  // Twice the first byte's address, plus the count, which is thus its lowest bit.
  std::uint64_t turns_ : 7;
  isa::Space space_ : 2;
  bool bypasses_l1_ : 1;
  bool tells_bytes_ : 1 = false;
};

}  // namespace warpline
