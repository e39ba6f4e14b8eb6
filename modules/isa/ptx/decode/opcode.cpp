#include "warpline/ptx/decode/opcode.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

bool is_type(std::string_view name) { return type_named(name).has_value(); }

std::string_view next_part(std::string_view& text) {
  const std::string_view part = split_off(text, '.');
  return part.substr(0, part.find_first_of(" \t\r\n/"));
}

}  // namespace

std::string_view split_off(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

Opcode::Opcode(std::string_view text) : mnemonic_(next_part(text)) {
  while (!text.empty()) modifiers_.push_back(next_part(text));
}

std::optional<unsigned> Opcode::take(std::string_view alternatives) {
  for (unsigned position = 0; !alternatives.empty(); ++position) {
    const auto found = std::find(modifiers_.begin(), modifiers_.end(), split_off(alternatives, '|'));
    if (found == modifiers_.end() || (is_type(*found) && std::any_of(modifiers_.begin(), found, is_type))) continue;
    modifiers_.erase(found);
    return position;
  }
  return std::nullopt;
}

void Opcode::drop_starting_with(std::string_view prefix) {
  const auto matches = [prefix](std::string_view name) { return name.starts_with(prefix); };
  modifiers_.erase(std::remove_if(modifiers_.begin(), modifiers_.end(), matches), modifiers_.end());
}

void Opcode::replace(std::string_view alternatives, std::string_view replacement) {
  while (!alternatives.empty())
    std::replace(modifiers_.begin(), modifiers_.end(), split_off(alternatives, '|'), replacement);
}

std::string_view Opcode::take_type_name() {
  const auto found = std::find_if(modifiers_.begin(), modifiers_.end(), is_type);
  if (found == modifiers_.end()) return {};
  const std::string_view name = *found;
  modifiers_.erase(found);
  return name;
}

std::optional<StateSpace> Opcode::take_space() {
  for (const std::string_view name : modifiers_) {
    const std::optional<StateSpace> space = space_named(name);
    if (!space || space == StateSpace::reg) continue;
    take(name);
    return space;
  }
  return std::nullopt;
}

}  // namespace warpline::ptx
