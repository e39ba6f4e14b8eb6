// BC6H and BC7, whose blocks are split into subsets that each have their own end points.
#include <cstring>
#include <string_view>

#include "warpline/texture/compressed.h"

namespace warpline::texture {
namespace {

/// Takes fields from a block, lowest bit first.
class Fields {
 public:
  explicit Fields(const std::byte* block) { std::memcpy(&rest_, block, sizeof rest_); }

  [[nodiscard]] U32 peek(unsigned skipped, unsigned bits) const { return rest_ >> skipped & ((1U << bits) - 1); }
  U32 take(unsigned bits) {
    const U32 field = peek(0, bits);
    rest_ >>= bits;
    return field;
  }
  void skip(unsigned bits) { rest_ >>= bits; }

 private:
  __uint128_t rest_ = 0;
};

// clang-format off
/// The subset of each texel, in one bit and in two.
constexpr std::uint16_t kTwoSubsets[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};
constexpr U32 kThreeSubsets[64] = {
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

/// A subset's anchor is the texel whose index is stored a bit short. The first subset's is texel 0. In hexadecimal:
constexpr std::string_view kAnchorOfSecondOfTwo =   "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view kAnchorOfSecondOfThree = "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view kAnchorOfThirdOfThree =  "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";
// clang-format on

constexpr unsigned digit_of(char hexadecimal) { return hexadecimal - (hexadecimal <= '9' ? '0' : 'a' - 10); }

struct Partition {
  unsigned subsets;
  unsigned number;

  [[nodiscard]] unsigned subset_of(unsigned texel) const {
    if (subsets == 3) return kThreeSubsets[number] >> 2 * texel & 3;
    return subsets == 2 ? kTwoSubsets[number] >> texel & 1 : 0;
  }

  /// Takes the indices of all texels, and gives one texel's as a weight out of 64.
  S32 take_weight(Fields& fields, unsigned index_bits, unsigned texel) const {
    U32 anchors = 1;
    if (subsets == 2) anchors |= 1U << digit_of(kAnchorOfSecondOfTwo[number]);
    if (subsets == 3) {
      anchors |= 1U << digit_of(kAnchorOfSecondOfThree[number]) | 1U << digit_of(kAnchorOfThirdOfThree[number]);
    }
    const unsigned before = texel * index_bits - std::popcount(anchors & ((1U << texel) - 1));
    const U32 index = fields.peek(before, index_bits - (anchors >> texel & 1));
    fields.skip(16 * index_bits - subsets);
    const U32 last = (1U << index_bits) - 1;
    return static_cast<S32>((64 * index + last / 2) / last);
  }
};

S32 interpolate(S32 from, S32 to, S32 weight) { return (from * (64 - weight) + to * weight + 32) >> 6; }

struct Bc7Mode {
  enum LowBit : std::uint8_t { none, each_end, each_subset };  // One more bit, below those of every channel.
  std::uint8_t subsets, partition_bits, rotation_bits, swap_bits, colour_bits, alpha_bits;
  LowBit low_bit;
  std::uint8_t index_bits, alpha_index_bits;
};

constexpr Bc7Mode kBc7Modes[] = {
    {3, 4, 0, 0, 4, 0, Bc7Mode::each_end, 3, 0}, {2, 6, 0, 0, 6, 0, Bc7Mode::each_subset, 3, 0},
    {3, 6, 0, 0, 5, 0, Bc7Mode::none, 2, 0},     {2, 6, 0, 0, 7, 0, Bc7Mode::each_end, 2, 0},
    {1, 0, 2, 1, 5, 6, Bc7Mode::none, 2, 3},     {1, 0, 2, 0, 7, 8, Bc7Mode::none, 2, 2},
    {1, 0, 0, 0, 7, 7, Bc7Mode::each_end, 4, 0}, {2, 6, 0, 0, 5, 5, Bc7Mode::each_end, 2, 0}};

/// `layout` lists the fields after the mode's number: a channel, an end point, then its first and last bit.
struct Bc6hMode {
  std::uint8_t number;
  bool has_deltas;  // Other end points are given as differences from the first.
  std::string_view layout;
};

constexpr Bc6hMode kBc6hModes[] = {
    {0, true, "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {1, true, "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {2, true, "r009 g009 b009 r104 r0aa g203 g103 g0aa b300 g303 b103 b0aa b311 b203 r204 b322 r304 b333"},
    {6, true, "r009 g009 b009 r103 r0aa g344 g203 g104 g0aa g303 b103 b0aa b311 b203 r203 b300 b322 r303 g244 b333"},
    {10, true, "r009 g009 b009 r103 r0aa b244 g203 g103 g0aa b300 g303 b104 b0aa b203 r203 b312 r303 b343"},
    {14, true, "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 b333"},
    {18, true, "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {22, true, "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 r304 b333"},
    {26, true, "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 r304 b333"},
    {30, false,
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 b203 r205 r305"},
    {3, false, "r009 g009 b009 r109 g109 b109"},
    {7, true, "r009 g009 b009 r108 r0aa g108 g0aa b108 b0aa"},
    {11, true, "r009 g009 b009 r107 r0ba g107 g0ba b107 b0ba"},
    {15, true, "r009 g009 b009 r103 r0fa g103 g0fa b103 b0fa"}};

struct EndPoint {
  U32 value = 0;
  unsigned bits = 0;
};
using EndPoints = std::array<std::array<EndPoint, 4>, 3>;  // By channel.

EndPoints take_end_points(Fields& fields, std::string_view layout) {
  EndPoints ends{};
  for (std::size_t at = 0; at < layout.size(); at += 5) {
    EndPoint& end = ends[std::string_view("rgb").find(layout[at])][digit_of(layout[at + 1])];
    const unsigned last = digit_of(layout[at + 3]);
    for (unsigned bit = digit_of(layout[at + 2]);; bit += bit < last ? 1 : -1) {
      end.value |= fields.take(1) << bit;
      ++end.bits;
      if (bit == last) break;
    }
  }
  return ends;
}

/// Stretches an end point of `bits` bits over 16.
S32 unquantise(U32 stored, unsigned bits, bool is_signed) {
  const S32 value = is_signed ? extend_sign(stored, bits) : static_cast<S32>(stored & ((1U << bits) - 1));
  if (bits == 16 || value == 0) return value;
  const S32 one = is_signed ? 0x7FFF : 0xFFFF;
  const S32 magnitude = std::abs(value);
  const S32 stretched = magnitude >= one >> (16 - bits) ? one : (2 * magnitude + 1) << (15 - bits);
  return value < 0 ? -stretched : stretched;
}

}  // namespace

Colour decompress_bc7(const std::byte* block, unsigned texel) {
  Fields fields(block);
  const unsigned number = std::countr_zero(fields.peek(0, 8));
  if (number >= std::size(kBc7Modes)) return {};
  const Bc7Mode& mode = kBc7Modes[number];
  fields.skip(number + 1);
  const Partition partition{mode.subsets, fields.take(mode.partition_bits)};
  const unsigned rotation = fields.take(mode.rotation_bits);
  const bool swaps_weights = fields.take(mode.swap_bits) != 0;
  const unsigned subset = partition.subset_of(texel);

  std::array<std::array<EndPoint, 2>, 4> ends;
  for (unsigned channel = 0; channel < 4; ++channel) {
    const unsigned bits = channel < 3 ? mode.colour_bits : mode.alpha_bits;
    for (unsigned end = 0; end < 2; ++end) ends[channel][end] = {fields.peek((2 * subset + end) * bits, bits), bits};
    fields.skip(2 * mode.subsets * bits);
  }
  const unsigned extra = mode.low_bit == Bc7Mode::none ? 0 : 1;
  const bool each_end = mode.low_bit == Bc7Mode::each_end;
  const std::array low_bits{fields.peek(each_end ? 2 * subset : subset, extra),
                            fields.peek(each_end ? 2 * subset + 1 : subset, extra)};
  fields.skip(extra * mode.subsets * (each_end ? 2 : 1));

  S32 colour_weight = partition.take_weight(fields, mode.index_bits, texel);
  S32 alpha_weight = colour_weight;
  if (mode.alpha_index_bits != 0) alpha_weight = partition.take_weight(fields, mode.alpha_index_bits, texel);
  if (swaps_weights) std::swap(colour_weight, alpha_weight);

  Colour colour{0, 0, 0, 255};
  for (unsigned channel = 0; channel < (mode.alpha_bits == 0 ? 3 : 4); ++channel) {
    const auto widened = [&](unsigned end) {
      const EndPoint& stored = ends[channel][end];
      return static_cast<S32>(replicate(stored.value << extra | low_bits[end], stored.bits + extra, 8));
    };
    colour[channel] = interpolate(widened(0), widened(1), channel < 3 ? colour_weight : alpha_weight);
  }
  if (rotation != 0) std::swap(colour[rotation - 1], colour[3]);
  return colour;
}

Colour decompress_bc6h(const std::byte* block, unsigned texel, bool is_signed) {
  Colour colour{};
  Fields fields(block);
  const U32 number = fields.take(fields.peek(0, 2) < 2 ? 2 : 5);
  const Bc6hMode* const mode = std::ranges::find(kBc6hModes, number, &Bc6hMode::number);
  if (mode == std::end(kBc6hModes)) return colour;

  const EndPoints ends = take_end_points(fields, mode->layout);
  const bool is_split = ends[0][2].bits != 0;
  const Partition partition{is_split ? 2U : 1U, fields.take(is_split ? 5 : 0)};
  const unsigned first_end = 2 * partition.subset_of(texel);
  const S32 weight = partition.take_weight(fields, is_split ? 3 : 4, texel);
  for (unsigned channel = 0; channel < 3; ++channel) {
    const auto widened = [&](unsigned index) {
      const EndPoint& base = ends[channel][0];
      const EndPoint& end = ends[channel][index];
      const bool is_delta = mode->has_deltas && index != 0;
      return unquantise(is_delta ? base.value + extend_sign(end.value, end.bits) : end.value, base.bits, is_signed);
    };
    const S32 value = interpolate(widened(first_end), widened(first_end + 1), weight);
    const U32 magnitude = std::abs(value) * 31 >> (is_signed ? 5 : 6);
    colour[channel] = (value < 0 ? 0x8000 : 0) | magnitude;
  }
  return colour;
}

}  // namespace warpline::texture
