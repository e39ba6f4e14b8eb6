// The matrix instructions that the machine has itself: mma, ldmatrix and movmatrix.
#include "warpline/ptx/decode/address.h"
#include "warpline/ptx/decode/matrix_form.h"

namespace warpline::ptx {
namespace {

/// Of a matrix that is spread over a warp, in each lane.
unsigned words_of(unsigned elements, Element type) { return elements * width_of(type) / (32 * kWidth); }

unsigned read_selector(Decoder& d, const Product& product) {
  const unsigned lanes_with_metadata = product.depth_tiles * (width_of(product.a) >= 16 ? 1 : 2);
  const Operand& selector = d.operand(5);
  if (selector.kind != Operand::integer || selector.value >= 4 / lanes_with_metadata) {
    throw DecodeError{"the sparsity selector is not a constant that suits this shape"};
  }
  return selector.value;
}

void decode_mma(Decoder& d) {
  Product product;
  product.sparse = d.opcode.take("sp|sp::ordered_metadata").has_value();
  const MatrixForm form(d);
  Node node = form.take_product(d, product.sparse ? MatrixFamily::sparse_mma : MatrixFamily::mma, product);
  const bool by_quad_pairs = form.m == 8 && product.a == Element::f16;
  const unsigned products = by_quad_pairs ? 4 : 1;
  const unsigned a_words = words_of(products * form.m * form.k >> product.sparse, product.a);
  product.row_tiles = form.m / 8;
  product.depth_tiles = a_words / product.row_tiles;
  product.a_by_columns = form.by_columns[0];
  product.b_by_rows = !form.by_columns[1];
  if (by_quad_pairs) {
    if (product.d_is_half && !product.c_is_half) d.unsupported();
    node.handlers = &kMultiplyQuadPairs;
  } else if (product.a_by_columns || product.b_by_rows || product.c_is_half != product.d_is_half) {
    d.unsupported();
  }

  node.sources = read_fragment(d, 1, product.a, a_words);
  node.sources = node.sources + read_fragment(d, 2, product.b, words_of(products * form.k * form.n, product.b));
  if (product.sparse) {
    node.sources.push_back(d.read(4, kWord)[0]);
    product.selector = read_selector(d, product);
  }
  const unsigned sums = products * form.m * form.n;
  node.sources = node.sources + read_fragment(d, 3, form.types[3], words_of(sums, form.types[3]));
  node.results = fragment_target(d, 0, form.types[0], words_of(sums, form.types[0]));
  emit_product(d, std::move(node), product);
}

void require_tiles_of_halves(Decoder& d) {
  const MatrixForm form(d);
  if (form.m != 8 || form.n != 8 || form.k != 0 || !form.types.empty() || !form.by_columns.empty()) d.unsupported();
  d.require("b16");
}

void decode_ldmatrix(Decoder& d) {
  require_tiles_of_halves(d);
  const unsigned tiles = 1U << d.require("x1|x2|x4");
  const bool transposed = d.opcode.take("trans").has_value();
  Address address(d, 1);
  address.require_one_of({StateSpace::generic, StateSpace::shared});
  const Node access = address.node(Node::load, kLoadTiles);
  d.builder.emit(load_tiles(access, fragment_target(d, 0, Element::f16, tiles), transposed));
}

void decode_movmatrix(Decoder& d) {
  require_tiles_of_halves(d);
  d.require("trans");
  d.builder.emit(transpose_tile(d.target(0, kWord)[0], d.read(1, kWord)[0]));
}

constexpr InstructionDecoder kDecoders[] = {
    {"mma", decode_mma},
    {"wmma", decode_wmma},
    {"ldmatrix", decode_ldmatrix},
    {"movmatrix", decode_movmatrix},
};

}  // namespace

std::span<const InstructionDecoder> matrix_decoders() { return kDecoders; }

}  // namespace warpline::ptx
