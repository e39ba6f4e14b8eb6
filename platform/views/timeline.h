#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// timeline.json, for Perfetto: streams, copy engines, the program's ranges and marks, and counters. It needs a timed
/// run.
void write_timeline(const Report& report, std::ostream& out);

}  // namespace warpline
