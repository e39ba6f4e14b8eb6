// Operands such as a[3] and a[%r1+1], which only hand-written PTX has.
#pragma once

#include "warpline/ptx/decode/decoder.h"

namespace warpline::ptx {

bool has_array_elements(const Instruction& instruction);

/// The same instruction with plain addresses, which it first computes. Throws DecodeError.
Instruction without_array_elements(const Instruction& instruction, Translator& translator);

}  // namespace warpline::ptx
