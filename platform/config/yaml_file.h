#pragma once

#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <filesystem>
#include <vector>

namespace warpline {

/// The documents that are not empty. `most_bytes` holds for the file, and for what its aliases make of it.
/// A `format` at the top of one must be known. Throws ConfigError, with the file and line.
std::vector<YAML::Node> load_yaml(const std::filesystem::path& file, std::uint64_t most_bytes);

}  // namespace warpline
