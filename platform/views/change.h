// A figure of two runs, as a comparison shows it.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "warpline/metrics/metric.h"
#include "warpline/report/figure_text.h"

namespace warpline {

struct Change {
  static constexpr double kRounding = 1e-9;  // A relative difference below this is none.

  std::string name;
  Value before;
  Value after;
  Wording text_of = number_text;

  [[nodiscard]] bool known() const { return before && after; }
  [[nodiscard]] double difference() const { return std::abs(after.value_or(0) - before.value_or(0)); }
  /// From 0 to 1, as a share of the larger.
  [[nodiscard]] double weight() const {
    const double larger = std::max(std::abs(before.value_or(0)), std::abs(after.value_or(0)));
    return difference() > kRounding * larger ? difference() / larger : 0;
  }

  [[nodiscard]] std::string percent_text() const {
    if (!known()) return "-";
    if (weight() == 0) return "same";
    if (*before == 0) return "from 0";
    const double percent = 100 * (*after - *before) / std::abs(*before);
    return std::abs(percent) < 0.05 ? fmt::format("{:+.1g}%", percent) : fmt::format("{:+.1f}%", percent);
  }

  [[nodiscard]] std::vector<std::string> cells() const {
    return {before ? text_of(*before) : "-", after ? text_of(*after) : "-", percent_text()};
  }
};

}  // namespace warpline
