#include "warpline/metrics/metric_set.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/config/installation.h"
#include "warpline/config/nearest.h"
#include "warpline/config/parameter_table.h"
#include "warpline/config/yaml_entries.h"

namespace warpline {
namespace {

Value number_in(const Parameter& parameter) {
  if (const auto* whole = std::get_if<std::uint32_t*>(&parameter.value)) return **whole;
  if (const auto* real = std::get_if<double*>(&parameter.value)) return **real;
  return std::nullopt;
}

}  // namespace

Activity& Activity::operator+=(const Activity& other) {
  counters += other.counters;
  instances += other.instances;
  cycles += other.cycles;
  time_ns += other.time_ns;
  return *this;
}

MetricSet::MetricSet(const GpuConfig& gpu, Mode mode, const std::filesystem::path& definitions) : mode_(mode) {
  std::vector<std::string> inputs;
  for (std::size_t i = 0; i < kCounterCount; ++i) inputs.emplace_back(counter_name(static_cast<Counter>(i)));
  inputs.insert(inputs.end(), {"cycles", "time_ns"});
  GpuConfig config = gpu;
  const ParameterTable table(config);
  for (const Parameter& parameter : table.all()) {
    if (const Value number = number_in(parameter)) {
      inputs.push_back(parameter.key);
      config_numbers_.push_back(*number);
    }
  }

  const auto resolve = [&inputs](std::string_view name) -> std::size_t {
    const auto found = std::ranges::find(inputs, name);
    if (found != inputs.end()) return found - inputs.begin();
    throw ConfigError(fmt::format("unknown name {}. The nearest is {}.", name, nearest_name(name, inputs)));
  };
  for (const YamlEntry& entry : read_yaml_entries(definitions)) {
    entry.blame([&] {
      if (std::ranges::count(inputs, entry.key) > 0) throw ConfigError("the name " + entry.key + " is taken");
      expressions_.emplace_back(entry.value.value_or(""), resolve);
    });
    names_.push_back(entry.key);
    inputs.push_back(entry.key);
  }
}

std::filesystem::path MetricSet::default_definitions() { return configs_folder() / "metrics/default.yaml"; }

std::vector<Value> MetricSet::evaluate(const Activity& activity) const {
  std::vector<Value> inputs;
  const auto add = [&inputs](bool known, auto number) { inputs.push_back(known ? Value(number) : std::nullopt); };
  for (std::size_t i = 0; i < kCounterCount; ++i) {
    add(mode_counts(mode_, static_cast<Counter>(i)), activity.counters.values[i]);
  }
  add(mode_ == Mode::timed, activity.cycles);
  add(mode_ == Mode::timed, activity.time_ns);
  inputs.insert(inputs.end(), config_numbers_.begin(), config_numbers_.end());
  for (const Expression& expression : expressions_) inputs.push_back(expression.evaluate(inputs));
  return {inputs.end() - std::ssize(expressions_), inputs.end()};
}

}  // namespace warpline
