#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "warpline/config/config_file.h"
#include "warpline/metrics/metric_set.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline::test {

class MetricsTest : public testing::Test {
 protected:
  [[nodiscard]] MetricCatalog built_in() const { return {gpu, mode}; }
  /// With `text` as the file mine.xml.
  [[nodiscard]] MetricCatalog with_file(const std::string& text) const {
    return {gpu, mode, {folder.write("mine.xml", text)}};
  }
  [[nodiscard]] Value value(const MetricCatalog& catalog, const std::string& name) const {
    return MetricSet(catalog, {name}).evaluate(activity).front();
  }
  [[nodiscard]] Value value(const std::string& name) const { return value(built_in(), name); }

  void count(const std::string& counter, std::uint64_t total) {
    activity.counters[counter_named(counter).value()] = total;
  }
  /// From instance 0 on.
  void count_by_instance(const std::string& name, const std::vector<std::uint64_t>& counts) {
    const Counter counter = counter_named(name).value();
    for (std::uint32_t i = 0; i < counts.size(); ++i) {
      activity.counters[counter] += counts[i];
      activity.instances.entries.push_back({counter, i, counts[i]});
    }
    activity.instances.sort();
  }

  /// Empty if there is none.
  static std::string error_of(const auto& action) {
    try {
      static_cast<void>(action());
    } catch (const ConfigError& error) {
      return error.what();
    }
    return "";
  }
  [[nodiscard]] std::string error_in(const std::string& text) const {
    return error_of([&] { return with_file(text); });
  }

  ScratchFolder folder;
  GpuConfig gpu = load_config("v100");
  Mode mode = Mode::timed;
  Activity activity{.counters = {}, .cycles = 1000, .time_ns = 500};
};

}  // namespace warpline::test
