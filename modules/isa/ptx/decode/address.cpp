#include "warpline/ptx/decode/address.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "warpline/ptx/decode/translator.h"

namespace warpline::ptx {

Address::Address(Decoder& d, std::size_t operand_index) : d_(d) {
  take_modifiers();
  const Operand& brackets = d.operand(operand_index);
  if (brackets.kind != Operand::address || brackets.elements.size() != 1)
    throw DecodeError{"expected an address in brackets"};
  base_ = brackets.elements[0];
  access.offset = static_cast<std::int64_t>(std::exchange(base_.value, 0));
  if (base_.kind != Operand::integer) symbol_ = &d.symbol(base_);
  if (symbol_ != nullptr && symbol_->kind == Symbol::variable) {
    // Outside a kernel, a parameter that has an address is a copy in local memory.
    const bool is_copy = access.space == StateSpace::param && symbol_->space == StateSpace::local;
    if (access.space != StateSpace::generic && access.space != symbol_->space && !is_copy) {
      throw DecodeError{fmt::format("'{}' is in another state space", base_.name)};
    }
    access.space = symbol_->space;
  } else if (access.space == StateSpace::param && !d.translator.in_kernel() && !is_argument()) {
    access.space = StateSpace::local;
  }
  access.read_only |= access.space == StateSpace::constant || access.space == StateSpace::param;
}

void Address::require_one_of(std::initializer_list<StateSpace> spaces) const {
  if (std::find(spaces.begin(), spaces.end(), access.space) == spaces.end()) d_.unsupported();
}

std::uint32_t Address::checked_offset(std::uint64_t size) const {
  const std::uint64_t offset = symbol_->address + access.offset;
  if (offset > size || access.bytes > size - offset || offset % std::min<unsigned>(access.bytes, 4) != 0) {
    throw DecodeError{fmt::format("this access is misaligned or outside '{}'", base_.name)};
  }
  return static_cast<std::uint32_t>(offset);
}

Words Address::base() {
  const bool narrow = access.space > StateSpace::global ||
                      (symbol_ != nullptr && symbol_->kind == Symbol::reg && symbol_->type.bytes < 8);
  Words words = d_.read(base_, narrow ? kWord : kDoubleWord);
  words.resize(2, kZero);
  return words;
}

Node Address::node(Node::Kind kind, const Handlers& handlers) {
  if (kind != Node::load && access.read_only) throw DecodeError{"this state space cannot be written"};
  return {.kind = kind, .handlers = &handlers, .cost = "m", .sources = base(), .access = access};
}

void Address::take_modifiers() {
  Opcode& opcode = d_.opcode;
  access.space = opcode.take_space().value_or(StateSpace::generic);
  opcode.take("weak");
  opcode.take("mmio");
  releases_ = opcode.has("release|acq_rel");
  access.ordered = opcode.take("volatile|relaxed|acquire|release|acq_rel").has_value();
  const bool within_block = opcode.take("cta|cluster|gpu|sys") == 0;
  access.read_only = opcode.take("nc").has_value();
  access.bypasses_l1 = opcode.take("cg|cv").has_value() || (access.ordered && !within_block);
  opcode.take("ca|cs|lu|wb|wt");
  const bool has_cache_policy = opcode.take("L2::cache_hint").has_value();
  opcode.drop_starting_with("L1::");
  opcode.drop_starting_with("L2::");
  if (has_cache_policy) d_.read(d_.operand_count() - 1, kDoubleWord);
}

}  // namespace warpline::ptx
