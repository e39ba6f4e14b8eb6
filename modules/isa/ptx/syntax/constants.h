// Literals, and the operators of constant expressions.
#pragma once

#include <optional>
#include <string_view>

#include "warpline/ptx/syntax/lexer.h"
#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

std::optional<Operand> number_from(std::string_view text);

/// Of a binary operator, from 1; 0 for any other token.
int precedence(const Token& token);

// Each of these takes constants, and fails through `lexer` if its operator does not apply to them.
Operand apply_unary(const Lexer& lexer, char operation, Operand operand);
Operand apply_binary(const Lexer& lexer, std::string_view operation, const Operand& left, const Operand& right);
Operand choose(const Lexer& lexer, const Operand& condition, const Operand& if_true, const Operand& if_false);

}  // namespace warpline::ptx
