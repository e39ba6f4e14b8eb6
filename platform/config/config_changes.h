#pragma once

#include <string>
#include <vector>

#include "warpline/config/gpu_config.h"

namespace warpline {

struct ConfigChange {
  std::string key;
  std::string before;
  std::string after;
};

/// The keys whose values differ, in the order of their declaration.
std::vector<ConfigChange> config_changes(GpuConfig before, GpuConfig after);

}  // namespace warpline
