// What floating-point instructions do in one lane. Arithmetic rounds in the host's current mode.
// Hosts and their instruction sets differ in the NaNs that they produce, so every result's NaN is chosen here.
#pragma once

#include <bit>
#include <cmath>
#include <limits>

#include "warpline/isa/lanes/integer.h"

namespace warpline::lanes {

enum class Rounding : U8 { nearest, toward_zero, down, up };

template <typename F>
using BitsOf = std::conditional_t<sizeof(F) == 4, U32, U64>;

template <typename F>
BitsOf<F> bits_of(F value) {
  return std::bit_cast<BitsOf<F>>(value);
}

/// Single precision has one NaN.
template <typename... Inputs>
float settle_nan(float result, Inputs... /*inputs*/) {
  return std::bit_cast<float>(std::isnan(result) ? 0x7FFFFFFF : bits_of(result));
}

/// Double precision passes on its first NaN input, made quiet.
inline double settle_nan(double result, double first, double second = 0, double third = 0) {
  const double input = std::isnan(first) ? first : (std::isnan(second) ? second : third);
  const U64 nan = std::isnan(input) ? bits_of(input) | 0x0008000000000000 : 0xFFF8000000000000;
  return std::bit_cast<double>(std::isnan(result) ? nan : bits_of(result));
}

// clang-format off
template <typename F> F float_add(F a, F b) { return settle_nan(a + b, a, b); }
template <typename F> F float_subtract(F a, F b) { return settle_nan(a - b, a, b); }
template <typename F> F float_multiply(F a, F b) { return settle_nan(a * b, a, b); }
template <typename F> F float_divide(F a, F b) { return settle_nan(a / b, a, b); }
template <typename F> F fused_multiply_add(F a, F b, F c) { return settle_nan(std::fma(a, b, c), a, c, b); }
template <typename F> F square_root(F a) { return settle_nan(std::sqrt(a), a); }
template <typename F> F reciprocal(F a) { return float_divide<F>(1, a); }
template <typename F> F reciprocal_square_root(F a) { return settle_nan(1 / std::sqrt(a), a); }
template <typename F> F float_negate(F a) { return settle_nan(-a, a); }
template <typename F> F float_absolute(F a) { return settle_nan(std::fabs(a), a); }
template <typename F> F with_sign_of(F sign, F magnitude) { return std::copysign(magnitude, sign); }
// clang-format on

/// A NaN loses to a number, and -0 is less than +0.
template <typename F, bool kMaximum>
F float_extreme(F a, F b) {
  const F of_equals = std::bit_cast<F>(kMaximum ? bits_of(a) & bits_of(b) : bits_of(a) | bits_of(b));
  const F of_others = (kMaximum ? a > b : a < b) || std::isnan(b) ? a : b;
  return settle_nan(a == b ? of_equals : of_others, a, b);
}

template <typename F>
F flush_subnormal(F a) {
  return std::fabs(a) < std::numeric_limits<F>::min() ? std::copysign(F{0}, a) : a;
}

inline float add_flushing(float a, float b) {
  return flush_subnormal(float_add(flush_subnormal(a), flush_subnormal(b)));
}

/// Clamps to [0, 1]; a NaN becomes 0.
template <typename F>
F saturate(F a) {
  return a > 0 ? minimum<F>(a, 1) : 0;
}

/// Makes what is negative +0, but leaves a NaN.
inline float rectify(float a) { return a <= 0 ? 0 : a; }

template <typename F>
F round_to_integral(F a, Rounding rounding) {
  const F nearest = std::nearbyint(a);
  const F down = std::floor(a);
  const F up = std::ceil(a);
  const bool goes_down = rounding == Rounding::down || (rounding == Rounding::toward_zero && a > 0);
  return settle_nan(rounding == Rounding::nearest ? nearest : (goes_down ? down : up), a);
}

/// Drops the fraction, and clamps to the range of I.
template <typename I, typename F>
I to_integer(F a, I if_nan) {
  constexpr I kLowest = std::numeric_limits<I>::min();
  constexpr I kHighest = std::numeric_limits<I>::max();
  constexpr F kPastHighest = 2 * static_cast<F>(I{kHighest / 2 + 1});
  const F in_range = a < kPastHighest ? maximum(a, static_cast<F>(kLowest)) : 0;
  const I clamped = a >= kPastHighest ? kHighest : static_cast<I>(in_range);
  return std::isnan(a) ? if_nan : clamped;
}

/// How two values compare, as one bit, so that a comparison is a set of these.
enum Relation : U32 { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

template <typename T>
U32 relation(T a, T b) {
  const U32 ordered = (a < b ? U32{kLess} : 0) | (a == b ? U32{kEqual} : 0) | (a > b ? U32{kGreater} : 0);
  return std::is_integral_v<T> || ordered != 0 ? ordered : U32{kUnordered};
}

}  // namespace warpline::lanes
