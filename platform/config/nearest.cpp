#include "warpline/config/nearest.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace warpline {
namespace {

/// Levenshtein distance, with the case of `typed` ignored.
std::size_t edit_distance(std::string_view typed, std::string_view name) {
  std::vector<std::size_t> row(name.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (std::tolower(letter) == name[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view typed, const std::vector<std::string>& candidates) {
  // People leave off a section or a unit: "core_mhz", "l2.size". That is many edits, but no doubt.
  const auto distance = [typed](const std::string& name) {
    return std::pair(name.find(typed) == std::string::npos, edit_distance(typed, name));
  };
  return std::ranges::min(candidates, {}, distance);
}

}  // namespace warpline
