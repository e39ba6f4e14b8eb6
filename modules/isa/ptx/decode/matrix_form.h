// What the matrix instructions share: their shapes and types, and the product that the machine executes.
#pragma once

#include <vector>

#include "warpline/ptx/decode/decoder.h"
#include "warpline/ptx/execute/matrix.h"

namespace warpline::ptx {

enum class MatrixFamily : std::uint8_t { mma, sparse_mma, wmma };

/// The modifiers of a matrix instruction, taken from its opcode.
struct MatrixForm {
  unsigned m = 0, n = 0, k = 0;
  std::vector<Element> types;    // In the opcode's order.
  std::vector<bool> by_columns;  // Likewise, for each .row or .col.

  /// Also makes the warp's lanes meet, if they may not have.
  explicit MatrixForm(Decoder& d);

  [[nodiscard]] bool has_factors_of(Element type, MatrixFamily family) const;
  [[nodiscard]] bool has_sums_of(Element type, MatrixFamily family) const;

  /// Checks the types of D, A, B and C, and takes the modifiers that suit them. The product has no operands or size.
  [[nodiscard]] Node take_product(Decoder& d, MatrixFamily family, Product& product) const;
};

/// Gives `node` its detail and its timing. `product` has its size.
void emit_product(Decoder& d, Node node, const Product& product);

/// The words of a vector of `words` words that holds elements of `type`.
Words read_fragment(Decoder& d, std::size_t operand, Element type, unsigned words);
Words fragment_target(Decoder& d, std::size_t operand, Element type, unsigned words);

inline Words slice(const Words& words, std::size_t first, std::size_t count) {
  return {words.begin() + first, words.begin() + first + count};
}

/// ldmatrix, of a tile for each result, at the address of `access`.
Node load_tiles(Node access, const Words& results, bool transposed);
/// movmatrix.
Node transpose_tile(Value result, Value tile);

void decode_wmma(Decoder& d);

}  // namespace warpline::ptx
