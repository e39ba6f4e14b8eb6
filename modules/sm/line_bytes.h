#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "warpline/core/request.h"

namespace warpline {

/// A ByteMask in halves, which need less alignment and let a lane mark its bytes in one word.
struct LineBytes {
  std::array<std::uint64_t, 2> halves;  // Low first.

  static constexpr LineBytes of(ByteMask mask) {
    return {{static_cast<std::uint64_t>(mask), static_cast<std::uint64_t>(mask >> 64)}};
  }

  [[nodiscard]] ByteMask mask() const { return ByteMask{halves[1]} << 64 | halves[0]; }
  [[nodiscard]] unsigned count() const { return std::popcount(halves[0]) + std::popcount(halves[1]); }
  [[nodiscard]] unsigned first() const {
    return halves[0] != 0 ? std::countr_zero(halves[0]) : 64 + std::countr_zero(halves[1]);
  }
};

}  // namespace warpline
