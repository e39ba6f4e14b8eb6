#include "warpline/views/bulk_text.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>

#include "warpline/report/json_text.h"

namespace warpline {

void append_fixed(std::string& text, double number, int decimals) {
  constexpr std::array<std::uint64_t, 7> kScales{1, 10, 100, 1000, 10'000, 100'000, 1'000'000};
  const std::uint64_t scale = kScales.at(decimals);
  const double scaled = number * static_cast<double>(scale);
  if (!(scaled >= 0 && scaled < 0x1p48)) {
    text += fmt::format("{:.{}f}", number, decimals);
    return;
  }
  const auto units = static_cast<std::uint64_t>(std::rint(scaled));
  json_text::append(text, units / scale);
  const std::size_t point = text.size();
  json_text::append(text, scale + units % scale);  // The leading 1 keeps the zeros, and becomes the point.
  text[point] = '.';
}

}  // namespace warpline
