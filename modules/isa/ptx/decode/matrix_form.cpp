#include "warpline/ptx/decode/matrix_form.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

/// In the order of Element.
constexpr std::array<std::string_view, 13> kElementNames{"f16", "bf16", "tf32", "e4m3", "e5m2", "s8", "u8",
                                                         "s4",  "u4",   "b1",   "f64",  "f32",  "s32"};

using Elements = unsigned;

constexpr Elements only(Element element) { return 1U << static_cast<unsigned>(element); }

constexpr Elements kF16 = only(Element::f16);
constexpr Elements kHalves = kF16 | only(Element::bf16);
constexpr Elements kTf32 = only(Element::tf32);
constexpr Elements kF64 = only(Element::f64);
constexpr Elements kFp8 = only(Element::e4m3) | only(Element::e5m2);
constexpr Elements kInt8 = only(Element::s8) | only(Element::u8);
constexpr Elements kInt4 = only(Element::s4) | only(Element::u4);
constexpr Elements kB1 = only(Element::b1);

struct Shape {
  unsigned m, n, k;
  std::array<Elements, 3> factors;  // By MatrixFamily.
};

// clang-format off
constexpr Shape kShapes[] = {
    //             mma                      mma.sp                   wmma
    { 8,  8,   4, {kF16 | kF64,             0,                       kF64}},
    { 8,  8,  16, {kInt8,                   0,                       0}},
    { 8,  8,  32, {kInt4,                   0,                       kInt4}},
    { 8,  8, 128, {kB1,                     0,                       kB1}},
    {16,  8,   4, {kTf32,                   0,                       0}},
    {16,  8,   8, {kTf32 | kHalves,         kTf32,                   0}},
    {16,  8,  16, {kHalves | kFp8 | kInt8,  kTf32 | kHalves,         0}},
    {16,  8,  32, {kFp8 | kInt8 | kInt4,    kHalves | kInt8,         0}},
    {16,  8,  64, {kInt4,                   kFp8 | kInt8 | kInt4,    0}},
    {16,  8, 128, {kB1,                     kInt4,                   0}},
    {16,  8, 256, {kB1,                     0,                       0}},
    {16, 16,   8, {0,                       0,                       kTf32}},
    {16, 16,  16, {0,                       0,                       kHalves | kInt8}},
    {32,  8,  16, {0,                       0,                       kHalves | kInt8}},
    { 8, 32,  16, {0,                       0,                       kHalves | kInt8}},
};
// clang-format on

/// Types that can be multiplied by each other, and what their products can be added to.
struct Kind {
  Elements factors;
  Elements sums;
  isa::MatrixFormat format;
  const Handlers* handlers;
};

constexpr Kind kKinds[] = {
    {kF16, kF16 | only(Element::f32), isa::MatrixFormat::f16_f32, &kMultiplyFloats},
    {only(Element::bf16), only(Element::f32), isa::MatrixFormat::bf16, &kMultiplyFloats},
    {kTf32, only(Element::f32), isa::MatrixFormat::tf32, &kMultiplyFloats},
    {kFp8, kF16 | only(Element::f32), isa::MatrixFormat::fp8, &kMultiplyFloats},
    {kF64, kF64, isa::MatrixFormat::f64, &kMultiplyDoubles},
    {kInt8, only(Element::s32), isa::MatrixFormat::int8, &kMultiplyIntegers},
    {kInt4, only(Element::s32), isa::MatrixFormat::int4, &kMultiplyIntegers},
    {kB1, only(Element::s32), isa::MatrixFormat::b1, &kMultiplyIntegers},
};

Elements factors_of(const MatrixForm& form, MatrixFamily family) {
  const auto* const shape = std::find_if(std::begin(kShapes), std::end(kShapes), [&](const Shape& other) {
    return other.m == form.m && other.n == form.n && other.k == form.k;
  });
  return shape == std::end(kShapes) ? 0 : shape->factors[static_cast<std::size_t>(family)];
}

/// Lanes that start a basic block together stay together to its end.
void converge(Builder& builder) {
  const std::vector<Node>& nodes = builder.graph().blocks.back().nodes;
  if (!nodes.empty() && nodes.front().group == Collective::sync && nodes.front().sources[0] == kOnes) return;
  builder.isolate_instruction();
  builder.emit({.kind = Node::collective,
                .group = Collective::sync,
                .handlers = &kNothing,
                .cost = "c",
                .sources = {kOnes, kZero, kZero}});
}

template <typename Access>
Words fragment(Decoder& d, std::size_t operand, Element type, unsigned words, Access access) {
  const Type part =
      type == Element::f64 ? Type{Type::floating, 8} : Type{type == Element::f32 ? Type::floating : Type::bits, 4};
  const std::vector<Operand> parts = d.elements(d.operand(operand));
  if (parts.size() * part.words() != words) {
    throw DecodeError{
        fmt::format("expected {} registers in operand {}, found {}", words / part.words(), operand + 1, parts.size())};
  }
  Words all;
  for (const Operand& each : parts) all = all + access(each, part);
  return all;
}

}  // namespace

MatrixForm::MatrixForm(Decoder& d) {
  d.require("sync");
  d.opcode.take("aligned");
  for (Opcode rest = d.opcode; !rest.is_used_up(); rest.take(rest.first_left())) {
    const std::string_view name = rest.first_left();
    const auto* const element = std::find(kElementNames.begin(), kElementNames.end(), name);
    if (element != kElementNames.end() && d.opcode.take(name))
      types.push_back(static_cast<Element>(element - kElementNames.begin()));
    if ((name == "row" || name == "col") && d.opcode.take(name)) by_columns.push_back(name == "col");
    if (m == 0 && name.starts_with('m') && std::sscanf(std::string(name).c_str(), "m%3un%3uk%3u", &m, &n, &k) >= 2)
      d.opcode.take(name);
    if (name.empty()) d.unsupported();
  }
  converge(d.builder);
}

bool MatrixForm::has_factors_of(Element type, MatrixFamily family) const {
  return (factors_of(*this, family) & only(type)) != 0;
}

bool MatrixForm::has_sums_of(Element type, MatrixFamily family) const {
  return std::any_of(std::begin(kKinds), std::end(kKinds), [&](const Kind& kind) {
    return (kind.factors & factors_of(*this, family)) != 0 && (kind.sums & only(type)) != 0;
  });
}

Node MatrixForm::take_product(Decoder& d, MatrixFamily family, Product& product) const {
  if (types.size() != 4 || by_columns.size() != 2 || !has_factors_of(types[1], family)) d.unsupported();
  const Kind& kind = *std::find_if(std::begin(kKinds), std::end(kKinds),
                                   [&](const Kind& other) { return (other.factors & only(types[1])) != 0; });
  if ((only(types[2]) & ~kind.factors) != 0 || ((only(types[0]) | only(types[3])) & ~kind.sums) != 0) d.unsupported();
  product.a = types[1];
  product.b = types[2];
  product.c_is_half = types[3] == Element::f16;
  product.d_is_half = types[0] == Element::f16;

  Node node{.handlers = kind.handlers, .cost = "t", .timing = {.action = isa::Action::multiply, .format = kind.format}};
  if (kind.factors == kF16 && product.c_is_half && product.d_is_half) node.timing.format = isa::MatrixFormat::f16;
  if ((kind.factors & (kInt8 | kInt4)) != 0) product.saturates = d.opcode.take("satfinite").has_value();
  if (kind.factors == kB1) {
    d.require("popc");
    product.counts_differences = d.require("and|xor");
  }
  if (kind.factors == kF64) {
    node.mode = rounding_bits(static_cast<lanes::Rounding>(d.opcode.take("rn|rz|rm|rp").value_or(0)));
    node.sets_rounding = node.mode != 0;
  }
  return node;
}

void emit_product(Decoder& d, Node node, const Product& product) {
  constexpr unsigned kTileBits = 32 * kWidth;
  constexpr unsigned kColumns = 8;
  node.mode |= product.mode();
  node.timing.multiply_adds = product.row_tiles * product.depth_tiles * kTileBits / width_of(product.a) * kColumns;
  d.builder.emit(std::move(node));
}

Words read_fragment(Decoder& d, std::size_t operand, Element type, unsigned words) {
  return fragment(d, operand, type, words, [&](const Operand& part, Type its_type) { return d.read(part, its_type); });
}

Words fragment_target(Decoder& d, std::size_t operand, Element type, unsigned words) {
  return fragment(d, operand, type, words,
                  [&](const Operand& part, Type its_type) { return d.target(part, its_type); });
}

Node load_tiles(Node access, const Words& results, bool transposed) {
  access.handlers = &kLoadTiles;
  access.results = results;
  access.mode = detail_bits(transposed ? 1 : 0);
  access.access.bytes = 16;
  access.timing.action = isa::Action::load_matrix;
  return access;
}

Node transpose_tile(Value result, Value tile) {
  return {.handlers = &kTransposeTile, .cost = "t", .results = {result}, .sources = {tile}};
}

}  // namespace warpline::ptx
