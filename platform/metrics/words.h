#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace warpline::metrics {

constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

/// The pieces between separators, without the white space around them. Empty ones are kept.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0, end = 0; end != text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    std::string_view piece = text.substr(start, end - start);
    while (!piece.empty() && is_space(piece.front())) piece.remove_prefix(1);
    while (!piece.empty() && is_space(piece.back())) piece.remove_suffix(1);
    pieces.push_back(piece);
  }
  return pieces;
}

}  // namespace warpline::metrics
