#include "warpline/texture/channel.h"

#include <cmath>

namespace warpline::texture {
namespace {

double linear_of_srgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double srgb_of_linear(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

/// Toward zero. A NaN keeps what fits of its payload.
U32 truncate_to_half(U32 word) {
  const U32 sign = word >> 16 & 0x8000;
  const float magnitude = std::fabs(as_float(word));
  if (std::isnan(magnitude)) return sign | 0x7C00 | std::max(word >> 13 & 0x3FF, 1U);
  if (std::isinf(magnitude)) return sign | 0x7C00;
  if (magnitude < 0x1p-14F) return sign | static_cast<U32>(magnitude * 0x1p24F);
  return sign | std::min(as_word(magnitude * 0x1p-112F) >> 13, 0x7BFFU);
}

/// The value is cut to four bits more than the channel has, and then rounded with ties toward zero.
U32 encode_fraction(Channel channel, double value) {
  const double steps = 16 * (channel.largest() + 1.0);
  const double magnitude = std::ceil(std::floor(std::fabs(value) * steps) / steps * channel.largest() - 0.5);
  return static_cast<S32>(std::copysign(magnitude, value)) & channel.mask();
}

SrgbTable make_srgb_table() {
  SrgbTable table{};
  for (unsigned code = 0; code < table.value.size(); ++code) {
    // Eight codes share the exponent of the brightest among them.
    const int exponent = std::max(std::ilogb(linear_of_srgb((code | 7) / 255.0)), -7);
    const double magnitude = std::round(std::ldexp(linear_of_srgb(code / 255.0), SrgbTable::kFractionBits - exponent));
    table.magnitude[code] = static_cast<S32>(magnitude);
    table.exponent[code] = exponent;
    table.value[code] = static_cast<float>(std::ldexp(magnitude, exponent - SrgbTable::kFractionBits));
  }
  return table;
}

}  // namespace

U32 encode(Channel channel, U32 value) {
  const auto largest = static_cast<S32>(channel.largest());
  const double real = std::isnan(as_float(value)) ? 0 : as_float(value);
  switch (channel.encoding) {
    case WL_ENCODING_UNSIGNED:
      return std::min(value, channel.largest());
    case WL_ENCODING_SIGNED:
      return std::clamp(static_cast<S32>(value), -largest - 1, largest) & channel.mask();
    case WL_ENCODING_FLOAT:
      return channel.bits == 16 ? truncate_to_half(value) : value;
    case WL_ENCODING_SRGB:
      return std::lround(srgb_of_linear(std::clamp(real, 0.0, 1.0)) * largest);
    default:
      return encode_fraction(channel, std::clamp(real, channel.is_signed() ? -1.0 : 0.0, 1.0));
  }
}

const SrgbTable& srgb_table() {
  static const SrgbTable table = make_srgb_table();
  return table;
}

}  // namespace warpline::texture
