#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "warpline/core/bits.h"
#include "warpline/core/types.h"

namespace warpline {

/// No wheel within an SM looks this many cycles ahead.
inline constexpr unsigned kSmHorizon = 64;

/// Which of an SM's sub-cores have something to do in each coming cycle, so that a tick touches no others.
class Agenda {
 public:
  void add(unsigned sub_core, Cycle cycle) {
    sub_cores_[cycle % kSmHorizon] |= bit(sub_core);
    cycles_ |= bit(cycle % kSmHorizon);
  }

  /// A bit for each sub-core.
  unsigned take(Cycle now) {
    cycles_ &= ~bit(now % kSmHorizon);
    return std::exchange(sub_cores_[now % kSmHorizon], 0);
  }

  [[nodiscard]] Cycle first_after(Cycle now) const {
    return cycles_ == 0 ? kNever : now + 1 + std::countr_zero(std::rotr(cycles_, (now + 1) % kSmHorizon));
  }

 private:
  std::uint64_t cycles_ = 0;
  std::array<std::uint8_t, kSmHorizon> sub_cores_{};
};

}  // namespace warpline
