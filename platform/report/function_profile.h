// Where the issue slots of a kernel function went, over all its launches.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpline/core/code_profile.h"

namespace warpline {

struct ProfiledInstruction {
  std::uint32_t number = 0;
  isa::ListingLine origin;
  InstructionCounts counts;
};

struct ProfiledLine {
  std::string file;
  std::uint32_t line = 0;
  InstructionCounts counts = {};
};

struct FunctionProfile {
  std::uint32_t id = 0;
  std::string name;
  std::vector<ProfiledInstruction> instructions;  // Those that were executed, in the order of the code.

  static FunctionProfile of(const CodeProfile& code);

  /// By file and line. Empty if the code has no line information.
  [[nodiscard]] std::vector<ProfiledLine> source_lines() const;
};

}  // namespace warpline
