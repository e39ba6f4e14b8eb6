#include "warpline/report/function_profile.h"

#include <map>
#include <string_view>
#include <utility>

namespace warpline {

FunctionProfile FunctionProfile::of(const CodeProfile& code) {
  FunctionProfile profile{code.id, code.name, {}};
  for (std::uint32_t number = 0; number < code.counts.size(); ++number) {
    if (code.counts[number].issued() != 0)
      profile.instructions.push_back({number, code.listing[number], code.counts[number]});
  }
  return profile;
}

std::vector<ProfiledLine> FunctionProfile::source_lines() const {
  std::map<std::pair<std::string_view, std::uint32_t>, InstructionCounts> sums;
  for (const ProfiledInstruction& instruction : instructions) {
    const isa::ListingLine& origin = instruction.origin;
    if (!origin.source_file.empty()) sums[{origin.source_file, origin.source_line}] += instruction.counts;
  }
  std::vector<ProfiledLine> lines;
  lines.reserve(sums.size());
  for (const auto& [place, counts] : sums) lines.push_back({std::string(place.first), place.second, counts});
  return lines;
}

}  // namespace warpline
