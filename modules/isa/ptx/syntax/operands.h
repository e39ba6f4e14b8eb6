// The grammar of operands and constant expressions.
#pragma once

#include "warpline/ptx/syntax/lexer.h"
#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

Operand parse_operand(Lexer& lexer);

/// Operands between commas, up to and including `close`.
std::vector<Operand> parse_operands(Lexer& lexer, std::string_view close);

/// One number, without any arithmetic, that fits in 32 bits.
std::uint32_t parse_count(Lexer& lexer);

}  // namespace warpline::ptx
