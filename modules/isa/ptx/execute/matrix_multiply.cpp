// From a warp's registers to the tensor core's blocks, and back.
#include "warpline/ptx/execute/lanewise.h"
#include "warpline/ptx/execute/matrix.h"
#include "warpline/ptx/execute/tensor_core.h"

namespace warpline::ptx {
namespace {

using namespace tensor;
using lanes::Half, lanes::S64;

constexpr unsigned kLines = 8;
constexpr unsigned kLineWords = 4;

/// Puts word `w` of line `l` at `to[w * pitch + l]`.
template <typename Path>
void spread_tile(const Row& tile, U32* to, std::size_t pitch) {
  static constexpr Row kLanes = lanes::make_row([](unsigned at) { return at % kLines * kLineWords + at / kLines; });
  const Row by_word = Path::permute(tile, kLanes);
  for (std::size_t word = 0; word < kLineWords; ++word)
    std::memcpy(to + word * pitch, &by_word[word * kLines], 4 * kLines);
}

template <typename Path>
Row gather_tile(const U32* from, std::size_t pitch) {
  static constexpr Row kPlaces =
      lanes::make_row([](unsigned lane) { return lane % kLineWords * kLines + lane / kLineWords; });
  Row by_word;
  for (std::size_t word = 0; word < kLineWords; ++word)
    std::memcpy(&by_word[word * kLines], from + word * pitch, 4 * kLines);
  return Path::permute(by_word, kPlaces);
}

float upper_half(U32 word) { return lanes::to_float(static_cast<Half>(word >> 16)); }
U32 as_upper_half(float value) { return static_cast<U32>(lanes::to_half(value)) << 16; }

/// The operands of one product, by word along the rows of A.
template <typename Path>
struct Operands {
  const Product product;
  const unsigned words = product.depth_tiles * kLineWords;
  Block<U32, kMaxWords * kRows> a;
  Block<U32, kMaxWords * kSums> b;  // Dense, it fills only the start.
  Sums sums;

  Operands(const Op& op, const Banks& banks) : product(Product::of(op)) {
    if (product.row_tiles == 1) {
      a = {};
      sums = {};
    }
    unsigned source = 0;
    const auto next = [&]() -> const Row& { return banks.row(op.source(source++)); };
    for (std::size_t word = 0; word < words; word += kLineWords) {
      for (std::size_t tile = 0; tile < product.row_tiles; ++tile)
        spread_tile<Path>(next(), &a[word * kRows + tile * kLines], kRows);
    }
    Block<U32, 2 * kMaxWords * kColumns> choices;
    U32* const dense = product.sparse ? choices.data() : b.data();
    for (std::size_t word = 0; word < words << product.sparse; word += kLineWords)
      spread_tile<Path>(next(), dense + word * kColumns, kColumns);
    if (product.sparse) pick_factors(dense, next());

    // A lane has two neighbouring sums, in one word or in two.
    for (std::size_t row = 0; row < product.row_tiles * kLines; row += kLines) {
      const Row& first = next();
      const Row even =
          lanes::make_row([&, shift = product.c_is_half ? 16 : 0](unsigned lane) { return first[lane] << shift; });
      spread_tile<Path>(even, &sums[row], 2 * kRows);
      spread_tile<Path>(product.c_is_half ? first : next(), &sums[row + kRows], 2 * kRows);
    }
  }

  void write_sums(const Op& op, const Banks& banks, Mask active) const {
    unsigned result = 0;
    const auto write = [&](const Row& tile) { lanes::assign<Path>(banks.row(op.result(result++)), tile, active); };
    for (std::size_t row = 0; row < product.row_tiles * kLines; row += kLines) {
      const Row even = gather_tile<Path>(&sums[row], 2 * kRows);
      const Row odd = gather_tile<Path>(&sums[row + kRows], 2 * kRows);
      if (product.d_is_half) {
        write(lanes::make_row([&](unsigned lane) { return even[lane] >> 16 | (odd[lane] & 0xFFFF0000); }));
      } else {
        write(even);
        write(odd);
      }
    }
  }

 private:
  /// A word of A stands for two of B. Two bits of metadata pick each of its halves, or each of its bytes.
  void pick_factors(const U32* dense, const Row& metadata) {
    const bool by_halves = width_of(product.a) >= 16;
    for (std::size_t word = 0; word < words; ++word) {
      Block<U32, kRows> picks;
      for (std::size_t row = 0; row < kRows; ++row) {
        const std::size_t lane = by_halves ? product.selector * product.depth_tiles + word / kLineWords
                                           : 2 * (product.selector + word / kLineWords) + row / kLines;
        const std::size_t bit = by_halves ? 16 * (row / kLines) + 4 * (word % kLineWords) : 8 * (word % kLineWords);
        picks[row] = metadata[row % kLines * kLineWords + lane] >> bit;
      }
      for (std::size_t column = 0; column < kColumns; ++column) {
        const U32 low = dense[2 * word * kColumns + column];
        const U32 high = dense[(2 * word + 1) * kColumns + column];
        const auto half = [=](U32 pick) { return ((pick & 2) != 0 ? high : low) >> (pick & 1) * 16 & 0xFFFF; };
        const auto two_bytes = [](U32 from, U32 pick) {
          return (from >> (pick & 3) * 8 & 0xFF) | (from >> (pick & 12) * 2 & 0xFF) << 8;
        };
        U32* const to = &b[factor_index<true>(word, column, 0)];
#pragma GCC unroll 1
        for (std::size_t row = 0; row < kRows; ++row) {
          to[row] = by_halves ? half(picks[row]) | half(picks[row] >> 2) << 16
                              : two_bytes(low, picks[row]) | two_bytes(high, picks[row] >> 4) << 16;
        }
      }
    }
  }
};

/// The lower or upper two 8-bit floats of each word, as halves.
void widen_bytes(const U32* words, std::size_t count, Element element, unsigned first_bit, U32* pairs) {
  const auto widened = [element](U32 byte) {
    const U32 code = byte & 0x7F;
    const U32 magnitude = lanes::HalfFormat::code(lanes::SmallFormat<4, 3>::magnitude(code));
    return element == Element::e5m2 ? byte << 8 : (byte & 0x80) << 8 | (code == 0x7F ? 0x7FFF : magnitude);
  };
  for (std::size_t at = 0; at < count; ++at) {
    pairs[at] = widened(words[at] >> first_bit & 0xFF) | widened(words[at] >> (first_bit + 8) & 0xFF) << 16;
  }
}

struct FloatProduct {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Operands<Path> operands(op, context);
    const Product product = operands.product;
    if (product.c_is_half && !product.d_is_half) {
      for (U32& sum : operands.sums) sum = lanes::bits_of(upper_half(sum));
    }
    if (width_of(product.a) == 8) {
      multiply_bytes(operands);
    } else {
      const FloatFormat format =
          std::array<FloatFormat, 3>{{{16, 5, 10}, {16, 8, 7}, {32, 8, 10}}}[static_cast<unsigned>(product.a)];
      multiply(operands, operands.a.data(), operands.b.data(), format, operands.sums);
    }
    if (product.d_is_half && !product.c_is_half) {
      for (U32& sum : operands.sums) sum = as_upper_half(std::bit_cast<float>(sum));
    }
    operands.write_sums(op, context, active);
  }

 private:
  template <typename Path>
  static void multiply(const Operands<Path>& operands, const U32* a, const U32* b, FloatFormat format, Sums& sums) {
    const bool in_halves = operands.product.c_is_half && operands.product.d_is_half;
    if (operands.product.sparse)
      return Path::template enter<MultiplyFloats<true>>(a, b, operands.words, format, in_halves, &sums);
    Path::template enter<MultiplyFloats<false>>(a, b, operands.words, format, in_halves, &sums);
  }

  /// An H100 multiplies them as halves, in two passes, and adds C last.
  template <typename Path>
  static void multiply_bytes(Operands<Path>& operands) {
    const Product product = operands.product;
    Sums products{};
    for (const unsigned first_bit : {0, 16}) {
      decltype(operands.a) a;
      decltype(operands.b) b;
      widen_bytes(operands.a.data(), operands.words * kRows, product.a, first_bit, a.data());
      widen_bytes(operands.b.data(), operands.words * (product.sparse ? kSums : kColumns), product.b, first_bit,
                  b.data());
      multiply(operands, a.data(), b.data(), {16, 5, 10}, products);
    }
    Sums& sums = operands.sums;
    if (product.d_is_half) {
      for (std::size_t at = 0; at < kSums; ++at)
        sums[at] = as_upper_half(upper_half(sums[at]) + upper_half(products[at]));
    } else {
      for (std::size_t at = 0; at < kSums; ++at)
        sums[at] = lanes::bits_of(lanes::float_add(std::bit_cast<float>(sums[at]), std::bit_cast<float>(products[at])));
    }
  }
};

struct IntegerProduct {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    Operands<Path> operands(op, context);
    const Block<S32, kSums> totals = dot_products(operands);
    const bool saturates = operands.product.saturates;
    for (std::size_t at = 0; at < kSums; ++at) {
      const U32 c = operands.sums[at];
      const U32 sum = c + totals[at];
      const bool overflows = static_cast<S32>((sum ^ c) & (sum ^ totals[at])) < 0;
      operands.sums[at] = saturates && overflows ? INT32_MAX + (c >> 31) : sum;
    }
    operands.write_sums(op, context, active);
  }

 private:
  template <typename Path>
  static Block<S32, kSums> dot_products(const Operands<Path>& operands) {
    const Product product = operands.product;
    const U32* const a = operands.a.data();
    const U32* const b = operands.b.data();
    if (product.a == Element::b1) return count_bits(a, b, operands.words, product.counts_differences);
    const auto format = [](Element element) {
      return IntegerFormat{width_of(element), element == Element::s8 || element == Element::s4};
    };
    if (product.sparse) return multiply_integers<true>(a, b, operands.words, format(product.a), format(product.b));
    return multiply_integers<false>(a, b, operands.words, format(product.a), format(product.b));
  }
};

/// A chain of fused multiply-adds, which rounds in the host's current mode.
struct DoubleProduct {
  using Doubles = Block<double, kWidth>;  // By word, then line.

  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const auto read = [&](unsigned source) {
      std::array<Row, 2> words;
      for (unsigned word = 0; word < 2; ++word)
        spread_tile<Path>(context.row(op.source(source + word)), words[word].data(), kLines);
      Doubles values;
      for (std::size_t at = 0; at < kWidth; ++at) values[at] = from_words<double>(words[0][at], words[1][at]);
      return values;
    };
    const Doubles a = read(0);
    const Doubles b = read(2);
    const std::array c{read(4), read(6)};
    for (unsigned odd = 0; odd < 2; ++odd) {
      Doubles sums = chain(a, b, c[odd], odd, [](double x, double y, double z) { return std::fma(x, y, z); });
      if (lanes::lanes_where<Path>([&](unsigned at) { return std::isnan(sums[at]) ? 1 : 0; }) != 0) {
        sums = chain(a, b, c[odd], odd, lanes::fused_multiply_add<double>);
      }
      for (unsigned word = 0; word < 2; ++word) {
        const Row words = lanes::make_row([&](unsigned at) { return word_of(sums[at], word); });
        lanes::assign<Path>(context.row(op.result(2 * odd + word)), gather_tile<Path>(words.data(), kLines), active);
      }
    }
  }

 private:
  template <typename MultiplyAdd>
  static Doubles chain(const Doubles& a, const Doubles& b, const Doubles& c, std::size_t odd,
                       MultiplyAdd multiply_add) {
    Doubles sums;
    for (std::size_t pair = 0; pair < kLineWords; ++pair) {
#pragma GCC unroll 1
      for (std::size_t row = 0; row < kLines; ++row) {
        double sum = c[pair * kLines + row];
#pragma GCC unroll 4
        for (std::size_t step = 0; step < kLineWords; ++step)
          sum = multiply_add(a[step * kLines + row], b[step * kLines + 2 * pair + odd], sum);
        sums[pair * kLines + row] = sum;
      }
    }
    return sums;
  }
};

}  // namespace

const Handlers kMultiplyFloats = kVectorised<FloatProduct>;
const Handlers kMultiplyIntegers = kVectorised<IntegerProduct>;
const Handlers kMultiplyDoubles = kVectorised<DoubleProduct>;

}  // namespace warpline::ptx
