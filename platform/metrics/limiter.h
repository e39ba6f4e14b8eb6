// Which unit of the GPU a kernel brings nearest to its peak.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/metrics/metric_set.h"

namespace warpline {

/// It points into the Limiter.
struct Limit {
  std::string_view unit;    // In words, such as "DRAM".
  std::string_view metric;  // The one whose value is `percent`.
  double percent = 0;       // Of the unit's peak, over the whole duration.
};

class Limiter {
 public:
  explicit Limiter(const MetricCatalog& catalog);

  /// Empty in functional mode, and if nothing was done.
  [[nodiscard]] std::optional<Limit> of(const Activity& activity) const;

  /// Each unit once, and the highest share of its peak that any part of it reached.
  [[nodiscard]] const std::vector<std::string>& units() const { return units_; }
  [[nodiscard]] std::vector<Value> percents(const Activity& activity) const;

 private:
  MetricSet parts_;
  std::vector<std::string> units_;
  std::vector<std::size_t> unit_of_part_;
  bool knows_every_part_ = true;  // Otherwise the highest may be one that the report lacks.
};

}  // namespace warpline
