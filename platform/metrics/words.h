#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <string_view>

namespace warpline::metrics {

constexpr bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// The pieces between separators, trimmed. Empty ones are kept.
inline boost::container::small_vector<std::string_view, 8> split(std::string_view text, char separator) {
  boost::container::small_vector<std::string_view, 8> pieces;
  for (std::size_t start = 0, end = 0; end != text.size(); start = end + 1) {
    end = std::min(text.find(separator, start), text.size());
    pieces.push_back(trim(text.substr(start, end - start)));
  }
  return pieces;
}

}  // namespace warpline::metrics
