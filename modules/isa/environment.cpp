#include "warpline/isa/environment.h"

#include <fmt/core.h>

namespace warpline::isa {

std::string describe_position(std::uint64_t address, const std::optional<Region>& nearest) {
  if (!nearest) return "and nothing is allocated";
  const std::string allocation = fmt::format("the {}-byte allocation at {:#x}", nearest->size, nearest->address);
  if (nearest->contains(address, 1)) return fmt::format("{} bytes into {}", address - nearest->address, allocation);
  return fmt::format("{} bytes {} {}", nearest->distance_to(address),
                     address < nearest->address ? "before" : "past the end of", allocation);
}

}  // namespace warpline::isa
