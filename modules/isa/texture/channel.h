// One channel of a texel: the bits that memory holds, and the value that a kernel sees.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "warpline/isa/lanes/half.h"
#include "warpline/isa/lanes/row.h"
#include "warpline/isa/texture_descriptor.h"

namespace warpline::texture {

using lanes::kWidth, lanes::LanesOf, lanes::make_row, lanes::Mask, lanes::Row;
using lanes::S32, lanes::U32;

/// Red, green, blue and alpha.
using Colour = std::array<U32, 4>;
using ColourRows = std::array<Row, 4>;

inline float as_float(U32 word) { return std::bit_cast<float>(word); }
inline U32 as_word(float value) { return std::bit_cast<U32>(value); }

inline S32 extend_sign(U32 value, unsigned bits) { return static_cast<S32>(value << (32 - bits)) >> (32 - bits); }

/// Widens a fraction by repeating it, so that all ones stay all ones. `to` is at most twice `from`.
inline U32 replicate(U32 value, unsigned from, unsigned to) { return value << (to - from) | value >> (2 * from - to); }

struct Channel {
  wl_texture_encoding encoding = WL_ENCODING_UNSIGNED;
  unsigned bits = 32;

  [[nodiscard]] bool is_integer() const { return encoding <= WL_ENCODING_SIGNED; }
  [[nodiscard]] bool is_signed() const { return encoding == WL_ENCODING_SIGNED || encoding == WL_ENCODING_SNORM; }
  [[nodiscard]] U32 mask() const { return ~0U >> (32 - bits); }
  [[nodiscard]] U32 largest() const { return mask() >> (is_signed() ? 1 : 0); }
};

/// What a formatted store leaves in memory for an integer or the bits of a float. Integers saturate.
U32 encode(Channel channel, U32 value);

/// The linear value of an sRGB code is `magnitude * 2^(exponent - kFractionBits)`.
struct SrgbTable {
  static constexpr int kFractionBits = 7;
  std::array<S32, 256> magnitude;
  std::array<S32, 256> exponent;
  std::array<float, 256> value;
};
const SrgbTable& srgb_table();

/// What an unfiltered fetch gives.
inline void decode(Channel channel, Row& row) {
  const auto each = [&row](auto convert) {
    for (U32& word : row) word = convert(word);
  };
  const auto largest = static_cast<float>(channel.largest());
  const unsigned bits = channel.bits;
  if (channel.encoding == WL_ENCODING_SIGNED) {
    each([bits](U32 raw) { return extend_sign(raw, bits); });
  } else if (channel.encoding == WL_ENCODING_FLOAT && bits == 16) {
    each([](U32 raw) { return as_word(lanes::to_float(static_cast<lanes::Half>(raw))); });
  } else if (channel.encoding == WL_ENCODING_UNORM) {
    each([largest](U32 raw) { return as_word(static_cast<float>(static_cast<S32>(raw)) / largest); });
  } else if (channel.encoding == WL_ENCODING_SNORM) {
    each([=](U32 raw) { return as_word(std::max(static_cast<float>(extend_sign(raw, bits)) / largest, -1.0F)); });
  } else if (channel.encoding == WL_ENCODING_SRGB) {
    each([&table = srgb_table()](U32 raw) { return as_word(table.value[raw]); });
  }
}

}  // namespace warpline::texture
