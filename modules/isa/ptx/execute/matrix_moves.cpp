// Moving the tiles of matrices.
#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"
#include "warpline/ptx/execute/matrix.h"

namespace warpline::ptx {
namespace {

using lanes::U32, lanes::U64;

constexpr unsigned kLines = 8;
constexpr unsigned kLineBytes = 16;

template <typename Path>
Row transposed(const Row& tile) {
  static constexpr Row kFirst = lanes::make_row([](unsigned lane) { return lane % 4 * 8 + lane / 8; });
  static constexpr Row kSecond = lanes::make_row([](unsigned lane) { return kFirst[lane] + 4; });
  const Row first = Path::permute(tile, kFirst);
  const Row second = Path::permute(tile, kSecond);
  return lanes::make_row([&](unsigned lane) {
    return (lane & 4) == 0 ? (first[lane] & 0xFFFF) | second[lane] << 16
                           : first[lane] >> 16 | (second[lane] & 0xFFFF0000);
  });
}

struct LoadTiles {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const Mask addressing = active & lanes::low_ones<Mask>(op.result_count * kLines);
    const LanePointers lines = locate<Path, kLineBytes>(op, context, addressing, Direction::read);
    if (addressing == 0) return;
    for (unsigned index = 0; index < op.result_count; ++index) {
      Row tile;
      for (unsigned line = 0; line < kLines; ++line)
        std::memcpy(&tile[4 * line], lines[index * kLines + line], kLineBytes);
      lanes::assign<Path>(context.row(op.out[index]), detail_of(op.mode) != 0 ? transposed<Path>(tile) : tile, active);
    }
  }
};

struct TransposeTile {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    lanes::assign<Path>(context.row(op.out[0]), transposed<Path>(context.row(op.in[0])), active);
  }
};

struct FragmentAddress {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const Source<U64> matrix(op, context, 0);
    const auto uniform = [&](unsigned source) {
      return context.row(op.in[source])[lanes::first_lane(active) % kWidth];
    };
    const auto weigh = [](U32 weights, unsigned lane) {
      U32 sum = 0;
#pragma GCC unroll 5
      for (unsigned bit = 0; bit < std::tuple_size_v<LaneWeights>; ++bit) {
        sum += (weights >> (kWeightBits * bit) & ((1U << kWeightBits) - 1)) & (0 - (lane >> bit & 1));
      }
      return sum;
    };
    const auto pitch = static_cast<U32>(U64{uniform(2)} * detail_of(op.mode) / 8);
    const U32 first_line = uniform(3);
    const U32 line_weights = uniform(4);
    const U32 byte_weights = uniform(5);
    std::array<Row, 2> words;
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      const U64 address =
          matrix[lane] + U64{first_line + weigh(line_weights, lane)} * pitch + weigh(byte_weights, lane);
      for (unsigned index = 0; index < 2; ++index) words[index][lane] = word_of(address, index);
    }
    for (unsigned index = 0; index < 2; ++index) lanes::assign<Path>(context.row(op.out[index]), words[index], active);
  }
};

}  // namespace

const Handlers kLoadTiles = kVectorised<LoadTiles>;
const Handlers kTransposeTile = kVectorised<TransposeTile>;
const Handlers kFragmentAddress = kVectorised<FragmentAddress>;

}  // namespace warpline::ptx
