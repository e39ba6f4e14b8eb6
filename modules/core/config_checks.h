#pragma once

#include <fmt/core.h>

#include <bit>
#include <cstdint>

#include "warpline/core/parameters.h"

namespace warpline {

inline void require_power_of_two(const char* key, std::uint32_t value) {
  if (std::has_single_bit(value)) return;
  throw ConfigError(fmt::format("{} is {}, but must be a power of two, such as {}", key, value, std::bit_floor(value)));
}

}  // namespace warpline
