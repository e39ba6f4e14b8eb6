// The arithmetic of a tensor core: a block of 16 x 8 dot products. Floats get the bits that an H100 gives.
//
// Every array runs along the rows fastest, so that the loops over rows become vector code.
#pragma once

#include <algorithm>
#include <array>

#include "warpline/isa/lanes/half.h"

namespace warpline::ptx::tensor {

using lanes::S32, lanes::U32, lanes::U64;

inline constexpr unsigned kRows = 16;
inline constexpr unsigned kColumns = 8;
inline constexpr unsigned kSums = kRows * kColumns;
inline constexpr unsigned kMaxWords = 8;  // In a row of A.

template <typename T, std::size_t kCount>
struct alignas(64) Block : std::array<T, kCount> {};

/// One word for each sum. A half is in the upper bits.
using Sums = Block<U32, kSums>;

/// How many factors of B there are for one step along the rows of A. If A is sparse, each row has picked its own.
template <bool kSparse>
inline constexpr unsigned kFactorsPerStep = kSparse ? kSums : kColumns;

template <bool kSparse>
constexpr std::size_t factor_index(std::size_t step, std::size_t column, std::size_t row) {
  return kSparse ? step * kSums + column * kRows + row : step * kColumns + column;
}

/// Of the `width` bits that a float takes, the lowest may be unused.
struct FloatFormat {
  unsigned width, exponent_bits, fraction_bits;
};
inline constexpr FloatFormat kSingleSum{32, 8, 23};
inline constexpr FloatFormat kHalfSum{32, 5, 10};

inline float power_of_two(S32 exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

/// Floats as a tensor core sees them: it does not normalise subnormals, nor products.
template <std::size_t kCount>
struct Floats {
  // Exponents that still stand out when two are added.
  static constexpr S32 kOfZero = -2048;
  static constexpr S32 kOfNonFinite = 8192;

  Block<float, kCount> significands;
  Block<S32, kCount> exponents;

  /// Takes the first float of each word, then the second. `count` is a multiple of 32.
  Floats(const U32* words, unsigned count, FloatFormat format) {
    const S32 highest = (1 << format.exponent_bits) - 1;
    const float quantum = power_of_two(-static_cast<S32>(format.fraction_bits));
    for (std::size_t first = 0; first < count * 32 / format.width; first += 32) {
      const U32* const from = words + (first < count ? first : first - count);
      const unsigned shift = first < count ? 32 - format.width : 0;
#pragma GCC unroll 1
      for (std::size_t index = 0; index < 32; ++index) {
        const U32 bits = from[index] << shift;
        const auto code = static_cast<S32>(bits << 1 >> (32 - format.exponent_bits - format.fraction_bits));
        const S32 field = code >> format.fraction_bits;
        const S32 binade = std::max(field, 1);
        const auto magnitude = static_cast<float>(code - ((binade - 1) << format.fraction_bits)) * quantum;
        significands[first + index] = std::bit_cast<float>(lanes::bits_of(magnitude) | (bits & 0x80000000));
        exponents[first + index] = code == 0 ? kOfZero : (field == highest ? kOfNonFinite : binade - highest / 2);
      }
    }
  }

  /// The number itself if it is not finite, and otherwise one of the same sign that is zero if it is.
  [[nodiscard]] float stand_in(std::size_t index) const {
    const float significand = significands[index];
    if (exponents[index] != kOfNonFinite) return significand;
    return std::fabs(significand) == 1 ? significand * lanes::kFloatInfinity : lanes::kFloatNan;
  }
};

/// Toward zero, except that what is too large becomes infinite. Zero has no sign.
inline U32 round_to_single(double sum) {
  const double pusher = std::fabs(sum) < 0x1p-126 ? std::copysign(0x1p-126, sum) : 0.0;
  const auto truncated = std::bit_cast<double>(lanes::bits_of(sum + pusher) >> 29 << 29);
  return lanes::bits_of(static_cast<float>(truncated - pusher));
}

/// To nearest. Zero has no sign.
inline U32 round_to_half(double sum) {
  const U32 code = std::min(lanes::HalfFormat::code(sum), 0x7C00U);
  const auto sign = static_cast<U32>(lanes::bits_of(sum) >> 32) & 0x80000000;
  return code == 0 ? 0 : code << 16 | sign;
}

/// The terms of each sum are aligned to the largest exponent among them, cut off 25 bits below it, and added exactly.
template <unsigned kSteps, bool kSparse, typename A, typename B>
void add_products(const A& a, const B& b, const Floats<kSums>& c, Block<double, kSums>& sums, Block<S32, kSums>& tops) {
  constexpr S32 kKeptBits = 25;
  constexpr S32 kLowestTop = -133;
  Block<S32, kSums> products;
  Block<S32, kSums> addends;
  for (std::size_t column = 0; column < kColumns; ++column) {
#pragma GCC unroll 1
    for (std::size_t row = 0; row < kRows; ++row) {
      const std::size_t at = column * kRows + row;
      const auto exponent = [&](std::size_t step) {
        return a.exponents[step * kRows + row] + b.exponents[factor_index<kSparse>(step, column, row)];
      };
      S32 top = lanes::maximum(c.exponents[at], kLowestTop);
#pragma GCC unroll 16
      for (std::size_t step = 0; step < kSteps; ++step) top = lanes::maximum(top, exponent(step));

      // A significand is below 4, so nothing is left of it at a scale of an eighth.
      const auto aligned = [offset = kKeptBits + 127 - top](float significand, S32 its_exponent) {
        return static_cast<S32>(significand *
                                std::bit_cast<float>(lanes::maximum(its_exponent + offset, 127 - 3) << 23));
      };
      S32 total = 0;
#pragma GCC unroll 16
      for (std::size_t step = 0; step < kSteps; ++step) {
        total += aligned(a.significands[step * kRows + row] * b.significands[factor_index<kSparse>(step, column, row)],
                         exponent(step));
      }
      products[at] = total;
      addends[at] = aligned(c.significands[at], c.exponents[at]);
      tops[at] = top;
    }
  }
  for (std::size_t at = 0; at < kSums; ++at) {
    const auto unit =
        std::bit_cast<double>(U64{static_cast<U32>(lanes::minimum(tops[at], 512) - kKeptBits + 1023)} << 52);
    sums[at] = (static_cast<double>(products[at]) + addends[at]) * unit;
  }
}

/// Adds the products of `words` words of each row of A to `sums`. That is 4, 8 or 16 floats.
template <bool kSparse>
struct MultiplyFloats {
  template <typename Path>
  static void run(const U32* a_words, const U32* b_words, unsigned words, FloatFormat format, bool in_halves,
                  Sums* sums) {
    constexpr unsigned kMaxSteps = 16;
    const unsigned steps = words * 32 / format.width;
    const Floats<kMaxSteps * kRows> a(a_words, words * kRows, format);
    const Floats<kMaxSteps * kFactorsPerStep<kSparse>> b(b_words, words * kFactorsPerStep<kSparse>, format);
    const Floats<kSums> c(sums->data(), kSums, in_halves ? kHalfSum : kSingleSum);
    Block<double, kSums> exact;
    Block<S32, kSums> tops;
    if (steps == 4)
      add_products<4, kSparse>(a, b, c, exact, tops);
    else if (steps == 8)
      add_products<8, kSparse>(a, b, c, exact, tops);
    else
      add_products<16, kSparse>(a, b, c, exact, tops);
    if (in_halves) {
      for (std::size_t at = 0; at < kSums; ++at) (*sums)[at] = round_to_half(exact[at]);
    } else {
      for (std::size_t at = 0; at < kSums; ++at) (*sums)[at] = round_to_single(exact[at]);
    }

    constexpr S32 kLeastNonFinite = c.kOfNonFinite + c.kOfZero;
    S32 highest = 0;
    for (const S32 top : tops) highest = lanes::maximum(highest, top);
    for (std::size_t at = 0; at < kSums && highest >= kLeastNonFinite; ++at) {
      if (tops[at] < kLeastNonFinite) continue;
      float sum = c.stand_in(at);
      for (std::size_t step = 0; step < steps; ++step) {
        sum += a.stand_in(step * kRows + at % kRows) * b.stand_in(factor_index<kSparse>(step, at / kRows, at % kRows));
      }
      (*sums)[at] = std::isnan(sum) ? 0x7FFFFFFF : lanes::bits_of(sum) & (in_halves ? 0xFC000000 : ~0U);
    }
  }
};

struct IntegerFormat {
  unsigned width;
  bool is_signed;

  [[nodiscard]] S32 element(U32 word, unsigned first_bit) const {
    const auto sign = static_cast<S32>(is_signed ? 1U << (width - 1) : 0);
    return (static_cast<S32>(word >> first_bit & ((1U << width) - 1)) ^ sign) - sign;
  }
};

/// The dot products alone, which cannot overflow. `words` is a multiple of 4.
template <bool kSparse>
Block<S32, kSums> multiply_integers(const U32* a_words, const U32* b_words, unsigned words, IntegerFormat a_format,
                                    IntegerFormat b_format) {
  constexpr unsigned kSteps = 4;
  Block<S32, kSums> totals{};
  for (std::size_t word = 0; word < words; word += kSteps) {
    for (unsigned bit = 0; bit < 32; bit += a_format.width) {
      Block<S32, kSteps * kRows> a;
      Block<S32, kSteps * kFactorsPerStep<kSparse>> b;
      for (std::size_t at = 0; at < a.size(); ++at) a[at] = a_format.element(a_words[word * kRows + at], bit);
      for (std::size_t at = 0; at < b.size(); ++at)
        b[at] = b_format.element(b_words[word * kFactorsPerStep<kSparse> + at], bit);
      for (std::size_t column = 0; column < kColumns; ++column) {
#pragma GCC unroll 1
        for (std::size_t row = 0; row < kRows; ++row) {
          S32 total = totals[column * kRows + row];
#pragma GCC unroll 4
          for (std::size_t step = 0; step < kSteps; ++step)
            total += a[step * kRows + row] * b[factor_index<kSparse>(step, column, row)];
          totals[column * kRows + row] = total;
        }
      }
    }
  }
  return totals;
}

inline Block<S32, kSums> count_bits(const U32* a_words, const U32* b_words, unsigned words, bool differences) {
  Block<S32, kSums> totals{};
  for (std::size_t word = 0; word < words; ++word) {
    for (std::size_t at = 0; at < kSums; ++at) {
      const U32 a = a_words[word * kRows + at % kRows];
      const U32 b = b_words[word * kColumns + at / kRows];
      totals[at] += std::popcount(differences ? a ^ b : a & b);
    }
  }
  return totals;
}

}  // namespace warpline::ptx::tensor
