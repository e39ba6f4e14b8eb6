// An order of the ways of a set, in four bits each. 0 stands for the order of their numbers.
#pragma once

#include <bit>
#include <cstdint>

namespace warpline {

using WayOrder = std::uint64_t;

inline constexpr std::uint64_t kWaysByNumber = 0xfedcba9876543210;

constexpr unsigned way_at(WayOrder order, unsigned position) { return (order ^ kWaysByNumber) >> 4 * position & 15; }

constexpr WayOrder with_way_first(WayOrder order, unsigned way) {
  constexpr std::uint64_t kOnes = 0x1111111111111111;
  const std::uint64_t ways = order ^ kWaysByNumber;
  const std::uint64_t difference = ways ^ (way * kOnes);
  const unsigned position = std::countr_zero((difference - kOnes) & ~difference & (kOnes << 3)) - 3;
  const std::uint64_t moved = (std::uint64_t{16} << position) - 1;
  return ((ways & ~moved) | (ways << 4 & moved) | way) ^ kWaysByNumber;
}

}  // namespace warpline
