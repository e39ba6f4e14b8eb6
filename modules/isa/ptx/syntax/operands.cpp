#include "warpline/ptx/syntax/operands.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace warpline::ptx {
namespace {

template <typename Number, typename... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size();
}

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
    if (text.ends_with('U')) text.remove_suffix(1);
    valid = prefix == 'x' || prefix == 'b' ? read_whole(text.substr(2), number.value, prefix == 'x' ? 16 : 2)
                                           : read_whole(text, number.value, text[0] == '0' ? 8 : 10);
  }
  return valid ? std::optional(number) : std::nullopt;
}

Operand parse_number(Lexer& lexer) {
  if (lexer.peek().kind != Token::number) lexer.fail_expecting("a number");
  const std::optional<Operand> number = number_from(lexer.peek().text);
  if (!number) lexer.fail(fmt::format("'{}' is not a valid number", lexer.peek().text));
  lexer.take();
  return *number;
}

/// Of a binary operator; 0 for any other token.
int precedence(const Token& token) {
  if (token.kind != Token::punctuation) return 0;
  if (token.text == "<<" || token.text == ">>") return 4;
  switch (token.text[0]) {
    case '*':
    case '/':
    case '%':
      return 6;
    case '+':
    case '-':
      return 5;
    default:
      return static_cast<int>(std::string_view("|^&").find(token.text[0]) + 1);
  }
}

std::uint64_t evaluate(const Lexer& lexer, char operation, std::uint64_t a, std::uint64_t b) {
  const __int128_t signed_a = static_cast<std::int64_t>(a);
  if ((operation == '/' || operation == '%') && b == 0) lexer.fail("a constant is divided by zero");
  // clang-format off
  switch (operation) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '/': return static_cast<std::uint64_t>(signed_a / static_cast<std::int64_t>(b));
    case '%': return a % b;
    case '<': return a << (b % 64);
    case '>': return static_cast<std::uint64_t>(signed_a >> (b % 64));
    case '&': return a & b;
    case '^': return a ^ b;
    default: return a | b;
  }
  // clang-format on
}

Operand combine(const Lexer& lexer, char operation, Operand left, const Operand& right) {
  if (operation == '|' && left.kind == Operand::symbol && right.kind == Operand::symbol) {
    return {.kind = Operand::pair, .elements = {left, right}};
  }
  const bool is_offset = left.kind == Operand::symbol && (operation == '+' || operation == '-');
  if ((left.kind != Operand::integer && !is_offset) || right.kind != Operand::integer) {
    lexer.fail(fmt::format("'{}' needs integer constants", operation));
  }
  left.value = evaluate(lexer, operation, left.value, right.value);
  return left;
}

Operand apply_prefix(const Lexer& lexer, char operation, Operand operand) {
  if ((operation == '!' || operation == '-') && operand.kind == Operand::symbol) {
    operand.negated = !operand.negated;
  } else if (operand.kind == Operand::integer) {
    if (operation == '-') operand.value = 0 - operand.value;
    if (operation == '~') operand.value = ~operand.value;
    if (operation == '!') operand.value = operand.value == 0 ? 1 : 0;
  } else if (operation == '-' && operand.is_literal()) {
    operand.value ^= std::uint64_t{1} << (operand.kind == Operand::single ? 31 : 63);
  } else if (operation != '+') {
    lexer.fail(fmt::format("'{}' cannot be applied to this operand", operation));
  }
  return operand;
}

Operand parse_parenthesised(Lexer& lexer) {
  Operand inner = parse_operand(lexer);
  lexer.expect(")");
  return inner;
}

Operand parse_term(Lexer& lexer) {
  const Lexer::Nesting nesting(lexer);
  if (lexer.peek().kind == Token::word) {
    const std::string_view name = lexer.take().text;
    if (name == "WARP_SZ") return {.value = 32};
    if (name != "generic" || !lexer.accept("(")) return {.kind = Operand::symbol, .name = name};
    Operand variable = parse_parenthesised(lexer);
    variable.generic = true;
    return variable;
  }
  if (lexer.peek().kind == Token::number) {
    Operand number = parse_number(lexer);
    if (!lexer.accept("(")) return number;
    Operand masked = parse_parenthesised(lexer);
    masked.byte_index = std::countr_zero(number.value) / 8 % 8;
    return masked;
  }
  if (lexer.accept("(")) return parse_parenthesised(lexer);
  if (lexer.accept("{")) return {.kind = Operand::vector, .elements = parse_operands(lexer, "}")};
  if (lexer.accept("[")) return {.kind = Operand::address, .elements = parse_operands(lexer, "]")};
  if (!lexer.at("-") && !lexer.at("+") && !lexer.at("~") && !lexer.at("!")) lexer.fail_expecting("an operand");
  const char operation = lexer.take().text[0];
  return apply_prefix(lexer, operation, parse_term(lexer));
}

Operand parse_expression(Lexer& lexer, int weakest) {
  Operand left = parse_term(lexer);
  for (int strength = 0; (strength = precedence(lexer.peek())) >= weakest;) {
    const char operation = lexer.take().text[0];
    const Operand right = parse_expression(lexer, strength + 1);
    left = combine(lexer, operation, std::move(left), right);
  }
  return left;
}

}  // namespace

Operand parse_operand(Lexer& lexer) { return parse_expression(lexer, 1); }

std::vector<Operand> parse_operands(Lexer& lexer, std::string_view close) {
  std::vector<Operand> operands;
  if (lexer.accept(close)) return operands;
  operands.reserve(4);
  do {
    operands.push_back(parse_operand(lexer));
  } while (lexer.accept(","));
  lexer.expect(close);
  return operands;
}

std::uint32_t parse_count(Lexer& lexer) {
  const Operand number = parse_number(lexer);
  if (number.kind != Operand::integer || number.value > UINT32_MAX) lexer.fail("expected a whole number below 2^32");
  return static_cast<std::uint32_t>(number.value);
}

}  // namespace warpline::ptx
