// The video instructions, whose operands name their parts: vadd4.u32.u32.u32 d.b20, a.b0123, b, c.
#include <fmt/core.h>

#include <utility>

#include "warpline/isa/lanes/video.h"
#include "warpline/ptx/decode/translator.h"

namespace warpline::ptx {
namespace {

using lanes::VideoOptions;

/// An operand, apart from its sign and its selector.
struct Selected {
  Operand operand;
  bool negated;
  unsigned element_bytes = 4;
  std::string_view indices;  // Digits, highest element first.

  Selected(Decoder& d, std::size_t index) : operand(d.operand(index)), negated(std::exchange(operand.negated, false)) {
    if (negated && (index == 0 || d.opcode.mnemonic() != "vmad")) refuse();
    const std::string_view name = operand.name;
    const std::size_t dot = name.rfind('.');
    if (dot == std::string_view::npos || dot + 2 >= name.size()) return;
    if (name[dot + 1] != 'b' && name[dot + 1] != 'h') refuse();
    element_bytes = name[dot + 1] == 'b' ? 1 : 2;
    indices = name.substr(dot + 2);
    operand.name = name.substr(0, dot);
  }

  [[noreturn]] void refuse() const {
    throw DecodeError{fmt::format("'{}' cannot have this sign or selector here", operand.name)};
  }

  /// The index at `position` from the right, which must be of an element within `bytes`.
  [[nodiscard]] unsigned index(unsigned position, unsigned bytes) const {
    const auto digit = static_cast<unsigned>(indices[indices.size() - 1 - position] - '0');
    if (digit >= bytes / element_bytes) refuse();
    return digit;
  }

  [[nodiscard]] unsigned only_index() const {
    if (indices.size() != 1) refuse();
    return index(0, 4);
  }
};

/// Uses up the opcode, but for its mnemonic.
Node take_operation(Decoder& d, VideoOptions& options) {
  Opcode& opcode = d.opcode;
  const bool compares = opcode.mnemonic().starts_with("vset");
  if (compares) options.relations = take_relations(d);
  Node node = d.require_form(opcode).node;
  const auto take_signedness = [&] { return opcode.take_type_name() == "s32"; };
  options.result_is_signed = take_signedness();
  options.a_is_signed = compares ? options.result_is_signed : take_signedness();
  options.b_is_signed = take_signedness();
  options.saturates = opcode.take("sat").has_value();
  options.clamps_shift = opcode.take("clamp|wrap") == 0;
  options.secondary = opcode.take("add|min|max").value_or(VideoOptions::none);
  options.adds_one = opcode.take("po").has_value();
  options.scale = std::array{7, 15, 0}[opcode.take("shr7|shr15").value_or(2)];
  return node;
}

void emit(Decoder& d, Node node, VideoOptions options, const Words& results, const Words& sources) {
  node.mode = detail_bits(std::bit_cast<std::uint32_t>(options));
  node.results = results;
  node.sources = sources;
  d.builder.emit(node);
}

Value read_part(Decoder& d, const Selected& source, bool is_signed) {
  const Value word = d.read(source.operand, kWord)[0];
  if (source.indices.empty()) return word;
  const unsigned bits = 8 * source.element_bytes;
  return d.builder.compute(is_signed ? "bfe.s32" : "bfe.u32",
                           {word, d.builder.literal(source.only_index() * bits), d.builder.literal(bits)});
}

void decode_scalar(Decoder& d) {
  const Selected result(d, 0);
  const Selected a(d, 1);
  const Selected b(d, 2);
  VideoOptions options{};
  const Node node = take_operation(d, options);
  const bool merges = !result.indices.empty();
  const bool accumulates = options.secondary != VideoOptions::none || d.opcode.mnemonic() == "vmad";
  if (merges && accumulates) result.refuse();
  options.result_bytes = result.element_bytes;
  options.negates_product = a.negated != b.negated;
  Words sources{read_part(d, a, options.a_is_signed), read_part(d, b, options.b_is_signed), kZero};
  if (merges || accumulates) {
    const Selected c(d, 3);
    if (!c.indices.empty()) c.refuse();
    options.negates_addend = c.negated;
    sources[2] = d.read(c.operand, kWord)[0];
  }
  const Words target = d.target(result.operand, kWord);
  if (!merges) return emit(d, node, options, target, sources);

  // For .b0 to .b3, .h0 and .h1. The last takes the value's upper half, where the manual has the lower.
  constexpr std::array kMerges{0x7650, 0x7604, 0x7054, 0x0654, 0x7610, 0x3254};
  const Words value = d.builder.temporaries(1);
  emit(d, node, options, value, sources);
  const Value merge = d.builder.literal(kMerges[4 * (result.element_bytes - 1) + result.only_index()]);
  d.builder.emit("prmt.b32", target, {value[0], sources[2], merge});
}

template <unsigned kCount>
void decode_simd(Decoder& d) {
  constexpr unsigned kBytes = 4 / kCount;
  const Selected result(d, 0);
  const std::array sources{Selected(d, 1), Selected(d, 2)};
  const Words both{d.read(sources[0].operand, kWord)[0], d.read(sources[1].operand, kWord)[0]};
  const auto select = [&](unsigned side) {
    const Selected& source = sources[side];
    if (source.indices.empty()) return both[side];
    if (source.element_bytes != kBytes || source.indices.size() != kCount) source.refuse();
    std::uint32_t selector = 0;
    for (unsigned byte = 0; byte < 4; ++byte)
      selector |= (source.index(byte / kBytes, 8) * kBytes + byte % kBytes) << (4 * byte);
    return d.builder.compute("prmt.b32", both + Words{d.builder.literal(selector)});
  };
  VideoOptions options{};
  const Node node = take_operation(d, options);
  if (!result.indices.empty() && result.element_bytes != kBytes) result.refuse();
  options.elements = result.indices.empty() ? 0xF : 0;
  for (unsigned position = 0; position < result.indices.size(); ++position)
    options.elements |= 1U << result.index(position, 4);
  emit(d, node, options, d.target(result.operand, kWord), {select(0), select(1), d.read(3, kWord)[0]});
}

constexpr InstructionDecoder kDecoders[] = {
    {"vadd", decode_scalar},     {"vadd2", decode_simd<2>},     {"vadd4", decode_simd<4>},
    {"vsub", decode_scalar},     {"vsub2", decode_simd<2>},     {"vsub4", decode_simd<4>},
    {"vabsdiff", decode_scalar}, {"vabsdiff2", decode_simd<2>}, {"vabsdiff4", decode_simd<4>},
    {"vmin", decode_scalar},     {"vmin2", decode_simd<2>},     {"vmin4", decode_simd<4>},
    {"vmax", decode_scalar},     {"vmax2", decode_simd<2>},     {"vmax4", decode_simd<4>},
    {"vset", decode_scalar},     {"vset2", decode_simd<2>},     {"vset4", decode_simd<4>},
    {"vavrg2", decode_simd<2>},  {"vavrg4", decode_simd<4>},    {"vshl", decode_scalar},
    {"vshr", decode_scalar},     {"vmad", decode_scalar},
};

}  // namespace

std::span<const InstructionDecoder> video_decoders() { return kDecoders; }

}  // namespace warpline::ptx
