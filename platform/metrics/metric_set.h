// Metrics are functions of counters, defined as data in configs/metrics/.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "warpline/config/gpu_config.h"
#include "warpline/core/counters.h"
#include "warpline/core/types.h"
#include "warpline/metrics/expression.h"

namespace warpline {

/// Functional mode executes the program's instructions but models no hardware.
constexpr bool mode_counts(Mode mode, Counter counter) {
  return mode == Mode::timed || counter == Counter::warp_instructions || counter == Counter::thread_instructions;
}

/// What one kernel did, or the sum over several.
struct Activity {
  Counters counters;
  Cycle cycles = 0;
  double time_ns = 0;
  InstanceCounts instances = {};

  Activity& operator+=(const Activity& other);
};

class MetricSet {
 public:
  /// Throws ConfigError, naming the line of a bad definition.
  MetricSet(const GpuConfig& gpu, Mode mode, const std::filesystem::path& definitions = default_definitions());

  static std::filesystem::path default_definitions();

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// In the order of names().
  [[nodiscard]] std::vector<Value> evaluate(const Activity& activity) const;

 private:
  Mode mode_;
  /// Expressions read one array: the counters, cycles, time, the config's numbers, then the metrics so far.
  std::vector<double> config_numbers_;
  std::vector<std::string> names_;
  std::vector<Expression> expressions_;
};

}  // namespace warpline
