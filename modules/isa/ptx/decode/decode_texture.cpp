// Textures and surfaces.
#include <fmt/core.h>

#include "warpline/ptx/decode/translator.h"
#include "warpline/ptx/execute/textures.h"
#include "warpline/texture/fetch.h"

namespace warpline::ptx {
namespace {

using texture::Fetch;

constexpr Type kFloat{Type::floating, 4};

struct Geometry {
  wl_texture_shape shape;
  unsigned axes;
  bool has_layer;

  static Geometry take(Decoder& d, std::string_view allowed) {
    constexpr std::pair<std::string_view, Geometry> kGeometries[] = {
        {"1d", {WL_SHAPE_1D, 1, false}},           {"2d", {WL_SHAPE_2D, 2, false}},
        {"3d", {WL_SHAPE_3D, 3, false}},           {"a1d", {WL_SHAPE_1D_LAYERS, 1, true}},
        {"a2d", {WL_SHAPE_2D_LAYERS, 2, true}},    {"cube", {WL_SHAPE_CUBE, 3, false}},
        {"acube", {WL_SHAPE_CUBE_LAYERS, 3, true}}};
    for (const auto& [name, geometry] : kGeometries) {
      if (d.opcode.has(allowed) && d.opcode.take(name)) return geometry;
    }
    d.unsupported();
  }
};

/// Three words, of which the first `axes` come from `elements`.
Words read_vector(Decoder& d, std::span<const Operand> elements, unsigned axes, Type type) {
  if (elements.size() < axes)
    throw DecodeError{fmt::format("expected {} coordinates, found {}", axes, elements.size())};
  Words words;
  for (unsigned axis = 0; axis < 3; ++axis) words.push_back(axis < axes ? d.read(elements[axis], type)[0] : kZero);
  return words;
}

/// The parts of "[object]" or "[object, coordinates]".
const std::vector<Operand>& brackets(Decoder& d, std::size_t index, std::size_t parts) {
  const Operand& operand = d.operand(index);
  if (operand.kind == Operand::address && operand.elements.size() == 3) {
    throw DecodeError{"separate samplers (.samplerref) are not supported"};
  }
  if (operand.kind != Operand::address || operand.elements.size() != parts) {
    throw DecodeError{parts == 1 ? "expected an object in brackets" : "expected an object and coordinates in brackets"};
  }
  return operand.elements;
}

/// An operation whose sources are an object, three coordinates and a layer.
Node access_to(Decoder& d, std::size_t index, Geometry geometry, Type type) {
  const std::vector<Operand>& parts = brackets(d, index, 2);
  const std::vector<Operand> elements = d.elements(parts[1]);
  const std::size_t layers = geometry.has_layer && !elements.empty() ? 1 : 0;
  const Words position = read_vector(d, std::span(elements).subspan(layers), geometry.axes, type);
  const Words layer = layers != 0 ? d.read(elements[0], kWord) : Words{kZero};
  return {.kind = Node::load,
          .cost = "m",
          .sources = d.read(parts[0], kDoubleWord) + position + layer,
          .access = {.space = StateSpace::global, .bytes = 4}};
}

/// Hardware keeps only the low bits of an offset.
Words read_offsets(Decoder& d, const Operand& operand, Geometry geometry, unsigned bits) {
  Words offsets = read_vector(d, d.elements(operand), geometry.axes, kWord);
  for (Value& offset : offsets) {
    const std::optional<std::uint32_t> literal = d.builder.graph().literal_of(offset);
    offset = literal ? d.builder.literal(texture::extend_sign(*literal, bits))
                     : d.builder.compute("bfe.s32", {offset, kZero, d.builder.literal(bits)});
  }
  return offsets;
}

void emit_fetch(Decoder& d, Geometry geometry, FetchMode mode, Type result_type) {
  const Type coordinate_type = mode.kind == Fetch::load ? kWord : kFloat;
  Node node = access_to(d, 1, geometry, coordinate_type);
  std::size_t next = 2;
  Words detail = mode.detail == Fetch::given_level ? d.read(next++, coordinate_type) : Words{kZero};
  for (unsigned side = 0; mode.detail == Fetch::gradients && side < 2; ++side) {
    detail = detail + read_vector(d, d.elements(d.operand(next++)), geometry.axes, kFloat);
  }
  Words offsets{kZero, kZero, kZero};
  const auto is_vector = [&](const Operand& operand) {
    return operand.kind == Operand::vector || d.elements(operand).size() > 1;
  };
  if (next < d.operand_count() && is_vector(d.operand(next))) {
    offsets = read_offsets(d, d.operand(next++), geometry, mode.kind == Fetch::gather ? 6 : 4);
  }
  if (next < d.operand_count()) d.read(next, kFloat);  // A depth to compare with, which CUDA's samplers ignore.
  node.sources = node.sources + offsets + detail;

  const Operand& results = d.operand(0);
  const std::vector<Operand> elements = d.elements(Decoder::first_of(results));
  const std::size_t count = mode.result == FetchMode::half_pairs ? 2 : 4;
  if (elements.size() != count) throw DecodeError{fmt::format("expected {} results, found {}", count, elements.size())};
  for (const Operand& element : elements) node.results = node.results + d.target(element, result_type);
  mode.shape = geometry.shape;
  node.mode = mode_bits(mode);
  node.handlers = &kFetchTexture;
  node.access.read_only = true;
  node.timing.action = isa::Action::texture;
  d.builder.emit(node);
  // No array is sparse, so every texel is resident.
  if (results.kind == Operand::pair) d.builder.predicate_logic(d.second_target(results), 0b1010, kOnes);
}

void decode_tex(Decoder& d) {
  const Geometry geometry = Geometry::take(d, "1d|2d|3d|a1d|a2d|cube|acube");
  FetchMode mode{};
  mode.detail = d.opcode.take("base|level|grad").value_or(Fetch::base);
  Type result_type = kWord;
  if (d.require("v4|v2") == 1) {
    d.require("f16x2");
    mode.result = FetchMode::half_pairs;
  } else if (d.require("f16|f32|u32|s32") == 0) {
    result_type = {Type::bits, 2};
    mode.result = FetchMode::halves;
  }
  mode.kind = d.require("f32|s32") == 0 ? Fetch::sample : Fetch::load;
  if (mode.kind == Fetch::load && geometry.shape >= WL_SHAPE_CUBE) d.unsupported();
  emit_fetch(d, geometry, mode, result_type);
}

void decode_tld4(Decoder& d) {
  const Geometry geometry = Geometry::take(d, "2d|a2d|cube|acube");
  FetchMode mode{};
  mode.kind = Fetch::gather;
  mode.channel = d.require("r|g|b|a");
  for (const char* const modifiers : {"v4", "f32|u32|s32", "f32"}) d.require(modifiers);
  emit_fetch(d, geometry, mode, kWord);
}

void decode_query(Decoder& d) {
  const bool has_level = d.opcode.take("level").has_value();
  const auto query = static_cast<QueryMode::Query>(
      d.require("width|height|depth|array_size|memory_layout|normalized_coords|force_unnormalized_coords|"
                "num_mipmap_levels|num_samples|filter_mode|addr_mode_0|addr_mode_1|addr_mode_2"));
  d.require("b32");
  const Words sources = d.read(brackets(d, 1, 1)[0], kDoubleWord) + (has_level ? d.read(2, kWord) : Words{kZero});
  d.builder.emit({.kind = Node::load,
                  .handlers = &kQueryTexture,
                  .cost = "m",
                  .results = d.target(0, kWord),
                  .sources = sources,
                  .mode = mode_bits(QueryMode{query, d.opcode.mnemonic() == "suq"}),
                  .access = {.space = StateSpace::global, .bytes = 4, .read_only = true},
                  .timing = {.action = isa::Action::texture}});
}

/// It holds only for the address of a reference, which an object is not.
void decode_istypep(Decoder& d) {
  d.require("texref|samplerref|surfref");
  d.read(1, kDoubleWord);
  d.builder.predicate_logic(d.target(0, kPredicate)[0], 0b1010, kZero);
}

/// What suld, sust and sured have in common.
struct SurfaceAccess {
  Node node;
  SurfaceMode mode{};
  Type type;
  std::vector<Operand> data;

  SurfaceAccess(Decoder& d, std::size_t address_index) {
    const Geometry geometry = Geometry::take(d, "1d|2d|3d|a1d|a2d");
    node = access_to(d, address_index, geometry, kWord);
    node.access.bypasses_l1 = d.opcode.take("cg|cv").has_value();
    d.opcode.take("ca|cs|wb|wt");
    type = d.take_type();
    data = d.elements(d.operand(1 - address_index));
    const unsigned count = std::array{2, 4, 1}[d.opcode.take("v2|v4").value_or(2)];
    if (type == kPredicate || count * type.bytes > 16) d.unsupported();
    if (data.size() != count)
      throw DecodeError{fmt::format("expected {} values to move, found {}", count, data.size())};
    mode.shape = geometry.shape;
    mode.boundary = d.require("trap|clamp|zero");
    mode.counts_bytes = d.require("p|b");
    mode.bytes = node.access.bytes = count * type.bytes;
  }

  void emit(Decoder& d, Node::Kind kind, const Handlers& handlers) {
    node.kind = kind;
    node.operation = isa::Operation::surface;
    node.handlers = &handlers;
    node.mode = mode_bits(mode);
    d.builder.emit(node);
  }
};

void decode_suld(Decoder& d) {
  SurfaceAccess access(d, 1);
  if (!access.mode.counts_bytes) d.unsupported();
  access.node.results = d.builder.temporaries((access.mode.bytes + 3) / 4);
  access.node.timing.action = isa::Action::texture;
  access.emit(d, Node::load, kLoadSurface);
  unpack(d, access.node.results, access.data, access.type);
}

void decode_sust(Decoder& d) {
  SurfaceAccess access(d, 0);
  if (!access.mode.counts_bytes) {
    if (access.type.bytes != 4) d.unsupported();
    access.mode.bytes = 0;
  }
  access.node.sources = access.node.sources + pack(d, access.data, access.type);
  access.emit(d, Node::store, kStoreSurface);
}

void decode_sured(Decoder& d) {
  SurfaceAccess access(d, 0);
  if (access.data.size() != 1 || access.type.bytes < 4 || access.type.kind == Type::floating) d.unsupported();
  access.mode.reduction = d.require("add|min|max|and|or");
  access.mode.sign = access.type.is_signed() ? SurfaceMode::is_signed : SurfaceMode::is_unsigned;
  if (!access.mode.counts_bytes) access.mode.sign = SurfaceMode::of_surface;
  access.node.sources = access.node.sources + d.read(access.data[0], access.type);
  access.node.results = d.builder.temporaries(1);  // An atomic whose result nothing reads is timed as a reduction.
  access.node.access.ordered = access.node.access.bypasses_l1 = true;
  access.emit(d, Node::atomic, kReduceSurface);
}

constexpr InstructionDecoder kDecoders[] = {
    {"tex", decode_tex},   {"tld4", decode_tld4}, {"txq", decode_query},   {"suq", decode_query},
    {"suld", decode_suld}, {"sust", decode_sust}, {"sured", decode_sured}, {"istypep", decode_istypep},
};

}  // namespace

std::span<const InstructionDecoder> texture_decoders() { return kDecoders; }

}  // namespace warpline::ptx
