#pragma once

#include <fmt/compile.h>

#include <string>

namespace warpline {

/// To a float's precision, which is a part in ten million and the quickest to write.
inline void append_single(std::string& text, double number) {
  if (number == 0) return text.push_back('0');
  char digits[24];
  text.append(digits, fmt::format_to(digits, FMT_COMPILE("{}"), static_cast<float>(number)) - digits);
}

}  // namespace warpline
