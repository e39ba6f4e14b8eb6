// Real numbers, through MPFR.
#pragma once

#include <cstdint>  // Before mpfr.h, which then declares its functions on intmax_t.
// clang-format off
#include <mpfr.h>
// clang-format on

#include "format.h"

namespace warpline::test {

class Number {
 public:
  /// Holds any a * b + c of doubles exactly, and a quotient or root so closely that rounding twice changes nothing.
  static constexpr mpfr_prec_t kExact = 4400;

  explicit Number(mpfr_prec_t precision) { mpfr_init2(value_, precision); }
  /// The value of one element, floating or not.
  Number(const Format& format, Bits bits);
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;
  ~Number() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }
  operator mpfr_srcptr() const { return value_; }

  [[nodiscard]] bool is_nan() const { return mpfr_nan_p(value_) != 0; }
  [[nodiscard]] bool is_infinite() const { return mpfr_inf_p(value_) != 0; }
  [[nodiscard]] bool is_zero() const { return mpfr_zero_p(value_) != 0; }
  [[nodiscard]] bool is_negative() const { return mpfr_signbit(value_) != 0; }
  [[nodiscard]] double as_double() const { return mpfr_get_d(value_, MPFR_RNDN); }
  /// The e for which the magnitude lies in [2^e, 2^(e+1)).
  [[nodiscard]] long exponent() const { return mpfr_get_exp(value_) - 1; }

  /// Rounds as IEEE 754 does. A NaN is all ones but for the sign.
  [[nodiscard]] Bits as_float(const Format& format, mpfr_rnd_t rounding) const;
  /// Rounds and clamps. The result is extended to 64 bits.
  [[nodiscard]] Bits as_integer(const Format& format, mpfr_rnd_t rounding) const;
  /// Whether it is below the least normal number once rounded to the format's precision.
  [[nodiscard]] bool is_tiny(const Format& format, mpfr_rnd_t rounding) const;

 private:
  mpfr_t value_;
};

}  // namespace warpline::test
