// Conversions that involve a floating-point type or pack integers. Narrow integers reach these as 32-bit ones.
#include "warpline/ptx/decode/semantics.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <typename To, typename From>
To convert(From a) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(to_float(a));
  } else if constexpr (std::is_same_v<To, Half>) {
    return to_half(static_cast<float>(a));  // An integer that this rounds is far beyond a half's range.
  } else if constexpr (std::is_floating_point_v<From>) {
    return settle_nan(static_cast<To>(a), static_cast<double>(a));
  } else {
    // The host's tricks for unsigned integers turn 0 into -0 when rounding down.
    constexpr BitsOf<To> kKept = ~BitsOf<To>{0} >> (std::is_signed_v<From> ? 0 : 1);
    return std::bit_cast<To>(bits_of(static_cast<To>(a)) & kKept);
  }
}

// A NaN keeps what fits of its payload on the way from double precision, as it does on the host.
float double_to_float(double a, Mode mode) {
  return flush_if_tiny(static_cast<float>(a), static_cast<float>(2 * a), mode);
}

Half double_to_half(double a) {
  const auto nan = static_cast<Half>((bits_of(a) >> 48 & 0x8000) | 0x7E00 | (bits_of(a) >> 42 & 0x3FF));
  return std::isnan(a) ? nan : to_half(a);
}

/// Flushing is an operation in single precision, which has one NaN.
double float_to_double(float a, Mode mode) { return has_flag(mode, kFlushSingles) ? settle_nan(a) : a; }

/// For an integer, the detail is how many bits narrower than To it really is.
template <typename To, typename From>
To convert_integral(From a, Mode mode) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert_integral<To>(to_float(a), mode);
  } else {
    const From integral = round_to_integral(a, rounding_of(static_cast<U32>(mode)));
    if constexpr (std::is_integral_v<To>) {
      constexpr bool kWide = sizeof(To) == 8 || sizeof(From) == 8;
      constexpr auto kTopBit = static_cast<To>(Unsigned<To>{1} << (kBits<To> - 1));
      return to_integer<To>(integral, kWide ? kTopBit >> detail_of(static_cast<U32>(mode)) : 0);
    } else {
      return convert<To>(integral);
    }
  }
}

template <typename To>
U32 rounded_code(float a, Mode mode) {
  if (std::is_same_v<To, Half>) return static_cast<U32>(to_half(a));
  if (std::is_same_v<To, BFloat>) return static_cast<U32>(to_bfloat(a, rounding_of(static_cast<U32>(mode))));
  return std::is_same_v<To, E4M3> ? static_cast<U32>(to_e4m3(a)) : static_cast<U32>(to_e5m2(a));
}

/// From single precision, with .sat, .relu and .satfinite. The 8-bit formats are always clamped already.
template <typename To>
U32 narrow(float a, Mode mode) {
  constexpr U32 kSign = 1U << (kBits<To> - 1);
  constexpr U32 kHighest = std::is_same_v<To, BFloat> ? 0x7F7F : 0x7BFF;
  const U32 saturates = mask_of(mode, kSaturate);
  const U32 limit = minimum(kHighest + (1 & ~mask_of(mode, kStayFinite)), 0x3C00 | ~saturates);
  const U32 forbidden_sign = kSign & (saturates | mask_of(mode, kRectify));
  const U32 code = rounded_code<To>(a, mode);
  const U32 bounded = (code & forbidden_sign) != 0 ? 0 : minimum(code, (code & kSign) | limit);
  return std::isnan(a) ? (kSign - 1) & ~saturates : bounded;
}

template <typename To>
U32 narrow_two(float high, float low, Mode mode) {
  return narrow<To>(high, mode) << kBits<To> | narrow<To>(low, mode);
}

template <typename To>
U32 narrow_pair(HalfPair a, Mode mode) {
  return narrow_two<To>(to_float(high_half(a)), to_float(low_half(a)), mode);
}

template <typename From>
U32 widen_pair(U32 a, Mode mode) {
  return narrow_two<Half>(to_float(static_cast<From>(a >> 8 & 0xFF)), to_float(static_cast<From>(a & 0xFF)), mode);
}

float widen_bfloat(BFloat a) { return to_float(a); }

/// For .satfinite, hardware steps back from anything that is not finite, even a NaN.
U32 narrow_to_tf32(float a, Mode mode) {
  const float rounded = round_to_tf32(a);
  return bits_of(rounded) - (has_flag(mode, kStayFinite) && !std::isfinite(rounded) ? 0x2000 : 0);
}

template <bool kSigned>
U32 pack_halves(S32 a, S32 b) {
  return pack_saturating<16, kSigned>(a, b, 0);
}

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
    {"cvt.f32.f32", fast<identity<float>>, "i", Idiom::move},
    {"cvt.ftz?.sat?.f32.f32", adjusting<convert<float, float>>, "f"},
    {"cvt.sat?.f64.f64", rare_adjusting<identity<double>>, "d"},
    {"cvt.sat?.f16.f16", rare_adjusting<convert<Half, Half>>, "h"},
    {"cvt.ftz?.sat?.f64.f32", adjusting<float_to_double>, "s"},
    {"cvt.rnd.ftz?.sat?.f32.f64", adjusting<double_to_float>, "s"},
    {"cvt.ftz?.sat?.f32.f16", adjustable<convert<float, Half>>, "h"},
    {"cvt.sat?.f64.f16", rare_adjusting<convert<double, Half>>, "s"},
    {"cvt.rnd.sat?.f16.f64", rare_adjusting<double_to_half>, "s"},

    {"cvt.rn.f16.f32", fast<to_half<float>>, "s"},
    {"cvt.rnd.ftz?.sat?.f16.f32", fast<narrow<Half>>, "s"},  // Hardware ignores .ftz here.
    {"cvt.rn|rz.relu?.satfinite?.f16.f32", fast<narrow<Half>>, "s"},
    {"cvt.rn|rz.relu?.satfinite?.f16x2.f32", fast<narrow_two<Half>>, "s"},
    {"cvt.rn|rz.relu?.satfinite?.bf16.f32", fast<narrow<BFloat>>, "s"},
    {"cvt.rnd.ftz?.bf16.f32", rare_adjusting<narrow<BFloat>>, "s"},
    {"cvt.rn|rz.relu?.satfinite?.bf16x2.f32", fast<narrow_two<BFloat>>, "s"},
    {"cvt.rnd?.f32.bf16", fast<widen_bfloat>, "i"},
    {"cvt.rna.satfinite?.tf32.f32", fast<narrow_to_tf32>, "iii"},
    {"cvt.rn.satfinite.relu?.e4m3x2.f32", fast<narrow_two<E4M3>>, "s"},
    {"cvt.rn.satfinite.relu?.e5m2x2.f32", fast<narrow_two<E5M2>>, "s"},
    {"cvt.rn.satfinite.relu?.e4m3x2.f16x2", rare<narrow_pair<E4M3>>, "s"},
    {"cvt.rn.satfinite.relu?.e5m2x2.f16x2", rare<narrow_pair<E5M2>>, "s"},
    {"cvt.rn.relu?.f16x2.e4m3x2", fast<widen_pair<E4M3>>, "s"},
    {"cvt.rn.relu?.f16x2.e5m2x2", fast<widen_pair<E5M2>>, "s"},

    {"cvt.pack.sat.s16.s32", rare<pack_halves<true>>, "i"},
    {"cvt.pack.sat.u16.s32", rare<pack_halves<false>>, "i"},
    {"cvt.pack.sat.s8.s32.b32", rare<pack_saturating<8, true>>, "i"},
    {"cvt.pack.sat.u8.s32.b32", rare<pack_saturating<8, false>>, "i"},
    {"cvt.pack.sat.s4.s32.b32", rare<pack_saturating<4, true>>, "i"},
    {"cvt.pack.sat.u4.s32.b32", rare<pack_saturating<4, false>>, "i"},
    {"cvt.pack.sat.s2.s32.b32", rare<pack_saturating<2, true>>, "i"},
    {"cvt.pack.sat.u2.s32.b32", rare<pack_saturating<2, false>>, "i"},
};

}  // namespace

std::span<const Form> conversion_forms() { return kForms; }

}  // namespace warpline::ptx
