// One 32-bit word for each of 32 lanes. A wider value takes two rows, and so does a wider wavefront.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace warpline::lanes {

inline constexpr unsigned kWidth = 32;

using Mask = std::uint32_t;
inline constexpr Mask kAllLanes = ~Mask{0};

struct alignas(64) Row : std::array<std::uint32_t, kWidth> {};

template <typename Word>
constexpr Row make_row(Word word) {
  Row row;
  for (unsigned lane = 0; lane < kWidth; ++lane) row[lane] = word(lane);
  return row;
}

constexpr Row broadcast(std::uint32_t word) {
  return make_row([word](unsigned) { return word; });
}

inline constexpr Row kLaneBit = make_row([](unsigned lane) { return Mask{1} << lane; });

constexpr unsigned first_lane(Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }

/// The lanes of a mask, lowest first, for a range-based loop.
struct LanesOf {
  Mask rest;

  [[nodiscard]] LanesOf begin() const { return *this; }
  [[nodiscard]] static LanesOf end() { return {0}; }
  bool operator==(const LanesOf&) const = default;
  unsigned operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
};

}  // namespace warpline::lanes
