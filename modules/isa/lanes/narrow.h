// The floating-point formats for machine learning: bfloat16, TensorFloat-32 and the two 8-bit ones.
#pragma once

#include "warpline/isa/lanes/floating.h"

namespace warpline::lanes {

/// The upper half of a float.
enum class BFloat : U16 {};
/// Has no infinity, and one NaN of each sign.
enum class E4M3 : U8 {};
/// The upper byte of a half.
enum class E5M2 : U8 {};

/// The magnitudes of a format that has less range than a float.
template <unsigned kExponentBits, unsigned kFractionBits>
struct SmallFormat {
  static constexpr U32 kSign = 1U << (kExponentBits + kFractionBits);
  static constexpr U32 kLeastExponent = (1U << (kExponentBits - 1)) - 2;  // Negated.

  /// Takes the highest exponent as one more binade of numbers.
  static float magnitude(U32 code) {
    constexpr auto kQuantum = std::bit_cast<float>((127 - kLeastExponent - kFractionBits) << 23);
    const auto normal = std::bit_cast<float>((code << (23 - kFractionBits)) + ((126 - kLeastExponent) << 23));
    return code >> kFractionBits == 0 ? static_cast<float>(static_cast<S32>(code)) * kQuantum : normal;
  }

  /// Rounds in the host's current mode, with no upper limit to the exponent. `value` must be within 2^64.
  template <typename F>
  static U32 code(F value) {
    using Bits = BitsOf<F>;
    constexpr unsigned kStored = std::numeric_limits<F>::digits - 1;
    constexpr Bits kLeast = std::numeric_limits<F>::max_exponent - 1 - kLeastExponent;
    const Bits exponent = maximum(bits_of(std::fabs(value)) >> kStored, kLeast);
    // Adding a much larger number pushes out all but the bits that the format keeps.
    const F pusher = std::copysign(std::bit_cast<F>((exponent + kStored - kFractionBits) << kStored), value);
    return static_cast<U32>(bits_of(value + pusher) - bits_of(pusher) + ((exponent - kLeast) << kFractionBits));
  }

  static float with_sign(float magnitude, U32 bits) {
    return std::bit_cast<float>(bits_of(magnitude) | (bits & kSign) << (31 - kExponentBits - kFractionBits));
  }
  static U32 sign_of(float value) { return bits_of(value) >> (31 - kExponentBits - kFractionBits) & kSign; }

  /// Clamps to the largest finite number, whose code is `highest`. A NaN gives all ones but the sign.
  static U32 saturating_code(float value, U32 highest) {
    const U32 finite = code(minimum(std::fabs(value), magnitude(highest)));
    return std::isnan(value) ? kSign - 1 : sign_of(value) | finite;
  }
};

inline constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kFloatNan = std::bit_cast<float>(0x7FFFFFFF);

inline float to_float(BFloat a) { return std::bit_cast<float>(static_cast<U32>(a) << 16); }

inline float to_float(E4M3 a) {
  using Format = SmallFormat<4, 3>;
  const U32 code = static_cast<U32>(a) & 0x7F;
  return code == 0x7F ? kFloatNan : Format::with_sign(Format::magnitude(code), static_cast<U32>(a));
}

inline float to_float(E5M2 a) {
  using Format = SmallFormat<5, 2>;
  const U32 code = static_cast<U32>(a) & 0x7F;
  const float magnitude = code == 0x7C ? kFloatInfinity : Format::magnitude(code);
  return code > 0x7C ? kFloatNan : Format::with_sign(magnitude, static_cast<U32>(a));
}

/// Ignores the host's rounding mode.
inline BFloat to_bfloat(float a, Rounding rounding = Rounding::nearest) {
  // Written without tests of the rounding, which would keep a loop from being vectorised.
  const auto mode = static_cast<U32>(rounding);
  const U32 goes_outward = mode >> 1 & (mode ^ bits_of(a) >> 31);
  const U32 if_nearest = (mode - 1) >> 16;
  const U32 bias = (if_nearest & (0x7FFF + (bits_of(a) >> 16 & 1))) | goes_outward * 0xFFFF;
  return static_cast<BFloat>(std::isnan(a) ? 0x7FFF : (bits_of(a) + bias) >> 16);
}

// These two round in the host's current mode, and clamp to the largest finite number.
inline E4M3 to_e4m3(float a) { return static_cast<E4M3>(SmallFormat<4, 3>::saturating_code(a, 0x7E)); }
inline E5M2 to_e5m2(float a) { return static_cast<E5M2>(SmallFormat<5, 2>::saturating_code(a, 0x7B)); }

/// A TensorFloat-32 is a float whose low 13 bits are ignored.
inline float truncate_to_tf32(float a) { return std::bit_cast<float>(bits_of(a) & 0xFFFFE000); }

/// Rounds to nearest, with ties away from zero.
inline float round_to_tf32(float a) {
  return truncate_to_tf32(std::isfinite(a) ? std::bit_cast<float>(bits_of(a) + 0x1000) : a);
}

}  // namespace warpline::lanes
