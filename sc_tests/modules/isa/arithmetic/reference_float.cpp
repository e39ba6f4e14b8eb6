// Floating-point arithmetic and conversions, through MPFR.
#include <algorithm>
#include <cmath>
#include <map>

#include "number.h"
#include "reference.h"

namespace warpline::test {
namespace {

mpfr_rnd_t rounding_of(const Trial& trial) {
  if (trial.has("rz") || trial.has("rzi")) return MPFR_RNDZ;
  if (trial.has("rm") || trial.has("rmi")) return MPFR_RNDD;
  return trial.has("rp") || trial.has("rpi") ? MPFR_RNDU : MPFR_RNDN;
}

/// In a conversion, .ftz concerns single precision alone, and hardware ignores it on the way to f16.
/// Double precision has it only in approximations.
bool flushes(const Trial& trial, const Format& format) {
  if (!trial.has("ftz") || !format.is_float()) return false;
  if (trial.mnemonic == "cvt") return format.width == 32 && !trial.has("f16");
  return format.width < 64 || trial.is_approximate();
}

Number operand(const Trial& trial, const Sample& sample, unsigned index, unsigned half) {
  const Format& format = trial.sources[index];
  if (format.width == 0) return Number(1);
  const Bits bits = format.element(sample[index], half);
  return {format, flushes(trial, format) ? flushed(format, bits) : bits};
}

/// Rounds, and applies the modifiers that concern results.
Bits finished(const Trial& trial, const Format& format, const Number& exact) {
  const Bits sign = exact.is_negative() ? format.sign_bit() : 0;
  const bool vanishes = flushes(trial, format) && exact.is_tiny(format, rounding_of(trial));
  const Bits bits = vanishes ? sign : exact.as_float(format, rounding_of(trial));
  if (exact.is_nan()) return trial.has("sat") ? 0 : bits;
  if (sign != 0 && (trial.has("sat") || trial.has("relu"))) return 0;
  if (trial.has("sat")) return std::min(bits, Number(Format{8}, 1).as_float(format, MPFR_RNDN));
  return trial.has("satfinite") ? sign | std::min(format.magnitude(bits), format.highest_finite()) : bits;
}

struct Operands {
  const Trial& trial;
  mpfr_rnd_t rounding;
  Number a, b, c;

  Operands(const Trial& of, const Sample& sample, unsigned half)
      : trial(of),
        rounding(rounding_of(of)),
        a(operand(of, sample, 0, half)),
        b(operand(of, sample, 1, half)),
        c(operand(of, sample, 2, half)) {}
};

using X = const Operands&;

template <auto kChoose>
void extreme(mpfr_ptr d, X x) {
  if (x.trial.has("NaN") && (x.a.is_nan() || x.b.is_nan())) return mpfr_set_nan(d);
  Number a(64);
  Number b(64);
  mpfr_setsign(a, x.a, x.a.is_negative() && !x.trial.has("abs"), MPFR_RNDN);
  mpfr_setsign(b, x.b, x.b.is_negative() && !x.trial.has("abs"), MPFR_RNDN);
  kChoose(d, a, b, MPFR_RNDN);
  if (x.trial.has("xorsign")) mpfr_setsign(d, d, x.a.is_negative() != x.b.is_negative(), MPFR_RNDN);
}

template <auto kFunction>
void unary(mpfr_ptr d, X x) {
  kFunction(d, x.a, x.rounding);
}

template <auto kFunction>
void binary(mpfr_ptr d, X x) {
  kFunction(d, x.a, x.b, x.rounding);
}

void multiply_add(mpfr_ptr d, X x) { mpfr_fma(d, x.a, x.b, x.c, x.rounding); }

void reciprocal(mpfr_ptr d, X x) { mpfr_ui_div(d, 1, x.a, x.rounding); }

void reciprocal_root(mpfr_ptr d, X x) {
  mpfr_sqrt(d, x.a, x.rounding);
  mpfr_ui_div(d, 1, d, x.rounding);
}

const std::map<std::string_view, void (*)(mpfr_ptr, X)> kOperations{
    {"add", binary<mpfr_add>},
    {"sub", binary<mpfr_sub>},
    {"mul", binary<mpfr_mul>},
    {"div", binary<mpfr_div>},
    {"fma", multiply_add},
    {"mad", multiply_add},
    {"min", extreme<mpfr_min>},
    {"max", extreme<mpfr_max>},
    {"copysign", [](mpfr_ptr d, X x) { mpfr_setsign(d, x.b, x.a.is_negative(), MPFR_RNDN); }},
    {"neg", unary<mpfr_neg>},
    {"abs", unary<mpfr_abs>},
    {"rcp", reciprocal},
    {"sqrt", unary<mpfr_sqrt>},
    {"rsqrt", reciprocal_root},
    {"ex2", unary<mpfr_exp2>},
    {"lg2", unary<mpfr_log2>},
    {"sin", unary<mpfr_sin>},
    {"cos", unary<mpfr_cos>},
    {"tanh", unary<mpfr_tanh>},
};

bool is_in_class(const Trial& trial, Bits bits) {
  const Number a(trial.types[0], bits);
  const bool is_finite = !a.is_nan() && !a.is_infinite();
  const bool is_subnormal = a.is_tiny(trial.types[0], MPFR_RNDN);
  const std::map<std::string_view, bool> classes{{"finite", is_finite},       {"infinite", a.is_infinite()},
                                                 {"number", !a.is_nan()},     {"notanumber", a.is_nan()},
                                                 {"subnormal", is_subnormal}, {"normal", is_finite && !is_subnormal}};
  return classes.at(trial.modifiers[0]);
}

Bits converted_element(const Trial& trial, const Number& a) {
  const Format& to = trial.types[0];
  if (!to.is_float()) {
    if (!a.is_nan()) return a.as_integer(to, rounding_of(trial));
    return to.width == 64 || trial.has("f64") ? integer_of(to, to.sign_bit()) : 0;
  }
  Number value(64);
  if (trial.has("tf32")) {
    // Ties go away from zero, as they would if the number were a little larger.
    mpfr_mul_d(value, a, 1 + 0x1p-30, MPFR_RNDN);
    return finished(trial, Format{19, 1, 8}, value) << 13;
  }
  if (!trial.has("rni") && !trial.has("rzi") && !trial.has("rmi") && !trial.has("rpi")) return finished(trial, to, a);
  mpfr_rint(value, a, rounding_of(trial));
  return finished(trial, to, value);
}

/// The manual's bound on the error of an approximation of `exact`.
double tolerance(X x, double exact) {
  const std::string& name = x.trial.mnemonic;
  const Format& format = x.trial.result;
  const double a = x.a.as_double();
  const double size = std::fabs(exact);
  const double ulp = std::ldexp(1, std::max(std::ilogb(size), 1 - format.bias()) - format.fraction_width());
  // It gives none for double precision. With .ftz, the operand and the result have 20 bits.
  if (format.width == 64) return x.trial.has("ftz") ? size * 0x1p-19 : 2 * ulp;
  if (format.width == 16) return name == "tanh" ? std::exp2(-10.987) : std::max(size * std::exp2(-9.9), ulp);
  if (name == "sin" || name == "cos") {
    return std::fabs(a) <= 2 * M_PI ? std::exp2(-20.5) : (std::fabs(a) <= 100 * M_PI ? std::exp2(-14.7) : 2);
  }
  const std::map<std::string_view, double> bounds{{"div", 2 * ulp},         {"rcp", ulp},
                                                  {"sqrt", size * 0x1p-23}, {"rsqrt", size * std::exp2(-22.9)},
                                                  {"ex2", 2.5 * ulp},       {"lg2", std::max(size, 1.0) * 0x1p-22},
                                                  {"tanh", size * 0x1p-11}};
  return bounds.at(name);
}

bool element_is_close_enough(const Trial& trial, Operands& x, Bits result) {
  const Format& format = trial.result;
  if (trial.has("approx") && trial.mnemonic == "div" && std::fabs(x.b.as_double()) > 0x1p126) {
    mpfr_set_inf(x.b, x.b.is_negative() ? -1 : 1);
  }
  Number exact(128);
  kOperations.at(trial.mnemonic)(exact, x);
  if (exact.is_nan()) return format.is_nan(result);
  if (result == finished(trial, format, exact)) return true;
  const bool is_special_case = x.a.is_zero() || x.a.is_infinite() || x.b.is_zero() || x.b.is_infinite();
  const double error = std::fabs(Number(format, result).as_double() - exact.as_double());
  return !is_special_case && !exact.is_infinite() && error <= tolerance(x, exact.as_double());
}

}  // namespace

Bits flushed(const Format& format, Bits bits) {
  return format.magnitude(bits) >> format.fraction_width() == 0 ? bits & format.sign_bit() : bits;
}

Bits float_result(const Trial& trial, const Sample& sample) {
  if (trial.mnemonic == "testp") return is_in_class(trial, sample[0]) ? 1 : 0;
  const Format& format = trial.result;
  Bits result = 0;
  for (unsigned half = 0; half < format.elements; ++half) {
    Number exact(Number::kExact);
    kOperations.at(trial.mnemonic)(exact, Operands(trial, sample, half));
    result |= finished(trial, format, exact) << (half * format.width);
  }
  return result;
}

Bits converted(const Trial& trial, const Sample& sample) {
  const Format& to = trial.types[0];
  const bool has_two_sources = trial.sources[1].width != 0;
  const Bits low = converted_element(trial, operand(trial, sample, has_two_sources ? 1 : 0, 0));
  if (to.elements == 1) return low;
  return low | converted_element(trial, operand(trial, sample, 0, has_two_sources ? 0 : 1)) << to.width;
}

bool is_close_enough(const Trial& trial, const Sample& sample, Bits result) {
  const Format& format = trial.result;
  Sample used = sample;
  if (format.width == 64 && trial.has("ftz")) used[0] &= ~ones(32);
  for (unsigned half = 0; half < format.elements; ++half) {
    Operands operands(trial, used, half);
    if (!element_is_close_enough(trial, operands, format.element(result, half))) return false;
  }
  return true;
}

}  // namespace warpline::test
