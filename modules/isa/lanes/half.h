// Half precision. Arithmetic is done in double precision, which is wide enough that rounding twice changes nothing.
#pragma once

#include "warpline/isa/lanes/floating.h"

namespace warpline::lanes {

enum class Half : U16 {};
enum class HalfPair : U32 {};

inline Half low_half(HalfPair pair) { return static_cast<Half>(static_cast<U32>(pair) & 0xFFFF); }
inline Half high_half(HalfPair pair) { return static_cast<Half>(static_cast<U32>(pair) >> 16); }
inline HalfPair pair_of(Half low, Half high) {
  return static_cast<HalfPair>(static_cast<U32>(low) | static_cast<U32>(high) << 16);
}

inline float to_float(Half half) {
  const auto bits = static_cast<U32>(half);
  const U32 magnitude = (bits & 0x7FFF) << 13;
  const U32 finite = bits_of(std::bit_cast<float>(magnitude) * 0x1p112F);
  return std::bit_cast<float>(((bits & 0x7C00) == 0x7C00 ? magnitude | 0x7F800000 : finite) | (bits & 0x8000) << 16);
}

/// Rounds in the host's current mode.
inline Half to_half(double value) {
  const double bounded = std::fabs(value) < 0x1p16 ? value : std::copysign(0x1p16, value);
  // Adding a number 2^42 times larger pushes out all but the 11 bits that a half keeps.
  const double binade = maximum(std::bit_cast<double>(bits_of(bounded) & 0x7FF0000000000000), 0x1p-14);
  const double pusher = std::copysign(binade * 0x1p42, value);
  const double rounded = (bounded + pusher) - pusher;
  // Scaled to overflow a float just when it overflows a half, it shows whether this mode rounds to infinity.
  const bool infinite = std::isinf(value) || std::isinf(static_cast<float>(rounded * 0x1p112));
  const U32 finite = minimum(bits_of(static_cast<float>(std::fabs(rounded) * 0x1p-112)) >> 13, 0x7BFFU);
  const U32 sign = static_cast<U32>(bits_of(value) >> 48) & 0x8000;
  return static_cast<Half>(std::isnan(value) ? 0x7FFF : sign | (infinite ? 0x7C00 : finite));
}

/// A double-precision operation, on halves.
template <auto kOperation, typename... Halves>
Half on_halves(Halves... halves) {
  return to_half(kOperation(to_float(halves)...));
}

/// A double-precision operation, on each side of pairs of halves.
template <auto kOperation, typename... Pairs>
HalfPair on_pairs(Pairs... pairs) {
  return pair_of(on_halves<kOperation>(low_half(pairs)...), on_halves<kOperation>(high_half(pairs)...));
}

inline Half flush_subnormal(Half a) {
  const auto bits = static_cast<U32>(a);
  return static_cast<Half>((bits & 0x7C00) == 0 ? bits & 0x8000 : bits);
}

inline Half saturate(Half a) {
  const auto bits = static_cast<U32>(a);
  return static_cast<Half>(bits > 0x7C00 ? 0 : minimum(bits, 0x3C00U));
}

inline HalfPair flush_subnormal(HalfPair a) {
  return pair_of(flush_subnormal(low_half(a)), flush_subnormal(high_half(a)));
}

inline HalfPair saturate(HalfPair a) { return pair_of(saturate(low_half(a)), saturate(high_half(a))); }

inline U32 relation(Half a, Half b) { return relation(to_float(a), to_float(b)); }

}  // namespace warpline::lanes
