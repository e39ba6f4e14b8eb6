#include "warpline/ptx/syntax/operands.h"

#include <fmt/core.h>

#include <bit>

#include "warpline/ptx/syntax/constants.h"

namespace warpline::ptx {
namespace {

Operand parse_number(Lexer& lexer) {
  if (lexer.peek().kind != Token::number) lexer.fail_expecting("a number");
  const std::optional<Operand> number = number_from(lexer.peek().text);
  if (!number) lexer.fail(fmt::format("'{}' is not a valid number", lexer.peek().text));
  lexer.take();
  return *number;
}

Operand combine(const Lexer& lexer, std::string_view operation, Operand left, const Operand& right) {
  const bool names_results = left.kind == Operand::symbol || left.kind == Operand::vector;
  if (operation == "|" && names_results && right.kind == Operand::symbol) {
    return {.kind = Operand::pair, .elements = {left, right}};
  }
  const bool is_offset = left.kind == Operand::symbol && (operation == "+" || operation == "-");
  if (!is_offset) return apply_binary(lexer, operation, left, right);
  left.value = apply_binary(lexer, operation, {.value = left.value}, right).value;
  return left;
}

Operand apply_prefix(const Lexer& lexer, char operation, Operand operand) {
  if ((operation != '!' && operation != '-') || operand.kind != Operand::symbol) {
    return apply_unary(lexer, operation, std::move(operand));
  }
  operand.negated = !operand.negated;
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
    if (lexer.accept("[")) return {.kind = Operand::element, .name = name, .elements = parse_operands(lexer, "]")};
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
  if (lexer.accept("(")) {
    if (!lexer.at(".s64") && !lexer.at(".u64")) return parse_parenthesised(lexer);
    const bool is_unsigned = lexer.take().text == ".u64";
    lexer.expect(")");
    Operand cast = parse_term(lexer);
    if (cast.kind != Operand::integer) lexer.fail("only an integer constant can be cast");
    cast.is_unsigned = is_unsigned;
    return cast;
  }
  if (lexer.accept("{")) return {.kind = Operand::vector, .elements = parse_operands(lexer, "}")};
  if (lexer.accept("[")) return {.kind = Operand::address, .elements = parse_operands(lexer, "]")};
  if (!lexer.at("-") && !lexer.at("+") && !lexer.at("~") && !lexer.at("!")) lexer.fail_expecting("an operand");
  const char operation = lexer.take().text[0];
  return apply_prefix(lexer, operation, parse_term(lexer));
}

Operand parse_expression(Lexer& lexer, int weakest) {
  Operand left = parse_term(lexer);
  for (int strength = 0; (strength = precedence(lexer.peek())) >= weakest;) {
    const std::string_view operation = lexer.take().text;
    const Operand right = parse_expression(lexer, strength + 1);
    left = combine(lexer, operation, std::move(left), right);
  }
  return left;
}

}  // namespace

Operand parse_operand(Lexer& lexer) {
  Operand first = parse_expression(lexer, 1);
  if (!lexer.accept("?")) return first;
  const Lexer::Nesting nesting(lexer);
  const Operand if_true = parse_operand(lexer);
  lexer.expect(":");
  return choose(lexer, first, if_true, parse_operand(lexer));
}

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
