// Volta's mma.m8n8k4. From Ampere on it runs on the FP32 units, and this gives their bits.
#include "warpline/ptx/execute/lanewise.h"
#include "warpline/ptx/execute/matrix.h"

namespace warpline::ptx {
namespace {

using lanes::U32;

constexpr unsigned kDepth = 4;
constexpr unsigned kSumsPerLane = 8;

/// Lanes 4q to 4q + 3 have lines 0 to 3 of product q, and the lanes 16 further on have lines 4 to 7.
constexpr unsigned lane_with_line(unsigned lane, unsigned line) { return (lane & 12) | (line & 3) | (line & 4) << 2; }

/// A lane's sums are some of its own four rows by some columns, in an order that depends on their type.
struct SumLayout {
  bool of_halves;

  [[nodiscard]] constexpr unsigned row(unsigned lane, unsigned sum) const {
    return (lane & 16) >> 2 | (of_halves ? lane & 3 : (lane & 1) | (sum & 2));
  }
  [[nodiscard]] constexpr unsigned column(unsigned lane, unsigned sum) const {
    return of_halves ? sum : (sum & 5) | (lane & 2);
  }
};

float half_in(U32 word, unsigned index) { return lanes::to_float(static_cast<lanes::Half>(word >> 16 * index)); }

template <typename Path>
struct Halves {
  std::array<Row, kDepth> steps;  // As floats, with each line in its own lane.

  /// If `across`, a lane has one step of four lines instead.
  Halves(const Row& low, const Row& high, bool across) {
    for (unsigned step = 0; step < kDepth; ++step) {
      Row words = step < 2 ? low : high;
      if (across) {
        const Row from = lanes::make_row([step](unsigned lane) { return (lane & 28) | step; });
        words = Path::permute(low, from);
        lanes::assign<Path>(words, Path::permute(high, from), 0xCCCCCCCC);
      }
      steps[step] = lanes::make_row(
          [&](unsigned lane) { return lanes::bits_of(half_in(words[lane], (across ? lane : step) % 2)); });
    }
  }

  /// Gives each lane the line that `line(lane)` names.
  template <typename Line>
  [[nodiscard]] std::array<Row, kDepth> lines(Line line) const {
    const Row from = lanes::make_row([&](unsigned lane) { return lane_with_line(lane, line(lane)); });
    return {Path::permute(steps[0], from), Path::permute(steps[1], from), Path::permute(steps[2], from),
            Path::permute(steps[3], from)};
  }
};

struct QuadPairProduct {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const Product product = Product::of(op);
    const auto source = [&](unsigned index) -> const Row& { return context.row(op.source(index)); };
    const Halves<Path> a(source(0), source(1), product.a_by_columns);
    const Halves<Path> b(source(2), source(3), product.b_by_rows);
    const SumLayout layout{product.d_is_half != 0};
    std::array<Row, kSumsPerLane> sums;
    for (unsigned sum = 0; sum < kSumsPerLane; ++sum) {
      const auto left = a.lines([&](unsigned lane) { return layout.row(lane, sum); });
      const auto right = b.lines([&](unsigned lane) { return layout.column(lane, sum); });
      const Row c = addend<Path>(op, context, sum);
      for (unsigned lane = 0; lane < kWidth; ++lane) {
        // These are exact, so that adding them is a fused multiply-add.
        const auto term = [&](unsigned step) {
          return std::bit_cast<float>(left[step][lane]) * std::bit_cast<float>(right[step][lane]);
        };
        const auto before = std::bit_cast<float>(c[lane]);
        const float in_pairs = before + (term(0) + term(1)) + (term(2) + term(3));
        const float in_turn = before + (0.0F + term(0) + term(1) + term(2) + term(3));
        sums[sum][lane] = lanes::bits_of(lanes::settle_nan(layout.of_halves ? in_pairs : in_turn));
      }
    }
    for (unsigned index = 0; index < op.result_count; ++index) {
      const auto half = [&](unsigned sum, unsigned lane) {
        return static_cast<U32>(lanes::to_half(std::bit_cast<float>(sums[sum][lane])));
      };
      if (layout.of_halves)
        sums[index] =
            lanes::make_row([&](unsigned lane) { return half(2 * index, lane) | half(2 * index + 1, lane) << 16; });
      lanes::assign<Path>(context.row(op.result(index)), sums[index], active);
    }
  }

 private:
  /// As a float, in the layout of D.
  template <typename Path>
  static Row addend(const Op& op, const Banks& banks, unsigned sum) {
    const Product product = Product::of(op);
    const auto c = [&](unsigned index) -> const Row& { return banks.row(op.source(4 + index)); };
    if (!product.c_is_half) return c(sum);
    Row words = c(sum / 2);
    if (!product.d_is_half) {
      const Row from =
          lanes::make_row([sum](unsigned lane) { return lane_with_line(lane, SumLayout{false}.row(lane, sum)); });
      words = Path::permute(c(sum / 4 * 2), from);
      lanes::assign<Path>(words, Path::permute(c(sum / 4 * 2 + 1), from), 0xCCCCCCCC);
    }
    return lanes::make_row([&](unsigned lane) { return lanes::bits_of(half_in(words[lane], sum % 2)); });
  }
};

}  // namespace

const Handlers kMultiplyQuadPairs = kVectorised<QuadPairProduct>;

}  // namespace warpline::ptx
