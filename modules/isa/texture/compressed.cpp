// BC1 to BC5. The standards leave their rounding open; this is NVIDIA's.
#include "warpline/texture/compressed.h"

#include <cmath>
#include <cstring>

namespace warpline::texture {
namespace {

std::uint64_t half_of(const std::byte* block, unsigned index) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, block + index * sizeof bits, sizeof bits);
  return bits;
}

/// Two 5:6:5 colours, and two bits for each texel that choose among them and what lies between.
Colour colour_of(std::uint64_t bits, unsigned texel, bool may_be_transparent) {
  std::array<U32, 2> ends{static_cast<U32>(bits & 0xFFFF), static_cast<U32>(bits >> 16 & 0xFFFF)};
  const unsigned choice = bits >> (32 + 2 * texel) & 3;
  const bool in_halves = may_be_transparent && ends[0] <= ends[1];
  if (in_halves && choice == 3) return {};
  if (choice % 2 == 1) std::swap(ends[0], ends[1]);
  if (choice < 2) ends[1] = ends[0];

  const auto five_bits = [&](unsigned shift) {
    const U32 near = ends[0] >> shift & 31;
    const U32 far = ends[1] >> shift & 31;
    return in_halves ? (near + far) * 33 / 8 : (2 * near + far) * 22 / 8;
  };
  const auto near = static_cast<S32>(replicate(ends[0] >> 5 & 63, 6, 8));
  const S32 span = static_cast<S32>(replicate(ends[1] >> 5 & 63, 6, 8)) - near;
  const auto green = static_cast<U32>((256 * near + span * (in_halves ? 128 : 80) + span / 4 + 128) / 256);
  return {five_bits(11), green, five_bits(0), 255};
}

/// Two values, and three bits for each texel that choose a point of the ramp between them.
struct Ramp {
  enum Point : std::uint8_t { between, lowest, highest };
  Point point = between;
  S32 from = 0;
  S32 span = 0;
  S32 steps = 0;
  bool in_sevenths = false;

  Ramp(std::uint64_t bits, unsigned texel, bool is_signed) {
    const auto end = [&](unsigned index) {
      const U32 byte = bits >> 8 * index & 255;
      return is_signed ? std::max(extend_sign(byte, 8), -127) : static_cast<S32>(byte);
    };
    const unsigned choice = bits >> (16 + 3 * texel) & 7;
    in_sevenths = end(0) > end(1);
    if (!in_sevenths && choice >= 6) point = choice == 6 ? lowest : highest;
    // Hardware takes one, two or four steps from one of the ends. Negative ones start from the second.
    constexpr S32 kSteps[2][8] = {{0, 0, 1, 2, -2, -1}, {0, 0, 1, 2, -4, 4, -2, -1}};
    const S32 signed_steps = kSteps[in_sevenths ? 1 : 0][choice];
    const unsigned start = choice == 1 || signed_steps < 0 ? 1 : 0;
    from = end(start);
    span = end(1 - start) - from;
    steps = std::abs(signed_steps);
  }

  /// In 256ths of the span.
  [[nodiscard]] S32 weight() const { return steps * (in_sevenths ? 36 : 48); }
};

U32 ramp_in_8_bits(std::uint64_t bits, unsigned texel) {
  const Ramp ramp(bits, texel, false);
  if (ramp.point != Ramp::between) return ramp.point == Ramp::lowest ? 0 : 255;
  return (256 * ramp.from + ramp.span * ramp.weight() + (ramp.span * ramp.steps >> 3) + 128) / 256;
}

U32 ramp_in_16_bits(std::uint64_t bits, unsigned texel, bool is_signed) {
  const Ramp ramp(bits, texel, is_signed);
  const S32 one = is_signed ? 32767 : 65535;
  auto value = static_cast<S32>(std::lround(ramp.from * one / (is_signed ? 127.0 : 255.0))) + ramp.span * ramp.weight();
  if (ramp.point != Ramp::between) value = ramp.point == Ramp::highest ? one : (is_signed ? -one : 0);
  return value & 0xFFFF;
}

}  // namespace

Colour decompress(const wl_texture& descriptor, const std::byte* block, unsigned texel) {
  const unsigned packing = descriptor.packing;
  if (packing == WL_PACKING_BC7) return decompress_bc7(block, texel);
  if (packing == WL_PACKING_BC6H) return decompress_bc6h(block, texel, descriptor.encoding == WL_ENCODING_SIGNED);
  const std::uint64_t first = half_of(block, 0);
  if (packing == WL_PACKING_BC1) return colour_of(first, texel, true);
  if (packing >= WL_PACKING_BC4) {
    const bool is_signed = descriptor.encoding == WL_ENCODING_SNORM;
    const U32 green = packing == WL_PACKING_BC5 ? ramp_in_16_bits(half_of(block, 1), texel, is_signed) : 0;
    return {ramp_in_16_bits(first, texel, is_signed), green};
  }
  Colour colour = colour_of(half_of(block, 1), texel, false);
  colour[3] = packing == WL_PACKING_BC2 ? replicate(first >> 4 * texel & 15, 4, 8) : ramp_in_8_bits(first, texel);
  return colour;
}

}  // namespace warpline::texture
