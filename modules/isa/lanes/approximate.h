// The special function unit. Hardware promises only error bounds; these series stay well inside them, and unlike the
// host's math library they vectorise and give the same bits everywhere.
#pragma once

#include <numbers>

#include "warpline/isa/lanes/floating.h"

namespace warpline::lanes {

/// first + x * (second + x * (...))
template <typename... Rest>
double polynomial(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// To about 32 bits, over the range of a float.
inline double power_of_two(double exponent) {
  const double bounded = minimum(maximum(exponent, -200.0), 200.0);
  const double whole = std::nearbyint(bounded);
  const double scale = std::bit_cast<double>(bits_of(whole + (0x1p52 + 1023)) << 52);
  const double series = polynomial((bounded - whole) * std::numbers::ln2, 1, 1, 1. / 2, 1. / 6, 1. / 24, 1. / 120,
                                   1. / 720, 1. / 5040, 1. / 40320);
  return std::isnan(exponent) ? exponent : scale * series;
}

inline float approximate_exp2(float a) { return settle_nan(static_cast<float>(power_of_two(a))); }

inline float approximate_log2(float a) {
  const double wide = a;
  const U64 biased = bits_of(wide * std::numbers::sqrt2) >> 52 & 0x7FF;
  const double mantissa = wide * std::bit_cast<double>((2046 - biased) << 52);  // Within a factor of sqrt(2) of 1.
  const double s = (mantissa - 1) / (mantissa + 1);
  const double fraction = 2 * std::numbers::log2e * s * polynomial(s * s, 1, 1. / 3, 1. / 5, 1. / 7, 1. / 9, 1. / 11);
  const auto usual = static_cast<float>(static_cast<S32>(biased) - 1023 + fraction);
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const float unusual = a == 0 ? -kInfinity : (a > 0 ? kInfinity : std::numeric_limits<float>::quiet_NaN());
  return settle_nan(a > 0 && a < kInfinity ? usual : unusual);
}

inline float sine_of_turns(double turns) {
  const double near = std::fabs(turns) <= 0.5 ? turns : turns - std::nearbyint(turns);
  const double x = 2 * std::numbers::pi * (std::fabs(near) > 0.25 ? std::copysign(0.5, near) - near : near);
  return settle_nan(static_cast<float>(
      x * polynomial(x * x, 1, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800)));
}

inline float approximate_sine(float a) { return sine_of_turns(a * (std::numbers::inv_pi / 2)); }
inline float approximate_cosine(float a) { return sine_of_turns(a * (std::numbers::inv_pi / 2) + 0.25); }

inline double hyperbolic_tangent(double a) {
  const double growth = power_of_two(a * (2 * std::numbers::log2e));
  return std::fabs(a) < 0x1p-13 ? a : (growth - 1) / (growth + 1);
}

inline float approximate_tanh(float a) { return settle_nan(static_cast<float>(hyperbolic_tangent(a))); }

/// Multiplies by a reciprocal, which is zero for a huge divisor.
inline float approximate_divide(float a, float b) {
  return float_divide(a, std::fabs(b) > 0x1p126F ? b * std::numeric_limits<float>::infinity() : b);
}

/// A first guess at a double-precision result: only the upper words of the operand and the result count.
template <auto kOperation>
double on_upper_word(double a) {
  const auto upper = [](double x) { return flush_subnormal(std::bit_cast<double>(bits_of(x) & 0xFFFFFFFF00000000)); };
  const double result = kOperation(upper(a));
  return std::isnan(result) ? std::bit_cast<double>(0x7FFFFFFF00000000) : upper(result);
}

}  // namespace warpline::lanes
