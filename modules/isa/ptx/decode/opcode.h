#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>
#include <string_view>

#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

/// A mnemonic and the modifiers that have not been taken yet. Modifiers come in any order, but types in theirs.
class Opcode {
 public:
  explicit Opcode(std::string_view text);

  [[nodiscard]] std::string_view mnemonic() const { return mnemonic_; }
  [[nodiscard]] bool is_used_up() const { return modifiers_.empty(); }
  [[nodiscard]] std::string_view first_left() const { return modifiers_.front(); }

  /// Takes one of `alternatives`, such as "lo|hi", and gives its position among them.
  std::optional<unsigned> take(std::string_view alternatives);
  [[nodiscard]] bool has(std::string_view alternatives) const { return Opcode(*this).take(alternatives).has_value(); }
  /// Takes every modifier that starts with `prefix`.
  void drop_starting_with(std::string_view prefix);
  /// Puts `replacement` in the place of one of `alternatives`.
  void replace(std::string_view alternatives, std::string_view replacement);
  void add(std::string_view modifier) { modifiers_.push_back(modifier); }
  void rename(std::string_view mnemonic) { mnemonic_ = mnemonic; }
  /// Empty if no type is left.
  std::string_view take_type_name();
  std::optional<StateSpace> take_space();

 private:
  std::string_view mnemonic_;
  boost::container::small_vector<std::string_view, 8> modifiers_;
};

/// Removes and returns the part of `text` up to the first `separator`.
std::string_view split_off(std::string_view& text, char separator);

}  // namespace warpline::ptx
