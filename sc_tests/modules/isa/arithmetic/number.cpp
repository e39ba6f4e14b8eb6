#include "number.h"

#include <algorithm>

namespace warpline::test {

Number::Number(const Format& format, Bits bits) : Number(64) {
  const bool negative = (bits & format.sign_bit()) != 0 && (format.is_float() || format.is_signed);
  if (!format.is_float()) {
    mpfr_set_uj(value_, negative ? (0 - bits) & ones(format.width) : bits, MPFR_RNDN);
  } else if (format.is_nan(bits)) {
    mpfr_set_nan(value_);
  } else if (format.magnitude(bits) > format.highest_finite()) {
    mpfr_set_inf(value_, 1);
  } else {
    const long places = format.fraction_width();
    const auto biased = static_cast<long>(format.magnitude(bits) >> places);
    const Bits significand = (bits & ones(places)) + (biased == 0 ? 0 : Bits{1} << places);
    mpfr_set_uj_2exp(value_, significand, std::max(biased, 1L) - format.bias() - places, MPFR_RNDN);
  }
  mpfr_setsign(value_, value_, negative, MPFR_RNDN);
}

Bits Number::as_float(const Format& format, mpfr_rnd_t rounding) const {
  if (is_nan()) return ones(format.width - 1);
  const Bits sign = is_negative() ? format.sign_bit() : 0;
  if (is_zero()) return sign;
  if (is_infinite()) return sign | (format.highest_finite() + 1);

  const long places = format.fraction_width();
  const long binade = std::max<long>(exponent(), 1 - format.bias());
  Number units(mpfr_get_prec(value_));
  mpfr_mul_2si(units, *this, places - binade, MPFR_RNDN);
  mpfr_rint(units, units, rounding);
  const Bits biased = std::min<long>(binade, format.bias() + 2) + format.bias();
  const Bits magnitude = ((biased - 1) << places) + std::abs(mpfr_get_sj(units, MPFR_RNDN));
  const bool goes_inward = rounding == MPFR_RNDZ || rounding == (is_negative() ? MPFR_RNDU : MPFR_RNDD);
  return sign | std::min(magnitude, format.highest_finite() + (goes_inward ? 0 : 1));
}

Bits Number::as_integer(const Format& format, mpfr_rnd_t rounding) const {
  // MPFR clamps to 64 bits.
  if (!format.is_signed) return is_negative() ? 0 : std::min<Bits>(mpfr_get_uj(value_, rounding), ones(format.width));
  const auto highest = static_cast<std::intmax_t>(ones(format.width - 1));
  return std::clamp(mpfr_get_sj(value_, rounding), -highest - 1, highest);
}

bool Number::is_tiny(const Format& format, mpfr_rnd_t rounding) const {
  if (is_nan() || is_infinite() || is_zero()) return false;
  Number rounded(format.fraction_width() + 1);
  mpfr_set(rounded, value_, rounding);
  return rounded.exponent() < 1 - format.bias();
}

}  // namespace warpline::test
