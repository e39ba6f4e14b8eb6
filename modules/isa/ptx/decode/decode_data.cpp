// Instructions on registers that need more than one row of a table: moves, conversions, comparisons and carries.
#include <fmt/core.h>

#include <utility>

#include "warpline/isa/lanes/floating.h"
#include "warpline/ptx/decode/translator.h"

namespace warpline::ptx {
namespace {

using lanes::kEqual, lanes::kGreater, lanes::kLess, lanes::kUnordered;

// Truth tables for Builder::predicate_logic.
constexpr unsigned kAnd = 0b1000;
constexpr unsigned kOr = 0b1110;
constexpr unsigned kXor = 0b0110;
constexpr unsigned kFirst = 0b1010;
constexpr unsigned kNotFirst = 0b0101;

template <unsigned kTable>
void decode_logic(Decoder& d) {
  if (!d.opcode.take("pred")) return decode_by_form(d);
  const Value a = d.read(1, kPredicate)[0];
  const Value b = kTable == kFirst || kTable == kNotFirst ? kZero : d.read(2, kPredicate)[0];
  d.builder.predicate_logic(d.target(0, kPredicate)[0], kTable, a, b);
}

Type element_type(Type whole, std::size_t count) {
  if ((count != 2 && count != 4) || count > whole.bytes) throw DecodeError{"this vector cannot make up the type"};
  return {Type::bits, static_cast<std::uint8_t>(whole.bytes / count)};
}

void decode_mov(Decoder& d) {
  if (d.opcode.has("pred")) return decode_logic<kFirst>(d);
  const bool is_vector = d.opcode.take("v2|v4").has_value();
  const Type type = d.take_type();
  const std::vector<Operand> to = d.elements(d.operand(0));
  const std::vector<Operand> from = d.elements(d.operand(1));
  if (to.size() == from.size() && to.size() == 1 && !is_vector) {
    const Words value = d.read(from[0], type);
    d.builder.move(d.target(to[0], type), value);
  } else if (is_vector && to.size() == from.size() && to.size() <= 4) {
    const Words copies = d.builder.temporaries(to.size() * type.words());  // The two sides may overlap.
    Words sources;
    Words targets;
    for (const Operand& element : from) sources = sources + d.read(element, type);
    for (const Operand& element : to) targets = targets + d.target(element, type);
    d.builder.move(copies, sources);
    d.builder.move(targets, copies);
  } else if (!is_vector && to.size() == 1) {
    const Type part = element_type(type, from.size());
    const Words packed = pack(d, from, part);
    d.builder.move(d.target(to[0], type), packed);
  } else if (!is_vector && from.size() == 1) {
    const Type part = element_type(type, to.size());
    unpack(d, d.read(from[0], type), to, part);
  } else {
    throw DecodeError{"the two sides of this move differ in length"};
  }
}

std::string integer_name(bool is_signed, unsigned bytes) {
  return fmt::format("{}{}", is_signed ? 's' : 'u', 8 * bytes);
}

/// Clamps an integer of 32 or 64 bits to the range of `to`.
Words clamp_integer(Builder& builder, Words value, bool is_signed, Type to) {
  const unsigned words = value.size();
  const auto bound = [&](std::string_view operation, std::uint64_t limit) {
    const Words bounded = builder.temporaries(words);
    builder.emit(fmt::format("{}.{}", operation, integer_name(is_signed, 4 * words)), bounded,
                 value + builder.graph().literal(limit, words));
    value = bounded;
  };
  const unsigned to_bits = 8 * to.bytes - (to.is_signed() ? 1 : 0);
  const unsigned from_bits = 32 * words - (is_signed ? 1 : 0);
  const auto highest = lanes::low_ones<std::uint64_t>(to_bits);
  if (to_bits < from_bits) bound("min", highest);
  if (is_signed && (!to.is_signed() || to_bits < from_bits)) bound("max", to.is_signed() ? ~highest : 0);
  return value;
}

Words read_extended(Decoder& d, Type type) {
  Words value = d.read(1, type);
  value[0] = d.builder.extend(value[0], type);
  return value;
}

void convert_integer(Decoder& d, Type to, Type from) {
  Builder& builder = d.builder;
  const bool saturates = d.opcode.take("sat").has_value();
  Words value = saturates || to.bytes > from.bytes ? read_extended(d, from) : d.read(1, from);
  if (saturates) value = clamp_integer(builder, value, from.is_signed(), to);
  if (to.bytes < 4 && d.symbol(d.operand(0)).type.bytes > to.bytes) value[0] = builder.extend(value[0], to);
  const Words target = d.target(0, to);
  if (target.size() <= value.size()) return builder.move(target, value);
  // As a multiplication, it can fuse with the address arithmetic that usually follows.
  builder.emit(from.is_signed() ? "mul.wide.s32" : "mul.wide.u32", target, {value[0], builder.literal(1)});
}

void decode_cvt(Decoder& d) {
  if (d.opcode.has("pack")) return decode_by_form(d);
  Opcode rest = d.opcode;
  const std::optional<Type> to = type_named(rest.take_type_name());
  const std::optional<Type> from = type_named(rest.take_type_name());
  if (!to || !from) d.unsupported();
  const auto is_integer = [](Type type) {
    return type.kind == Type::signed_integer || type.kind == Type::unsigned_integer;
  };
  if (is_integer(*to) && is_integer(*from)) {
    d.opcode = rest;
    return convert_integer(d, *to, *from);
  }
  const bool narrow_source = is_integer(*from) && from->bytes < 4;
  if (!narrow_source && !(is_integer(*to) && to->bytes < 4)) return decode_by_form(d);

  const Type narrow = narrow_source ? *from : *to;
  d.opcode.replace(narrow.is_signed() ? "s8|s16" : "u8|u16", narrow.is_signed() ? "s32" : "u32");
  Node node = d.require_form(std::exchange(d.opcode, Opcode(""))).node;
  node.sources = narrow_source ? read_extended(d, *from) : d.read(1, *from);
  node.mode |= detail_bits(32 - 8 * narrow.bytes);
  node.results = narrow_source ? d.target(0, *to) : d.builder.temporaries(1);
  d.builder.emit(node);
  if (!narrow_source) d.builder.move(d.target(0, *to), clamp_integer(d.builder, node.results, to->is_signed(), *to));
}

/// The part that setp and set share: everything but where the outcome goes.
class Comparison {
 public:
  explicit Comparison(Decoder& d) : builder_(d.builder), relations_(take_relations(d)) {
    const std::optional<unsigned> combination = d.opcode.take("and|or|xor");
    table_ = combination ? std::array{kAnd, kOr, kXor}[*combination] : kFirst;
    is_pair_ = d.opcode.has("f16x2");
    if (is_pair_) d.opcode.replace("f16x2", "f16");
    d.opcode.rename("setp");
    const FormMatch match = d.require_form(std::exchange(d.opcode, Opcode("")));
    const Type type = is_pair_ ? kWord : match.semantics->sources[0];
    node_ = match.node;
    node_.sources = d.read(1, type);
    node_.sources = node_.sources + d.read(2, type);
    node_.sources.push_back(combination ? d.read(3, kPredicate)[0] : kZero);
  }

  [[nodiscard]] bool is_pair() const { return is_pair_; }

  /// The second outcome is that of the high halves of a pair, or else that of the opposite comparison.
  void emit(Value result, bool second) {
    Node node = node_;
    node.results = {result};
    if (second && is_pair_) {
      for (const unsigned index : {0, 1})
        node.sources[index] = builder_.compute("shr.u32", {node.sources[index], builder_.literal(16)});
    }
    node.mode |= detail_bits(combined_relations(second && !is_pair_ ? relations_ ^ 15 : relations_, table_));
    builder_.emit(node);
  }

 private:
  Builder& builder_;
  Node node_;
  unsigned relations_;
  unsigned table_;
  bool is_pair_;
};

void decode_setp(Decoder& d) {
  Comparison comparison(d);
  const Operand& results = d.operand(0);
  if (results.kind != Operand::pair) return comparison.emit(d.target(results, kPredicate)[0], false);
  const Value first = d.builder.temporary_predicate();  // The second outcome may still need what it replaces.
  comparison.emit(first, false);
  comparison.emit(d.second_target(results), true);
  d.builder.predicate_logic(d.target(results.elements[0], kPredicate)[0], kFirst, first);
}

void decode_set(Decoder& d) {
  const unsigned kind = d.require("f32|f16|f16x2|u32|s32|u16|s16");
  const std::uint32_t truth = kind == 0 ? 0x3F800000 : (kind <= 2 ? 0x3C00 : ~0U);
  Comparison comparison(d);
  Builder& builder = d.builder;
  const auto outcome = [&](bool second) {
    const Value holds = builder.temporary_predicate();
    comparison.emit(holds, second);
    return builder.compute("selp.b32", {builder.literal(truth), kZero, holds});
  };
  Value value = outcome(false);
  if (comparison.is_pair()) value = builder.compute("prmt.b32", {value, outcome(true), builder.literal(0x5410)});
  builder.move(d.target(0, kWord), {value});
}

/// add.cc, addc, sub.cc, subc, mad.cc and madc.
void decode_with_carry(Decoder& d) {
  const std::string_view mnemonic = d.opcode.mnemonic();
  const bool takes_carry = mnemonic.ends_with('c');
  const bool gives_carry = d.opcode.has("cc");
  if (!takes_carry && !gives_carry) return decode_by_form(d);
  const bool subtracts = mnemonic.starts_with("sub");
  const bool multiplies = mnemonic.starts_with("mad");
  const bool is_high = multiplies && d.require("lo|hi") == 1;
  if (is_high && d.opcode.has("sat|s16|u16")) d.unsupported();  // The manual lacks these, and hardware gets them wrong.
  Opcode sum = std::exchange(d.opcode, Opcode(""));
  sum.rename(subtracts ? "subc" : "addc");
  FormMatch match = d.require_form(sum);
  const Type type = match.semantics->sources[0];
  Words sources = d.read(1, type);
  sources = sources + d.read(2, type);
  if (multiplies) {
    const Words product = d.builder.temporaries(type.words());
    d.builder.emit(fmt::format("mul.{}.{}", is_high ? "hi" : "lo", sum.take_type_name()), product, sources);
    sources = product + d.read(3, type);
  }
  sources.push_back(takes_carry ? d.translator.carry() : d.builder.literal(subtracts ? 1 : 0));
  Words carry = d.builder.temporaries(type.words());
  if (gives_carry) carry[0] = d.translator.carry();
  match.node.sources = sources;
  match.node.results = d.target(0, type) + carry;
  d.builder.emit(match.node);
}

/// Before PTX 3.2, a floating-point mad did not have to name its rounding.
void decode_mad(Decoder& d) {
  if (d.opcode.has("f32|f64") && !d.opcode.has("rn|rz|rm|rp")) d.opcode.add("rn");
  decode_with_carry(d);
}

/// With .and or .or, it also combines a predicate with whether the result has any bit set.
void decode_lop3(Decoder& d) {
  const std::optional<unsigned> combination = d.opcode.take("and|or");
  if (!combination) return decode_by_form(d);
  d.require("b32");
  Words sources;
  for (std::size_t index = 1; index <= 4; ++index) sources = sources + d.read(index, kWord);
  const Value bits = d.builder.compute("lop3.b32", sources);
  const Value other = d.read(5, kPredicate)[0];
  d.builder.emit(make_node("setp.u32", {d.second_target(d.operand(0))}, {bits, kZero, other},
                           detail_bits(combined_relations(kGreater, *combination == 0 ? kAnd : kOr))));
  d.builder.move(d.target(Decoder::first_of(d.operand(0)), kWord), {bits});
}

/// The named modes choose one of four fixed selectors.
void decode_prmt(Decoder& d) {
  constexpr std::array<std::uint64_t, 6> kSelectors{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                                    0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                                    0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const std::optional<unsigned> mode = d.opcode.take("f4e|b4e|rc8|ecl|ecr|rc16");
  if (!mode) return decode_by_form(d);
  d.require("b32");
  Builder& builder = d.builder;
  const Value index = builder.compute("and.b32", {d.read(3, kWord)[0], builder.literal(3)});
  const Value shift = builder.compute("shl.b32", {index, builder.literal(4)});
  const Words selector = builder.temporaries(2);
  builder.emit("shr.u64", selector, builder.graph().literal(kSelectors[*mode], 2) + Words{shift});
  builder.emit("prmt.b32", d.target(0, kWord), {d.read(1, kWord)[0], d.read(2, kWord)[0], selector[0]});
}

constexpr InstructionDecoder kDecoders[] = {
    {"mov", decode_mov},         {"cvt", decode_cvt},
    {"setp", decode_setp},       {"set", decode_set},
    {"and", decode_logic<kAnd>}, {"or", decode_logic<kOr>},
    {"xor", decode_logic<kXor>}, {"not", decode_logic<kNotFirst>},
    {"add", decode_with_carry},  {"addc", decode_with_carry},
    {"sub", decode_with_carry},  {"subc", decode_with_carry},
    {"mad", decode_mad},         {"madc", decode_with_carry},
    {"prmt", decode_prmt},       {"lop3", decode_lop3},
};

}  // namespace

unsigned take_relations(Decoder& d) {
  constexpr std::array<unsigned, 6> kOrdered{kEqual,         kLess | kGreater, kLess,
                                             kLess | kEqual, kGreater,         kGreater | kEqual};
  if (const auto ordered = d.opcode.take("eq|ne|lt|le|gt|ge")) return kOrdered[*ordered];
  if (const auto of_unsigned = d.opcode.take("lo|ls|hi|hs")) return kOrdered[2 + *of_unsigned];
  if (const auto unordered = d.opcode.take("equ|neu|ltu|leu|gtu|geu")) return kOrdered[*unordered] | kUnordered;
  return d.require("num|nan") == 0 ? kLess | kEqual | kGreater : kUnordered;
}

Words pack(Decoder& d, const std::vector<Operand>& elements, Type type) {
  Words words;
  unsigned offset = 0;
  for (const Operand& element : elements) {
    const Words value = d.read(element, type);
    if (offset % 4 == 0) {
      words = words + value;
    } else {
      const Words field{d.builder.literal(offset % 4 * 8), d.builder.literal(8 * type.bytes)};
      words.back() = d.builder.compute("bfi.b32", Words{value[0], words.back()} + field);
    }
    offset += type.bytes;
  }
  return words;
}

void unpack(Decoder& d, const Words& words, const std::vector<Operand>& elements, Type type, unsigned offset) {
  for (const Operand& element : elements) {
    const Words target = d.target(element, type);
    if (type.bytes >= 4) {
      d.builder.move(target, {words.begin() + offset / 4, words.end()});
    } else {
      const Words field{d.builder.literal(offset % 4 * 8), d.builder.literal(8 * type.bytes)};
      d.builder.emit(type.is_signed() ? "bfe.s32" : "bfe.u32", target, Words{words[offset / 4]} + field);
    }
    offset += type.bytes;
  }
}

std::span<const InstructionDecoder> data_decoders() { return kDecoders; }

}  // namespace warpline::ptx
