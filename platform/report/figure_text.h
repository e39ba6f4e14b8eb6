// Figures as the summary and a comparison show them.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <string_view>

#include "warpline/report/wording.h"

namespace warpline {

inline std::string seconds_text(double ns) { return with_prefix(ns * 1e-9, "s"); }
inline std::string joules_text(double joules) { return with_prefix(joules, "J"); }
inline std::string watts_text(double watts) { return with_prefix(watts, "W"); }

inline std::string number_text(double number) {
  const bool is_count = number >= 0 && number < 1e15 && (number >= 1e4 || number == std::floor(number));
  return is_count ? with_commas(std::llround(number)) : fmt::format("{:.4g}", number);
}

using Wording = std::string (*)(double);

/// For a metric in this unit.
inline Wording wording_for(std::string_view unit) {
  if (unit == "%") return [](double percent) { return fmt::format("{:.2f}%", percent); };
  if (unit == "byte/s") return [](double rate) { return fmt::format("{:.4g} GB/s", rate * 1e-9); };
  return unit == "ns" ? seconds_text : number_text;
}

}  // namespace warpline
