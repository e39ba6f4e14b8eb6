// Weighted sums of texels, with hardware's arithmetic. They are taken four texels at a time.
#pragma once

#include <utility>

#include "warpline/texture/coordinates.h"

namespace warpline::texture {

/// A fraction of a weight. Weights are split again and again, so they always add up to one.
inline U32 share_of(U32 weight, U32 fraction) { return (weight * fraction + kOne / 2) / kOne; }

/// For the texels at (0,0), (1,0), (0,1) and (1,1).
struct QuadWeights {
  std::array<Row, 4> weight;
  /// Whether the texel has any share of the quad, before rounding. An infinity or a NaN then reaches the result.
  std::array<Row, 4> counts;

  QuadWeights() = default;
  QuadWeights(const Row& total, const Row& across, const Row& down) {
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      const U32 right = share_of(total[lane], across[lane]);
      const U32 left = total[lane] - right;
      weight[0][lane] = share_of(left, kOne - down[lane]);
      weight[3][lane] = share_of(right, down[lane]);
      weight[1][lane] = right - weight[3][lane];
      weight[2][lane] = left - weight[0][lane];
      counts[0][lane] = total[lane];
      counts[1][lane] = std::min(total[lane], across[lane]);
      counts[2][lane] = std::min(total[lane], down[lane]);
      counts[3][lane] = std::min(counts[1][lane], down[lane]);
    }
  }
};

using QuadTexels = std::array<ColourRows, 4>;

/// For whole numbers, which only the driver API and mipmaps can filter.
class IntegerSum {
 public:
  void add(Channel channel, const Row& raw, const Row& weights, bool is_first) {
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      const std::int64_t value = channel.is_signed() ? std::int64_t{extend_sign(raw[lane], channel.bits)} : raw[lane];
      sum_[lane] = (is_first ? 0 : sum_[lane]) + value * weights[lane];
    }
  }

  [[nodiscard]] Row result(Channel channel) const {
    return make_row([&](unsigned lane) { return (sum_[lane] + (channel.bits == 32 ? 0 : kOne / 2)) >> 8; });
  }

 private:
  std::array<std::int64_t, kWidth> sum_;
};

/// For fractions. The result has 16 bits.
class FixedSum {
 public:
  void add(Channel channel, const Row& raw, const Row& weights, bool is_first) {
    const unsigned bits = channel.bits;
    const Row values = channel.is_signed() ? make_row([&](unsigned lane) { return extend_sign(raw[lane], bits); })
                                           : make_row([&](unsigned lane) { return replicate(raw[lane], bits, 16); });
    sum_ = make_row([&](unsigned lane) { return (is_first ? 0 : sum_[lane]) + values[lane] * weights[lane]; });
  }

  [[nodiscard]] Row result(Channel channel) const {
    Row row;
    if (channel.is_signed() && channel.bits == 8) {
      // Signed bytes are widened only after the sum, by about 32767 / (127 * 256).
      row = make_row([&](unsigned lane) {
        const auto sum = static_cast<S32>(sum_[lane]);
        return std::max(sum + (((sum >> 4) * 257 + 1024) >> 11), -32767);
      });
    } else {
      row = make_row([&](unsigned lane) { return static_cast<S32>(sum_[lane] + kOne / 2) >> 8; });
    }
    decode({channel.encoding, 16}, row);
    return row;
  }

 private:
  Row sum_;
};

/// For floats and sRGB. The texels of a quad are aligned to the largest of them and cut off there. Quads are then
/// aligned to a multiple of four binary places and rounded down. The result is rounded with ties away from zero.
class FloatSum {
 public:
  void add(Channel channel, const QuadTexels& texels, unsigned index, const QuadWeights& weights, bool is_first) {
    const Precision precision = precision_of(channel);
    std::array<Parts, 4> parts;
    Row marks = make_row([&](unsigned lane) { return is_first ? 0 : marks_[lane]; });
    Row largest = lanes::broadcast(precision.least_exponent);
    for (unsigned corner = 0; corner < 4; ++corner) {
      split(channel, texels[corner][index], parts[corner]);
      for (unsigned lane = 0; lane < kWidth; ++lane) {
        const bool has_weight = weights.weight[corner][lane] != 0;
        const S32 exponent = parts[corner].exponent[lane];
        const U32 own_marks = parts[corner].marks[lane];
        largest[lane] = std::max<S32>(largest[lane], has_weight ? exponent : INT32_MIN);
        marks[lane] |= weights.counts[corner][lane] != 0 ? own_marks : 0;
      }
    }
    marks_ = make_row([&](unsigned lane) { return marks[lane]; });

    Doubles sum{};
    for (unsigned corner = 0; corner < 4; ++corner) {
      const Parts& part = parts[corner];
      for (unsigned lane = 0; lane < kWidth; ++lane) {
        const auto aligned =
            static_cast<S32>(part.magnitude[lane] >> std::min(largest[lane] - part.exponent[lane], 31U));
        const S32 value = (part.marks[lane] & kNotNegative) != 0 ? aligned : -aligned;
        sum[lane] += static_cast<double>(value) * static_cast<S32>(weights.weight[corner][lane]);
      }
    }
    accumulate(precision, sum, largest, is_first);
  }

  [[nodiscard]] Row result(Channel channel) const {
    const Precision precision = precision_of(channel);
    const std::uint64_t last_place = std::uint64_t{1} << (52 - precision.fraction_bits);
    // Adding the least normal half puts the last place of a subnormal one where a normal one's is.
    const double least_gradual = channel.bits == 32 ? 0 : 0x1p-14;
    const U32 nan = channel.bits == 32 ? 0x7FFFFFFF : 0x7FFFE000;
    return make_row([&](unsigned lane) {
      const double magnitude = std::fabs(sum_[lane]);
      const double lift = magnitude < least_gradual ? least_gradual : 0;
      const double rounded =
          std::bit_cast<double>((std::bit_cast<std::uint64_t>(magnitude + lift) + last_place / 2) & -last_place) - lift;
      const U32 finite = as_word(static_cast<float>(std::copysign(rounded < 0x1p-126 ? 0 : rounded, sum_[lane])));
      const U32 marks = marks_[lane];
      const U32 infinite = (marks & kPlusInfinity) != 0 ? 0x7F800000 : 0xFF800000;
      const U32 special = (marks & kNaN) == kNaN ? nan : infinite;
      return (marks & kNaN) != 0 ? special : finite | ((marks & kNotNegative) != 0 ? 0 : 0x80000000);
    });
  }

 private:
  using Doubles = std::array<double, kWidth>;

  static constexpr int kGuardBits = 4;
  static constexpr U32 kNotNegative = 1;
  static constexpr U32 kPlusInfinity = 2;
  static constexpr U32 kMinusInfinity = 4;
  static constexpr U32 kNaN = kPlusInfinity | kMinusInfinity;

  struct Precision {
    int fraction_bits;  // Of the result.
    int least_exponent;
    int magnitude_places;  // Binary places of Parts::magnitude.
  };

  struct Parts {
    Row magnitude, exponent, marks;
  };

  static Precision precision_of(Channel channel) {
    if (channel.bits == 32) return {23, -126, 23 + kGuardBits};
    return {10, -14, channel.bits == 16 ? 10 + kGuardBits : SrgbTable::kFractionBits};
  }

  static double power_of_two(S32 exponent) {
    return std::bit_cast<double>(std::uint64_t{static_cast<U32>(exponent + 1023)} << 52);
  }

  static void split(Channel channel, const Row& raw, Parts& parts) {
    if (channel.encoding == WL_ENCODING_SRGB) {
      const SrgbTable& table = srgb_table();
      parts.magnitude = make_row([&](unsigned lane) { return table.magnitude[raw[lane]]; });
      parts.exponent = make_row([&](unsigned lane) { return table.exponent[raw[lane]]; });
      parts.marks = lanes::broadcast(kNotNegative);
      return;
    }
    const Precision precision = precision_of(channel);
    const U32 sign = 1U << (channel.bits - 1);
    const U32 hidden_bit = 1U << precision.fraction_bits;
    const U32 infinity = sign - hidden_bit;
    const U32 subnormal_bits = channel.bits == 32 ? 0 : ~0U;
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      const U32 bits = raw[lane] & (sign - 1);
      const bool is_negative = raw[lane] >= sign;
      parts.magnitude[lane] = (bits >= hidden_bit ? (bits & (hidden_bit - 1)) | hidden_bit : bits & subnormal_bits)
                              << kGuardBits;
      parts.exponent[lane] = std::max(bits >> precision.fraction_bits, 1U) - 1 + precision.least_exponent;
      const U32 special = bits > infinity ? kNaN : (is_negative ? kMinusInfinity : kPlusInfinity);
      parts.marks[lane] = (bits >= infinity ? special : 0) | (is_negative ? 0 : kNotNegative);
    }
  }

  void accumulate(const Precision& precision, const Doubles& sum, const Row& exponents, bool is_first) {
    const int places = precision.magnitude_places + 8;
    if (is_first) {
      for (unsigned lane = 0; lane < kWidth; ++lane) sum_[lane] = sum[lane] * power_of_two(exponents[lane] - places);
      exponent_ = exponents;
      return;
    }
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      exponent_[lane] = std::max<S32>(exponent_[lane], exponents[lane]);
      const S32 last_place = ((exponent_[lane] + 3) & ~3U) - 3 - places;
      const double units = std::floor(sum_[lane] * power_of_two(-last_place)) +
                           std::floor(sum[lane] * power_of_two(exponents[lane] - places - last_place));
      sum_[lane] = units * power_of_two(last_place);
    }
  }

  Doubles sum_;
  Row exponent_;
  Row marks_;
};

/// One filtered channel in the making.
class Filter {
 public:
  struct Add {
    /// `index` is the channel's among the texels'.
    template <typename Path>
    static void run(Filter& filter, Channel channel, const QuadTexels& texels, unsigned index,
                    const QuadWeights& weights) {
      const bool is_first = std::exchange(filter.is_empty_, false);
      if (is_floating(channel)) return filter.floats_.add(channel, texels, index, weights, is_first);
      const auto add_to = [&](auto& sum) {
        for (unsigned corner = 0; corner < 4; ++corner) {
          sum.add(channel, texels[corner][index], weights.weight[corner], is_first && corner == 0);
        }
      };
      channel.is_integer() ? add_to(filter.integers_) : add_to(filter.fractions_);
    }
  };

  struct Finish {
    template <typename Path>
    static void run(const Filter& filter, Channel channel, Row& result) {
      if (is_floating(channel)) {
        result = filter.floats_.result(channel);
      } else {
        result = channel.is_integer() ? filter.integers_.result(channel) : filter.fractions_.result(channel);
      }
    }
  };

 private:
  static bool is_floating(Channel channel) {
    return channel.encoding == WL_ENCODING_FLOAT || channel.encoding == WL_ENCODING_SRGB;
  }

  bool is_empty_ = true;
  IntegerSum integers_;
  FixedSum fractions_;
  FloatSum floats_;
};

}  // namespace warpline::texture
