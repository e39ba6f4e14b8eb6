#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace warpline {

/// A number that may be unknown.
using Value = std::optional<double>;

/// Arithmetic over numbers and names: + - * / and parentheses, with the usual precedence.
class Expression {
 public:
  /// Says where a name's value will be among the inputs, or throws.
  using Resolver = std::function<std::size_t(std::string_view name)>;

  /// Throws ConfigError for bad syntax.
  Expression(std::string_view text, const Resolver& resolve);

  /// Unknown if an input that it reads is, or if it divides by zero.
  [[nodiscard]] Value evaluate(std::span<const Value> inputs) const;

 private:
  class Parser;

  /// One step of a stack machine.
  struct Step {
    enum Kind : char { number, input, add = '+', subtract = '-', multiply = '*', divide = '/' };
    Kind kind = number;
    double value = 0;
    std::size_t index = 0;
  };

  std::vector<Step> steps_;
};

}  // namespace warpline
