// Nsight Compute's roll-ups and sub-metrics. Each is an ordinary formula over its base and the shorter suffixes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/metrics/definition.h"

namespace warpline::metrics {

inline constexpr std::string_view kPercentOfPeak = ".avg.pct_of_peak_sustained_elapsed";

struct Derived {
  std::string formula;
  std::string unit;
};

/// Empty if the base has no such suffix. A suffix begins with its dot.
std::optional<Derived> derive(const Definition& base, std::string_view suffix);

enum class Suffixes {
  listed,       // What `warpline metrics` shows.
  first_level,  // What the base's own name asks for.
  all,
};

/// The names under which a definition has values. A plain metric has only its own.
std::vector<std::string> names_of(const Definition& definition, Suffixes which);

}  // namespace warpline::metrics
