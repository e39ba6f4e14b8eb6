// Reads a YAML file of nested sections as a flat list of dotted keys.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "warpline/core/parameters.h"

namespace warpline {

struct YamlEntry {
  std::string key;
  std::optional<std::string> value;  // A list reads as "[a, b]". Absent if nothing follows the key.
  std::string place;                 // FILE:LINE.

  /// Runs `action`, and puts this entry's place in front of any ConfigError from it.
  void blame(const auto& action) const {
    try {
      action();
    } catch (const ConfigError& error) {
      throw ConfigError(place + ": " + error.what());
    }
  }
};

/// In the file's order, and never empty. Throws ConfigError for bad syntax and for a key that appears twice.
std::vector<YamlEntry> read_yaml_entries(const std::filesystem::path& file);

}  // namespace warpline
