// Conversions that involve a floating-point type. Narrow integers reach these as 32-bit ones.
#include "warpline/ptx/decode/semantics.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <typename To, typename From>
To convert(From a) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(to_float(a));
  } else if constexpr (std::is_same_v<To, Half>) {
    return to_half(static_cast<double>(a));
  } else if constexpr (std::is_floating_point_v<From>) {
    return settle_nan(static_cast<To>(a), static_cast<double>(a));
  } else {
    // The host's tricks for unsigned integers turn 0 into -0 when rounding down.
    return a == 0 ? 0 : static_cast<To>(a);
  }
}

template <typename To, typename From>
To convert_integral(From a, Mode mode) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert_integral<To>(to_float(a), mode);
  } else {
    const From integral = round_to_integral(a, rounding_of(static_cast<U32>(mode)));
    if constexpr (std::is_integral_v<To>) {
      constexpr bool kWide = sizeof(To) == 8 || sizeof(From) == 8;
      return to_integer<To>(integral, kWide ? static_cast<To>(Unsigned<To>{1} << (kBits<To> - 1)) : 0);
    } else {
      return convert<To>(integral);
    }
  }
}

HalfPair convert_pair(float high, float low) { return pair_of(to_half(low), to_half(high)); }

constexpr Form kForms[] = {
    {"cvt.rnd.ftz?.sat?.f32.s32", adjusting<convert<float, S32>>, "s"},
    {"cvt.rnd.ftz?.sat?.f32.u32", adjusting<convert<float, U32>>, "s"},
    {"cvt.rnd.ftz?.sat?.f32.s64", rare_adjusting<convert<float, S64>>, "s"},
    {"cvt.rnd.ftz?.sat?.f32.u64", rare_adjusting<convert<float, U64>>, "s"},
    {"cvt.rnd.sat?.f64.s32", adjusting<convert<double, S32>>, "s"},
    {"cvt.rnd.sat?.f64.u32", adjusting<convert<double, U32>>, "s"},
    {"cvt.rnd.sat?.f64.s64", rare_adjusting<convert<double, S64>>, "s"},
    {"cvt.rnd.sat?.f64.u64", rare_adjusting<convert<double, U64>>, "s"},
    {"cvt.rnd.sat?.f16.s32", rare_adjusting<convert<Half, S32>>, "s"},
    {"cvt.rnd.sat?.f16.u32", rare_adjusting<convert<Half, U32>>, "s"},
    {"cvt.rnd.sat?.f16.s64", rare_adjusting<convert<Half, S64>>, "s"},
    {"cvt.rnd.sat?.f16.u64", rare_adjusting<convert<Half, U64>>, "s"},

    {"cvt.irnd.ftz?.sat?.s32.f32", adjusting<convert_integral<S32, float>>, "s"},
    {"cvt.irnd.ftz?.sat?.u32.f32", adjusting<convert_integral<U32, float>>, "s"},
    {"cvt.irnd.ftz?.sat?.s64.f32", rare_adjusting<convert_integral<S64, float>>, "s"},
    {"cvt.irnd.ftz?.sat?.u64.f32", rare_adjusting<convert_integral<U64, float>>, "s"},
    {"cvt.irnd.sat?.s32.f64", fast<convert_integral<S32, double>>, "s"},
    {"cvt.irnd.sat?.u32.f64", rare<convert_integral<U32, double>>, "s"},
    {"cvt.irnd.sat?.s64.f64", rare<convert_integral<S64, double>>, "s"},
    {"cvt.irnd.sat?.u64.f64", rare<convert_integral<U64, double>>, "s"},
    {"cvt.irnd.sat?.s32.f16", rare<convert_integral<S32, Half>>, "s"},
    {"cvt.irnd.sat?.u32.f16", rare<convert_integral<U32, Half>>, "s"},
    {"cvt.irnd.sat?.s64.f16", rare<convert_integral<S64, Half>>, "s"},
    {"cvt.irnd.sat?.u64.f16", rare<convert_integral<U64, Half>>, "s"},

    {"cvt.irnd.ftz?.sat?.f32.f32", adjusting<convert_integral<float, float>>, "s"},
    {"cvt.irnd.sat?.f64.f64", adjusting<convert_integral<double, double>>, "s"},
    {"cvt.irnd.sat?.f16.f16", rare_adjusting<convert_integral<Half, Half>>, "s"},
    {"cvt.ftz?.sat?.f32.f32", adjusting<convert<float, float>>, "f"},
    {"cvt.sat?.f64.f64", rare_adjusting<convert<double, double>>, "d"},
    {"cvt.sat?.f16.f16", rare_adjusting<convert<Half, Half>>, "h"},
    {"cvt.ftz?.sat?.f64.f32", adjusting<convert<double, float>>, "s"},
    {"cvt.rnd.ftz?.sat?.f32.f64", adjusting<convert<float, double>>, "s"},
    {"cvt.ftz?.sat?.f32.f16", adjusting<convert<float, Half>>, "h"},
    {"cvt.rnd.ftz?.sat?.f16.f32", adjusting<convert<Half, float>>, "s"},
    {"cvt.sat?.f64.f16", rare_adjusting<convert<double, Half>>, "s"},
    {"cvt.rnd.sat?.f16.f64", rare_adjusting<convert<Half, double>>, "s"},
    {"cvt.rn|rz.f16x2.f32", fast<convert_pair>, "s"},
};

}  // namespace

std::span<const Form> conversion_forms() { return kForms; }

}  // namespace warpline::ptx
