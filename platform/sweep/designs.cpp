#include "warpline/sweep/designs.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "warpline/config/config_file.h"
#include "warpline/config/nearest.h"
#include "warpline/sweep/result.h"

namespace warpline::sweep {
namespace {

constexpr const char* kDramTypeKey = "dram.type";

std::string assignment(const Setting& setting) { return setting.key + '=' + setting.value; }

const Setting* find(const Point& point, const std::string& key) {
  const auto found = std::ranges::find(point, key, &Setting::key);
  return found == point.end() ? nullptr : &*found;
}

void add_value(Digest& digest, std::uint32_t value) { digest.add(value); }
void add_value(Digest& digest, bool value) { digest.add(value ? 1 : 0); }
void add_value(Digest& digest, double value) { digest.add(std::bit_cast<std::uint64_t>(value)); }
void add_value(Digest& digest, const std::string& value) { digest.add(value); }
void add_value(Digest& digest, const std::vector<std::uint32_t>& values) {
  digest.add(values.size());
  for (const std::uint32_t value : values) digest.add(value);
}

}  // namespace

std::string describe(const Point& point) {
  std::string text;
  for (const Setting& setting : point) text += (text.empty() ? "" : ", ") + assignment(setting);
  return text;
}

Designer::Designer(const Sweep& sweep) : sweep_(sweep) {
  for (const Constraint& constraint : sweep.constraints) {
    for (const std::string& side : {constraint.left, constraint.right}) {
      if (side == kAreaName || operand(side, {})) continue;
      std::vector<std::string> names = table_.keys();
      std::erase_if(names, [this](const std::string& name) { return !operand(name, {}); });
      names.emplace_back(kAreaName);
      names.insert(names.end(), kFigureNames.begin(), kFigureNames.end());
      sweep.fail(constraint.line,
                 fmt::format("'{}' must be a number, {}, a key that takes a number, or a result such as {}. "
                             "The nearest is {}.",
                             side, kAreaName, kFigureNames[kKernelPower], nearest_name(side, names)));
    }
  }
}

Design Designer::design(const Point& point) {
  config_of(point);
  Design design;
  for (const std::string& key : sweep_.keys) design.values.push_back(value_of(key, point));
  design.excluded_because = broken_constraint(design);
  try {
    config_.validate();
  } catch (const ConfigError& error) {
    if (!design.excluded_because.empty()) return design;
    if (point.empty()) sweep_.fail(sweep_.fixed.empty() ? sweep_.gpu.line : sweep_.fixed.front().line, error.what());
    if (!sweep_.skips_impossible) {
      sweep_.fail(point.front().line,
                  fmt::format("the point {} is impossible: {}\n`skip_impossible: true` leaves such points out.",
                              describe(point), error.what()));
    }
    design.excluded_because = error.what();
    return design;
  }
  design.area_mm2 = std::round(area_model_.estimate(config_).total_mm2 * 10) / 10;
  design.excluded_because = broken_constraint(design);
  design.digest = digest_config(point);
  design.compiler_target = config_.runs_gcn() ? 0 : config_.compute_capability;
  return design;
}

const GpuConfig& Designer::config_of(const Point& point) {
  const Setting* gpu = find(point, kGpuKey);
  const Setting* dram_type = find(point, kDramTypeKey);
  config_ =
      base(gpu != nullptr ? *gpu : sweep_.gpu, dram_type != nullptr ? dram_type : find(sweep_.fixed, kDramTypeKey));
  Point changes = point;
  std::erase_if(changes, [](const Setting& setting) { return setting.key == kGpuKey || setting.key == kDramTypeKey; });
  std::vector<std::string> assignments(changes.size());
  std::ranges::transform(changes, assignments.begin(), assignment);
  try {
    apply_overrides(config_, assignments);
  } catch (const ConfigError&) {
    apply_each(config_, changes);  // Slower, but it finds the line.
    throw;
  }
  return config_;
}

const GpuConfig& Designer::base(const Setting& gpu, const Setting* dram_type) {
  const std::string name = dram_type != nullptr ? gpu.value + '\n' + dram_type->value : gpu.value;
  if (const auto known = bases_.find(name); known != bases_.end()) return known->second;
  GpuConfig config;
  try {
    config = load_config(gpu.value);
  } catch (const ConfigError& error) {
    sweep_.fail(gpu.line, error.what());
  }
  // As with --set, the memory type comes before every other key.
  Point settings = sweep_.fixed;
  std::erase_if(settings, [](const Setting& setting) { return setting.key == kDramTypeKey; });
  if (dram_type != nullptr) settings.insert(settings.begin(), *dram_type);
  apply_each(config, settings);
  return bases_[name] = config;
}

void Designer::apply_each(GpuConfig& config, const Point& point) const {
  for (const Setting& setting : point) {
    try {
      apply_overrides(config, {assignment(setting)});
    } catch (const ConfigError& error) {
      sweep_.fail(setting.line, error.what());
    }
  }
}

std::string Designer::value_of(const std::string& key, const Point& point) const {
  // A library goes by the name that the file gives it, wherever that file is.
  const Parameter* const parameter = table_.find(key);
  if (parameter != nullptr && (library_of(*parameter).empty() || find(point, key) == nullptr))
    return value_text(*parameter);
  for (const Point* settings : {&point, &sweep_.fixed}) {
    if (const Setting* setting = find(*settings, key)) return setting->value;
  }
  return key == kGpuKey ? sweep_.gpu.value : "";
}

std::optional<double> Designer::operand(const std::string& text, const Design& design) const {
  if (text == kAreaName) return design.area_mm2;
  const Parameter* parameter = table_.find(text);
  return as_number(parameter != nullptr ? value_text(*parameter) : text);
}

// One on the area is passed over until the design has an area.
std::string Designer::broken_constraint(const Design& design) const {
  for (const Constraint& constraint : sweep_.constraints) {
    const std::optional<double> left = operand(constraint.left, design);
    const std::optional<double> right = operand(constraint.right, design);
    if (left && right && !constraint.holds(*left, *right)) return "it breaks " + constraint.text();
  }
  return "";
}

void Designer::check_library(const Parameter& parameter, const Point& point) const {
  try {
    check_plug_in(parameter);
  } catch (const ConfigError& error) {
    const Setting* setting = find(point, parameter.key);
    if (setting == nullptr) setting = find(sweep_.fixed, parameter.key);
    sweep_.fail(setting != nullptr ? setting->line : sweep_.gpu.line, error.what());
  }
}

Digest Designer::digest_config(const Point& point) {
  Digest digest;
  for (const Parameter& parameter : table_.all()) {
    if (parameter.key == "description") continue;
    std::visit([&](const auto* value) { add_value(digest, *value); }, parameter.value);
    const std::string path = library_of(parameter);
    if (path.empty()) continue;
    const auto [library, is_new] = libraries_.try_emplace(parameter.key + '=' + path);
    if (is_new) {
      check_library(parameter, point);
      library->second = digest_contents(path, {});
    }
    digest.add(library->second);
  }
  return digest;
}

}  // namespace warpline::sweep
