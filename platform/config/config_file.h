// GPU configs as YAML files.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warpline/config/gpu_config.h"

namespace warpline {

/// The GPU that runs when none is named, and that a file changes unless it `extends` another.
inline constexpr std::string_view kDefaultGpu = "v100";

/// Reads a shipped GPU or a YAML file, applies the overrides (each KEY=VALUE) in order, and validates the result.
/// Throws ConfigError.
GpuConfig load_config(std::string_view name_or_file, const std::vector<std::string>& overrides = {});

/// Applies each KEY=VALUE in order, and validates only the values themselves. Throws ConfigError.
void apply_overrides(GpuConfig& config, const std::vector<std::string>& overrides);

/// Every key with its description and range, as YAML that load_config() reads back to the same values.
std::string config_to_yaml(const GpuConfig& config);

/// The names of the shipped GPUs, sorted.
std::vector<std::string> shipped_gpus();

}  // namespace warpline
