#include "warpline/ptx/syntax/constants.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <charconv>
#include <utility>

namespace warpline::ptx {
namespace {

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

Operand truth(bool holds) { return {.value = holds ? 1U : 0U}; }

template <typename Number>
std::optional<Operand> compare(std::string_view operation, Number a, Number b) {
  if (operation == "<" || operation == ">") return truth(operation == "<" ? a < b : a > b);
  if (operation == "<=" || operation == ">=") return truth(operation == "<=" ? a <= b : a >= b);
  if (operation == "==" || operation == "!=") return truth((a == b) == (operation == "=="));
  return std::nullopt;
}

template <typename Number>
std::optional<Number> calculate(std::string_view operation, Number a, Number b) {
  if (operation == "+" || operation == "-") return operation == "+" ? a + b : a - b;
  if (operation == "*" || operation == "/") return operation == "*" ? a * b : a / b;
  return std::nullopt;
}

std::optional<Operand> combine_reals(std::string_view operation, double a, double b) {
  const std::optional<double> result = calculate(operation, a, b);
  if (!result) return compare(operation, a, b);
  return Operand{.kind = Operand::real, .value = std::bit_cast<std::uint64_t>(*result)};
}

Operand combine_integers(std::string_view operation, const Operand& left, const Operand& right) {
  const bool is_shift = operation == "<<" || operation == ">>";
  const bool is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
  const auto widened = [is_unsigned](std::uint64_t value) {
    return is_unsigned ? __int128_t{value} : __int128_t{static_cast<std::int64_t>(value)};
  };
  const auto integer = [is_unsigned](auto value) {
    return Operand{.is_unsigned = is_unsigned, .value = static_cast<std::uint64_t>(value)};
  };
  const std::uint64_t a = left.value;
  const std::uint64_t b = right.value;
  if (const std::optional<Operand> result = compare(operation, widened(a), widened(b))) return *result;
  if (operation == "/") return integer(widened(a) / widened(b));
  if (const std::optional<std::uint64_t> result = calculate(operation, a, b)) return integer(*result);
  if (is_shift) return operation == "<<" ? integer(a << (b % 64)) : integer(widened(a) >> (b % 64));
  if (operation == "&&" || operation == "||") return truth(operation == "&&" ? a != 0 && b != 0 : (a | b) != 0);
  if (operation == "%") return {.value = a % b};
  if (operation == "^") return integer(a ^ b);
  return integer(operation == "&" ? a & b : a | b);
}

}  // namespace

std::optional<Operand> number_from(std::string_view text) {
  Operand number;
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  bool valid = false;
  if (prefix == 'f' || prefix == 'd') {
    number.kind = prefix == 'f' ? Operand::single : Operand::real;
    valid = text.size() == (prefix == 'f' ? 10 : 18) && read_whole(text.substr(2), number.value, 16);
  } else if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double real = 0;
    valid = read_whole(text, real);
    number = {.kind = Operand::real, .value = std::bit_cast<std::uint64_t>(real)};
  } else {
    number.is_unsigned = text.ends_with('U');
    if (number.is_unsigned) text.remove_suffix(1);
    valid = prefix == 'x' || prefix == 'b' ? read_whole(text.substr(2), number.value, prefix == 'x' ? 16 : 2)
                                           : read_whole(text, number.value, text[0] == '0' ? 8 : 10);
    number.is_unsigned |= number.value > INT64_MAX;
  }
  return valid ? std::optional(number) : std::nullopt;
}

int precedence(const Token& token) {
  constexpr std::array<std::pair<std::string_view, int>, 18> kOperators{{
      {"||", 1},
      {"&&", 2},
      {"|", 3},
      {"^", 4},
      {"&", 5},
      {"==", 6},
      {"!=", 6},
      {"<", 7},
      {">", 7},
      {"<=", 7},
      {">=", 7},
      {"<<", 8},
      {">>", 8},
      {"+", 9},
      {"-", 9},
      {"*", 10},
      {"/", 10},
      {"%", 10},
  }};
  if (token.kind != Token::punctuation || token.text == "," || token.text == ";") return 0;
  for (const auto& [text, strength] : kOperators) {
    if (token.text == text) return strength;
  }
  return 0;
}

Operand apply_unary(const Lexer& lexer, char operation, Operand operand) {
  if (operation == '+') return operand;
  if (operand.kind == Operand::integer) {
    if (operation == '!') return truth(operand.value == 0);
    operand.value = operation == '-' ? 0 - operand.value : ~operand.value;
    operand.is_unsigned |= operation == '~';
  } else if (operation == '-' && operand.is_literal()) {
    operand.value ^= std::uint64_t{1} << (operand.kind == Operand::single ? 31 : 63);
  } else {
    lexer.fail(fmt::format("'{}' cannot be applied to this operand", operation));
  }
  return operand;
}

Operand apply_binary(const Lexer& lexer, std::string_view operation, const Operand& left, const Operand& right) {
  if (left.kind == Operand::integer && right.kind == Operand::integer) {
    if ((operation == "/" || operation == "%") && right.value == 0) lexer.fail("a constant is divided by zero");
    return combine_integers(operation, left, right);
  }
  if (left.kind == Operand::real && right.kind == Operand::real) {
    const auto result = combine_reals(operation, std::bit_cast<double>(left.value), std::bit_cast<double>(right.value));
    if (result) return *result;
  }
  lexer.fail(fmt::format("'{}' needs integer constants", operation));
}

Operand choose(const Lexer& lexer, const Operand& condition, const Operand& if_true, const Operand& if_false) {
  if (condition.kind != Operand::integer || !if_true.is_literal() || if_true.kind != if_false.kind) {
    lexer.fail("'?' needs an integer constant, then two constants of one kind");
  }
  Operand chosen = condition.value != 0 ? if_true : if_false;
  chosen.is_unsigned = if_true.is_unsigned || if_false.is_unsigned;
  return chosen;
}

}  // namespace warpline::ptx
