// `warpline compare`.
#pragma once

#include <string>

#include "warpline/views/comparison.h"

namespace warpline::cli {

struct CompareRequest {
  std::string before;  // Each is a run's folder, or its report.json.
  std::string after;
  ComparisonOptions options;
};

/// Prints to stdout. Throws if either cannot be read.
void compare_reports(const CompareRequest& request);

}  // namespace warpline::cli
