// Operations on matrices that a warp holds between its lanes.
//
// A register holds a tile: eight lines of four words, with word `lane % 4` of line `lane / 4` in each lane. The lines
// are rows of A and of the sums, and columns of B.
#pragma once

#include <bit>

#include "warpline/ptx/execute/context.h"
#include "warpline/ptx/execute/mode.h"

namespace warpline::ptx {

enum class Element : std::uint32_t { f16, bf16, tf32, e4m3, e5m2, s8, u8, s4, u4, b1, f64, f32, s32 };

constexpr unsigned width_of(Element element) {
  return std::array{16U, 16U, 32U, 8U, 8U, 8U, 8U, 4U, 4U, 1U, 64U, 32U, 32U}[static_cast<unsigned>(element)];
}

/// The detail of D = A * B + C, with 8 columns. Its sources are A, B, any metadata, and C; rows run fastest in each.
struct Product {
  Element a : 4 = Element::f16;
  Element b : 4 = Element::f16;
  std::uint32_t row_tiles : 2 = 1;
  std::uint32_t depth_tiles : 2 = 1;  // Of A. A sparse product has twice as many of B.
  std::uint32_t c_is_half : 1 = 0;
  std::uint32_t d_is_half : 1 = 0;
  std::uint32_t sparse : 1 = 0;
  std::uint32_t selector : 2 = 0;  // Which lanes have the metadata.
  std::uint32_t saturates : 1 = 0;
  std::uint32_t counts_differences : 1 = 0;  // Of single bits: xor in place of and.
  std::uint32_t a_by_columns : 1 = 0;        // These two are of kMultiplyQuadPairs.
  std::uint32_t b_by_rows : 1 = 0;
  std::uint32_t unused : 11 = 0;

  [[nodiscard]] std::uint32_t mode() const { return detail_bits(std::bit_cast<std::uint32_t>(*this)); }
  static Product of(const Op& op) { return std::bit_cast<Product>(detail_of(op.mode)); }
};

extern const Handlers kMultiplyFloats;
extern const Handlers kMultiplyIntegers;
extern const Handlers kMultiplyDoubles;
/// Volta's four products of 8 x 4 by 4 x 8 halves, each within eight lanes. Its registers do not hold tiles.
extern const Handlers kMultiplyQuadPairs;

/// Loads a tile for each result, from the addresses of eight lanes each. With a detail of 1, it also transposes them.
extern const Handlers kLoadTiles;
/// Of a tile of 8 x 8 halves.
extern const Handlers kTransposeTile;

/// Gives each lane the address of its part of a matrix. The sources are the matrix's address, its stride in elements,
/// a line, and the packed weights of a lane's line and of its byte within that. The detail is the bits of an element.
extern const Handlers kFragmentAddress;

/// What each bit of a lane's number adds.
using LaneWeights = std::array<unsigned, 5>;
inline constexpr unsigned kWeightBits = 6;

constexpr std::uint32_t packed(const LaneWeights& weights) {
  std::uint32_t word = 0;
  for (unsigned bit = 0; bit < weights.size(); ++bit) word |= weights[bit] << (kWeightBits * bit);
  return word;
}

}  // namespace warpline::ptx
