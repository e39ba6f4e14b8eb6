// Half precision. Arithmetic is done on floats, in such a way that rounding twice changes nothing.
#pragma once

#include "warpline/isa/lanes/narrow.h"

namespace warpline::lanes {

enum class Half : U16 {};
enum class HalfPair : U32 {};

using HalfFormat = SmallFormat<5, 10>;

inline Half low_half(HalfPair pair) { return static_cast<Half>(static_cast<U32>(pair) & 0xFFFF); }
inline Half high_half(HalfPair pair) { return static_cast<Half>(static_cast<U32>(pair) >> 16); }
inline HalfPair pair_of(Half low, Half high) {
  return static_cast<HalfPair>(static_cast<U32>(low) | static_cast<U32>(high) << 16);
}

/// A NaN keeps its payload.
inline float to_float(Half half) {
  const U32 code = static_cast<U32>(half) & 0x7FFF;
  const U32 magnitude = bits_of(HalfFormat::magnitude(code)) | (code >= 0x7C00 ? 0x7F800000 : 0);
  return HalfFormat::with_sign(std::bit_cast<float>(magnitude), static_cast<U32>(half));
}

/// Rounds in the host's current mode.
template <typename F>
Half to_half(F value) {
  const F size = std::fabs(value);
  // Like any larger finite number, 65535 rounds to infinity or to the highest half, as the mode has it.
  const F bound = size == std::numeric_limits<F>::infinity() ? 65536 : 65535;
  const U32 code = HalfFormat::code(std::copysign(minimum(size, bound), value));
  const U32 sign = static_cast<U32>(bits_of(value) >> (kBits<F> - 16)) & 0x8000;
  return static_cast<Half>(std::isnan(value) ? 0x7FFF : sign | code);
}

/// Flushes a half, or what would be below the least normal half once rounded to 11 bits.
inline float flush_subnormal_half(float a) { return std::fabs(a) < 0x1.FFEp-15F ? std::copysign(0.0F, a) : a; }

/// For factors of up to 12 bits. An inexact result gets an odd last bit, which keeps it off the ties of a narrower
/// format.
inline float multiply_add_to_odd(float a, float b, float c) {
  const float sum = std::fma(a, b, c);
  const bool product_leads = std::fabs(a * b) >= std::fabs(c);
  const float error = std::fma(a, b, product_leads ? -sum : c - sum) + (product_leads ? c : 0);
  const U32 inexact = std::fabs(error) > 0 ? 1 : 0;
  const U32 too_large = (bits_of(error) ^ bits_of(sum)) >> 31 & inexact;
  return settle_nan(std::bit_cast<float>((bits_of(sum) - too_large) | inexact));
}

inline Half add_halves(Half a, Half b) { return to_half(to_float(a) + to_float(b)); }

inline HalfPair add_pairs(HalfPair a, HalfPair b) {
  return pair_of(add_halves(low_half(a), low_half(b)), add_halves(high_half(a), high_half(b)));
}

inline Half flush_subnormal(Half a) {
  const auto bits = static_cast<U32>(a);
  return static_cast<Half>((bits & 0x7C00) == 0 ? bits & 0x8000 : bits);
}

inline Half saturate(Half a) {
  const auto bits = static_cast<U32>(a);
  return static_cast<Half>(bits > 0x7C00 ? 0 : minimum(bits, 0x3C00U));
}

inline U32 relation(Half a, Half b) { return relation(to_float(a), to_float(b)); }

}  // namespace warpline::lanes
