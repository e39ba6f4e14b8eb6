#include "warpline/ptx/decode/array_elements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/ptx/decode/translator.h"

namespace warpline::ptx {
namespace {

Operand address_of_element(Decoder& d, const Operand& element) {
  Operand address{.kind = Operand::symbol, .name = element.name};
  const Symbol& array = d.symbol(address);
  if (element.elements.size() != 1 || array.kind == Symbol::reg) {
    throw DecodeError{fmt::format("'{}' cannot be indexed like this", element.name)};
  }
  Operand index = element.elements[0];
  address.value = std::exchange(index.value, 0) * array.type.bytes;
  if (index.kind == Operand::integer) return address;

  // A register holds an address within the array's space, which a generic access would take for a global one.
  const bool is_generic = !Opcode(d.opcode).take_space() && d.opcode.mnemonic() != "mov";
  if (is_generic && array.space != StateSpace::global) {
    throw DecodeError{fmt::format("a register can index '{}' only if the instruction names its space", element.name)};
  }
  const Symbol computed =
      d.translator.symbols().new_registers({.type = kDoubleWord, .name = {}, .range = {}, .initialiser = {}});
  d.builder.emit("mad.wide.s32", computed.words,
                 d.read(index, kWord) + Words{d.builder.literal(array.type.bytes)} + d.read(address, kDoubleWord));
  const std::string_view name = d.translator.keep(fmt::format("element {}", computed.words[0]));
  d.translator.symbols().define(name, computed);
  return {.kind = Operand::symbol, .name = name};
}

}  // namespace

bool has_array_elements(const Instruction& instruction) {
  return std::any_of(instruction.operands.begin(), instruction.operands.end(),
                     [](const Operand& operand) { return operand.kind == Operand::element; });
}

Instruction without_array_elements(const Instruction& instruction, Translator& translator) {
  Decoder d(instruction, translator);
  const bool wants_value = d.opcode.mnemonic() == "mov" || d.opcode.mnemonic() == "cvta";
  Instruction plain = instruction;
  for (Operand& operand : plain.operands) {
    if (operand.kind != Operand::element) continue;
    const Operand address = address_of_element(d, operand);
    operand = wants_value ? address : Operand{.kind = Operand::address, .elements = {address}};
  }
  return plain;
}

}  // namespace warpline::ptx
