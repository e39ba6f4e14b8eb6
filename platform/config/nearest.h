#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// The candidate that `typed` was most likely meant to be. `candidates` must not be empty.
std::string nearest_name(std::string_view typed, const std::vector<std::string>& candidates);

/// The likeliest `count` of them, or all if there are fewer.
std::vector<std::string> nearest_names(std::string_view typed, const std::vector<std::string>& candidates,
                                       std::size_t count);

}  // namespace warpline
