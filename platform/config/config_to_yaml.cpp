#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "warpline/config/config_file.h"
#include "warpline/config/input_file.h"
#include "warpline/config/parameter_table.h"

namespace warpline {
namespace {

std::string yaml_value(const Parameter& parameter) {
  if (!std::holds_alternative<std::string*>(parameter.value)) return value_text(parameter);
  return YAML::Dump(YAML::Node(value_text(parameter)));
}

}  // namespace

std::string config_to_yaml(const GpuConfig& config) {
  GpuConfig copy = config;
  const ParameterTable table(copy);
  std::string yaml = fmt::format("{}: {}\n", kFormatKey, kInputFormat);
  std::vector<std::string> previous;
  for (const Parameter& parameter : table.all()) {
    std::vector<std::string> path;
    boost::split(path, parameter.key, boost::is_any_of("."));
    std::size_t depth = std::ranges::mismatch(path, previous).in1 - path.begin();
    for (; depth + 1 < path.size(); ++depth) {
      yaml += fmt::format("{}{:{}}{}:\n", depth == 0 ? "\n" : "", "", 2 * depth, path[depth]);
    }
    const std::string setting = fmt::format("{:{}}{}: {}", "", 2 * depth, path.back(), yaml_value(parameter));
    yaml += fmt::format("{:34}  # {} Takes {}.\n", setting, parameter.description, allowed_values(parameter));
    previous = path;
  }
  return yaml;
}

}  // namespace warpline
