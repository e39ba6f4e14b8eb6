// The syntax of a metric's formula.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace warpline::metrics {

enum class Operation : std::uint8_t {
  // Of two numbers.
  add,
  subtract,
  multiply,
  divide,
  greatest,
  least,
  first_known,
  // Of one.
  negate,
  floor,
  ceil,
  // Of a counter's instances and a number: one of them, or a roll-up of that many.
  instance,
  sum,
  average,
  minimum,
  maximum,
};

constexpr bool takes_two_numbers(Operation operation) { return operation < Operation::negate; }
constexpr bool takes_instances(Operation operation) { return operation >= Operation::instance; }

/// One step of a stack machine.
struct Term {
  enum Kind : std::uint8_t { number, name, apply };

  Kind kind = number;
  Operation operation = Operation::add;
  double value = 0;
  std::string_view word = {};  // The name, or the counter whose instances the operation takes.
};

/// Gives the terms in postfix order. They point into `text`. Throws ConfigError for bad syntax.
std::vector<Term> parse_expression(std::string_view text);

/// Whether an expression could refer to it.
bool is_name(std::string_view text);

}  // namespace warpline::metrics
