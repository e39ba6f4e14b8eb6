#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace warpline {

constexpr std::uint64_t bit(unsigned index) { return std::uint64_t{1} << index; }
constexpr std::uint64_t low_bits(unsigned count) { return count >= 64 ? ~std::uint64_t{0} : bit(count) - 1; }

/// Calls `visit` with the index of each set bit, lowest first.
template <std::unsigned_integral Mask, typename Visit>
void for_each_bit(Mask mask, Visit&& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<unsigned>(std::countr_zero(mask)));
}

}  // namespace warpline
