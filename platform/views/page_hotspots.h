#pragma once

#include <span>

#include "warpline/report/function_profile.h"
#include "warpline/report/json_row.h"

namespace warpline {

/// Adds, for report.html, the issue slots of a kernel and the instructions and source lines that took the most.
/// A kernel has a profile for each time that it was loaded.
void add_hotspots(JsonRow& kernel, std::span<const FunctionProfile* const> profiles);

}  // namespace warpline
