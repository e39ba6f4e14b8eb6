// What came after sm_89, so that a kernel that uses it is refused by name.
#pragma once

#include <span>
#include <string_view>

#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {

struct Refusal {
  std::string_view feature;
  std::string_view target;    // The first that has it.
  std::string_view patterns;  // Parts of an instruction's text, with '|' between them.
};

std::span<const Refusal> refusals();

/// Throws DecodeError if `instruction`, which could not be decoded, belongs to one of them.
void refuse_if_too_new(const Instruction& instruction);

}  // namespace warpline::ptx
