#include "warpline/ptx/decode/decoder.h"

#include <fmt/core.h>

#include "warpline/ptx/decode/translator.h"

namespace warpline::ptx {
namespace {

/// Splits "v.y" into "v" and 1.
std::pair<std::string_view, std::optional<unsigned>> split_component(std::string_view name) {
  if (name.size() < 3 || name[name.size() - 2] != '.') return {name, std::nullopt};
  const std::size_t component = std::string_view("xyzwrgba").find(name.back());
  if (component == std::string_view::npos) return {name, std::nullopt};
  return {name.substr(0, name.size() - 2), component % 4};
}

/// The assembler takes "register + constant" as any integer operand.
Words with_offset(Decoder& d, Words words, const Operand& operand, Type type) {
  if (type.kind == Type::floating || type == kPredicate || type.bytes > 8)
    throw DecodeError{fmt::format("a constant cannot be added to '{}' here", operand.name)};
  words.resize(type.words());
  Words sum = d.builder.temporaries(type.words());
  d.builder.emit(type.words() == 1 ? "add.u32" : "add.u64", sum,
                 words + d.builder.graph().literal(operand.value, type.words()));
  return sum;
}

}  // namespace

Decoder::Decoder(const Instruction& instruction, Translator& owner)
    : opcode(instruction.opcode), translator(owner), builder(owner.builder()), instruction_(instruction) {}

void Decoder::unsupported() const {
  throw DecodeError{fmt::format("the instruction '{}' is not supported", instruction_.opcode)};
}

unsigned Decoder::require(std::string_view alternatives) {
  const std::optional<unsigned> position = opcode.take(alternatives);
  if (!position) unsupported();
  return *position;
}

Type Decoder::take_type() {
  const std::optional<Type> type = type_named(opcode.take_type_name());
  if (!type) unsupported();
  return *type;
}

FormMatch Decoder::require_form(const Opcode& wanted) const {
  std::optional<FormMatch> match = match_form(wanted);
  if (!match) unsupported();
  return *match;
}

const Operand& Decoder::operand(std::size_t index) {
  if (index >= operand_count()) throw DecodeError{fmt::format("'{}' has too few operands", instruction_.opcode)};
  operands_used_ = std::max(operands_used_, index + 1);
  return instruction_.operands[index];
}

std::vector<Operand> Decoder::elements(const Operand& operand) {
  if (operand.kind == Operand::vector || operand.kind == Operand::pair) return operand.elements;
  const Symbol* const found = operand.kind == Operand::symbol ? translator.symbols().find(operand.name) : nullptr;
  const bool is_special =
      operand.name == "%tid" || operand.name == "%ntid" || operand.name == "%ctaid" || operand.name == "%nctaid";
  std::vector<Operand> components(found != nullptr ? found->vector_width : (is_special ? 4 : 1), operand);
  if (components.size() == 1) return components;
  for (unsigned index = 0; index < components.size(); ++index) {
    components[index].name = translator.keep(fmt::format("{}.{}", operand.name, "xyzw"[index]));
  }
  return components;
}

const Symbol& Decoder::symbol(const Operand& operand) {
  if (operand.kind != Operand::symbol) throw DecodeError{fmt::format("'{}' needs a name here", instruction_.opcode)};
  const Symbol* const found = translator.symbols().find(split_component(operand.name).first);
  if (found == nullptr) throw DecodeError{fmt::format("'{}' is not declared", operand.name)};
  return *found;
}

Words Decoder::register_words(const Operand& operand, const Symbol& symbol, Type type) {
  const std::optional<unsigned> component = split_component(operand.name).second;
  const bool is_scalar = component ? *component < symbol.vector_width : symbol.vector_width == 1;
  if (symbol.kind != Symbol::reg || !is_scalar || (symbol.type == kPredicate) != (type == kPredicate) ||
      symbol.type.words() < type.words()) {
    const std::string wanted = type == kPredicate ? "a predicate" : fmt::format("a {}-bit register", 8 * type.bytes);
    throw DecodeError{fmt::format("'{}' needs {} where it has '{}'", instruction_.opcode, wanted, operand.name)};
  }
  const auto first = symbol.words.begin() + component.value_or(0) * symbol.type.words();
  return {first, first + symbol.type.words()};
}

Words Decoder::address_of(const Symbol& variable, std::uint64_t offset) {
  if (variable.base != kZero) {
    return {builder.compute("add.u32", {variable.base, builder.literal(variable.address + offset)}), kZero};
  }
  if (!variable.is_dynamic_shared) return builder.graph().literal(variable.address + offset, 2);
  const Constant start{.kind = Constant::dynamic_shared_start, .value = static_cast<std::uint32_t>(offset)};
  return {builder.graph().constant(start), kZero};
}

Words Decoder::read(const Operand& operand, Type type) {
  if (operand.is_literal()) {
    if (type == kPredicate) return {operand.value != 0 ? kOnes : kZero};
    return builder.graph().literal(operand.bits_as(type), type.words());
  }
  if (operand.kind == Operand::vector && operand.elements.size() == 1) return read(operand.elements[0], type);
  std::optional<Words> words;
  if (operand.name.starts_with('%') && translator.symbols().find(split_component(operand.name).first) == nullptr) {
    if (type != kPredicate) words = read_special_register(operand.name, *this);
    if (!words)
      throw DecodeError{fmt::format("'{}' is neither declared nor a supported special register", operand.name)};
  } else if (const Symbol& found = symbol(operand); found.kind == Symbol::variable && type != kPredicate) {
    words = address_of(found, operand.value);
  } else {
    words = register_words(operand, found, type);
    if (operand.value != 0) words = with_offset(*this, *words, operand, type);
  }
  words->resize(type.words());
  if (!operand.negated) return *words;
  if (type != kPredicate) throw DecodeError{"only a predicate can be negated with '!'"};
  const Value negation = builder.temporary_predicate();
  builder.predicate_logic(negation, 0b0101, words->front());
  return {negation};
}

Words Decoder::target(const Operand& operand, Type type) {
  if (operand.kind == Operand::vector && operand.elements.size() == 1) return target(operand.elements[0], type);
  if (operand.name == "_")
    return type == kPredicate ? Words{builder.temporary_predicate()} : builder.temporaries(type.words());
  Words words = register_words(operand, symbol(operand), type);
  if (words.size() > type.words()) extensions_.push_back({words, type.is_signed()});
  words.resize(type.words());
  return words;
}

Value Decoder::second_target(const Operand& operand) {
  return operand.kind == Operand::pair ? target(operand.elements[1], kPredicate)[0] : builder.temporary_predicate();
}

void Decoder::finish() {
  if (!opcode.is_used_up()) {
    throw DecodeError{
        fmt::format("the modifier '.{}' of '{}' is not supported", opcode.first_left(), instruction_.opcode)};
  }
  if (operands_used_ < operand_count())
    throw DecodeError{fmt::format("'{}' has too many operands", instruction_.opcode)};
  for (const auto& [words, is_signed] : extensions_) {
    if (is_signed) {
      builder.emit("shr.s32", {words[1]}, {words[0], builder.literal(31)});
    } else {
      builder.move({words[1]}, {kZero});
    }
  }
}

std::span<const InstructionDecoder> all_decoders() {
  static const std::vector<InstructionDecoder> kAll = [] {
    std::vector<InstructionDecoder> all;
    for (const auto table : {
             data_decoders(),
             video_decoders(),
             memory_decoders(),
             control_decoders(),
             call_decoders(),
             matrix_decoders(),
             async_decoders(),
             texture_decoders(),
         }) {
      all.insert(all.end(), table.begin(), table.end());
    }
    return all;
  }();
  return kAll;
}

void decode_by_form(Decoder& decoder) {
  FormMatch match = decoder.require_form(decoder.opcode);
  decoder.opcode = Opcode("");
  for (unsigned index = 0; index < match.semantics->source_count; ++index) {
    match.node.sources = match.node.sources + decoder.read(index + 1, match.semantics->sources[index]);
  }
  match.node.results = decoder.target(0, match.semantics->result);
  decoder.builder.emit(match.node);
}

}  // namespace warpline::ptx
