// The inputs of a trial. They depend on its text alone; a change here calls for a new recording of families.txt.
#include <algorithm>
#include <span>

#include "trial.h"

namespace warpline::test {
namespace {

constexpr unsigned kEdges = 32;

std::array<Bits, kEdges> integer_edges(const Format& format) {
  const Bits sign = format.sign_bit();
  return {0,      1,        2,        3,          7,          8,        15,   16,       24,       31,      32,
          33,     63,       64,       65,         127,        128,      255,  256,      257,      0x7FFF,  0x8000,
          0xFFFF, 0x800000, 0xFFFFFF, 0x7F80807F, 0xFFFFFFFF, sign - 1, sign, sign + 1, ~Bits{1}, ~Bits{0}};
}

std::array<Bits, kEdges> float_edges(const Format& format) {
  const Bits least = Bits{1} << format.fraction_width();  // Normal.
  const Bits one = format.bias() * least;
  const Bits infinity = format.infinity();
  const Bits minus = format.sign_bit();
  // clang-format off
  return {0, minus, 1, minus | 1, least - 1, minus | (least - 1), least, minus | least, least + 1,
          one - least, minus | (one - least), one - 2, one - 1, one, minus | one, one + 1,
          one + least / 2, minus | (one + least / 2), one + least, one + least + least / 4, one + least + least / 2,
          one - (format.fraction_width() + 1) * least, infinity - least, infinity - 1, minus | (infinity - 1),
          infinity, minus | infinity,
          infinity + 1, infinity + least / 2, minus | (infinity + least / 3), minus | (infinity + least / 2 + least / 5),
          minus - 1};
  // clang-format on
}

Bits edge(const Format& format, unsigned index) {
  return (format.is_float() ? float_edges(format) : integer_edges(format))[index % kEdges] & ones(format.width);
}

class Generator {
 public:
  explicit Generator(Bits seed) : state_(seed) {}

  /// An element for operand `index`, often near those of the operands before it.
  Bits element(const Format& format, unsigned index, const Sample& before) {
    if (format.width == 1) return below(2);
    const unsigned kind = below(8);
    if (kind == 0) return edge(format, below(kEdges));
    if (kind == 1) return next();
    if (kind == 2 && index > 0) return (before[0] + below(3) - 1) ^ sign(format);
    if (!format.is_float()) return integer(format);
    const auto exponent_of = [&](Bits bits) {
      return static_cast<int>(format.magnitude(bits) >> format.fraction_width()) - format.bias();
    };
    if (kind > 5 || index == 0) return number(format, exponent(format));
    const int near = exponent_of(before[0]) + (index == 2 ? exponent_of(before[1]) : 0);
    return number(format, near + 3 - static_cast<int>(below(kind == 3 ? 6 : 4 * format.fraction_width())));
  }

  /// Puts the lanes of a warp into up to `most` groups, leaves some out, and often gives them the same operand.
  void form_groups(std::span<Sample> warp, unsigned most) {
    const unsigned groups = below(most) + 1;
    const unsigned ways_to_be_out = below(3);
    const Bits varying = std::array{Bits{0}, Bits{0x1'0000'0001}, ~Bits{0}, ~Bits{0}}[below(4)];
    const Bits common = warp[0][0];
    std::vector<unsigned> group_of;
    for (Sample& sample : warp) {
      group_of.push_back(below(groups + ways_to_be_out));
      sample[0] = (sample[0] & varying) | (common & ~varying);
    }
    for (unsigned lane = 0; lane < warp.size(); ++lane) {
      warp[lane][3] = 0;
      for (unsigned other = 0; other < warp.size() && group_of[lane] < groups; ++other)
        warp[lane][3] |= Bits{group_of[other] == group_of[lane]} << other;
    }
  }

 private:
  /// SplitMix64.
  Bits next() {
    Bits mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return mixed ^ mixed >> 31;
  }
  unsigned below(unsigned limit) { return next() % limit; }
  Bits sign(const Format& format) { return below(2) * format.sign_bit(); }

  /// Random bits above a run of zeros or ones, which makes ties and near ties when it is rounded.
  Bits with_run(unsigned width) {
    const unsigned run = below(width + 1);
    const Bits ending = std::array{Bits{0}, Bits{0}, Bits{1}, ~Bits{0}}[below(4)];
    return ((next() & ~ones(run)) | (ending & ones(run))) & ones(width);
  }

  Bits integer(const Format& format) {
    const unsigned kind = below(5);
    if (kind < 2) return below(kind == 0 ? 36 : 72);
    if (kind == 2) {
      Bits bytes = 0;
      for (unsigned index = 0; index < 8; ++index) bytes = bytes << 8 | std::array{0, 1, 0x7F, 0x80, 0xFF}[below(5)];
      return bytes;
    }
    const Bits magnitude = with_run(below(format.width) + 1);
    return kind == 3 ? magnitude : 0 - magnitude;
  }

  /// Near 1, or near a limit of some type.
  int exponent(const Format& format) {
    constexpr std::array kLimits{-149, -133, -126, -24, -14, -8, 7, 15, 23, 31, 52, 63, 127};
    const unsigned kind = below(4);
    const int limit = kind == 1 ? kLimits[below(kLimits.size())] : (kind == 2 ? -1 : 1) * format.bias();
    return (kind == 0 || std::abs(limit) > format.bias() ? 0 : limit) + static_cast<int>(below(7)) - 3;
  }

  Bits number(const Format& format, int exponent) {
    const Bits biased = std::clamp(exponent + format.bias(), 0, 2 * format.bias());
    const Bits magnitude = biased << format.fraction_width() | with_run(format.fraction_width());
    return magnitude | sign(format);
  }

  Bits state_;
};

}  // namespace

std::vector<Sample> Trial::samples(unsigned count) const {
  Digest seed;
  for (const char letter : text) seed.add(letter);
  Generator generator(seed.value());
  const unsigned edge_pairs = std::min(count / 2, sources[1].width == 0 ? kEdges : kEdges * kEdges);
  std::vector<Sample> all(count);
  for (unsigned number = 0; number < count; ++number) {
    for (unsigned half = 0; half < 2; ++half) {
      Sample elements{};
      for (unsigned index = 0; index < sources.size(); ++index) {
        const Format& format = sources[index];
        if (format.width == 0 || half >= format.elements) continue;
        const bool is_edge = number < edge_pairs && index < 2 && format.width > 1;
        elements[index] = is_edge ? edge(format, (number + index * (number / kEdges)) ^ half)
                                  : generator.element(format, index, elements) & ones(format.width);
        all[number][index] |= elements[index] << (half * format.width);
      }
    }
  }
  // What a shuffle gets from another group depends on whether the two happen to run together.
  for (unsigned first = 0; is_collective() && first < count; first += 32)
    generator.form_groups({&all[first], 32}, mnemonic == "shfl" ? 1 : 3);
  return all;
}

}  // namespace warpline::test
