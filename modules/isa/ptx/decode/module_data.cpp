#include "warpline/ptx/decode/module_data.h"

#include <fmt/core.h>

#include <cstring>

#include "warpline/ptx/execute/program.h"

namespace warpline::ptx {
namespace {

template <typename Map>
typename Map::mapped_type find_or_null(const Map& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? nullptr : found->second;
}

}  // namespace

ModuleData::ModuleData(std::string_view text, std::string file_name)
    : text_(text), file_name_(std::move(file_name)), source_(parse(text_, file_name_)) {
  const auto defined_twice = [this](const auto& entity) {
    throw_code_error(file_name_, entity.line, fmt::format("'{}' is defined twice", entity.name));
  };
  std::vector<const Declaration*> all;
  for (const Declaration& variable : source_.variables) {
    const Declaration*& known = declarations_[variable.name];
    if (known != nullptr && !known->is_extern && !variable.is_extern) defined_twice(variable);
    if (known == nullptr || !variable.is_extern) known = &variable;
    if (!variable.is_extern) all.push_back(&variable);
  }
  for (const Function& function : source_.functions) {
    const Function*& known = functions_[function.name];
    if (known != nullptr && known->body && function.body) defined_twice(function);
    if (known == nullptr || function.body) known = &function;
    if (function.body) collect(*function.body, all);
  }

  for (const StateSpace space : {StateSpace::constant, StateSpace::global}) {
    constant_bytes_ = bytes_;
    for (const Declaration* variable : all) {
      if (variable->space != space) continue;
      bytes_ = aligned_up(bytes_, variable->alignment);
      offsets_[variable] = bytes_;
      variables_.push_back({std::string(variable->name), bytes_, variable->bytes()});
      bytes_ += variable->bytes();
    }
  }
}

void ModuleData::collect(const Body& body, std::vector<const Declaration*>& declarations) {
  for (const auto& statement : body.statements) {
    if (const auto* declaration = std::get_if<Declaration>(&statement)) declarations.push_back(declaration);
    if (const auto* inner = std::get_if<Body>(&statement)) collect(*inner, declarations);
  }
}

void ModuleData::place(const isa::Region& data) {
  data_ = data;
  if (bytes_ != 0) std::memset(data.data, 0, bytes_);
  for (const auto& [variable, offset] : offsets_) {
    std::byte* to = data.data + offset;
    for (const Operand& operand : variable->initialiser) {
      const std::uint64_t value = initial_value(*variable, operand);
      std::memcpy(to, &value, variable->type.bytes);
      to += variable->type.bytes;
    }
  }
}

std::uint64_t ModuleData::initial_value(const Declaration& variable, const Operand& operand) const {
  std::optional<std::uint64_t> value;
  if (operand.is_literal()) {
    value = operand.bits_as(variable.type);
  } else if (const Function* const callee = function(operand.name)) {
    value = address_of(*callee);
  } else if (const Declaration* const target = this->variable(operand.name); target != nullptr && address_of(*target)) {
    const bool needs_base = operand.generic && target->space == StateSpace::constant;
    value = *address_of(*target) + operand.value + (needs_base ? data_.address : 0);
  }
  if (!value) throw_code_error(file_name_, variable.line, fmt::format("'{}' has no address here", operand.name));
  return *value >> (8 * operand.byte_index);
}

const Function* ModuleData::function(std::string_view name) const { return find_or_null(functions_, name); }

const Declaration* ModuleData::variable(std::string_view name) const { return find_or_null(declarations_, name); }

std::optional<std::uint64_t> ModuleData::address_of(const Declaration& variable) const {
  const auto found = offsets_.find(&variable);
  if (found == offsets_.end()) return std::nullopt;
  return found->second + (variable.space == StateSpace::global ? data_.address : 0);
}

std::uint64_t ModuleData::address_of(const Function& function) const {
  return std::uint64_t{kCodeWindow} << 32 | 16 * (&function - source_.functions.data());
}

}  // namespace warpline::ptx
