#pragma once

#include <charconv>
#include <iterator>
#include <limits>
#include <string>

namespace warpline {

/// As printf's "%.*f" does, several times faster. `decimals` is at most 9.
inline void append_fixed(std::string& text, double number, int decimals) {
  char digits[std::numeric_limits<double>::max_exponent10 + 12];
  text.append(digits, std::to_chars(digits, std::end(digits), number, std::chars_format::fixed, decimals).ptr);
}

}  // namespace warpline
