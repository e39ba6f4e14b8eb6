// What changed from one run, A, to another, B.
#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

struct ComparisonOptions {
  bool each_launch = false;  // However many there are.
  bool everything = false;   // Without a limit on the length of any list.
};

/// The config keys that differ, the totals, a row for each kernel, and then the metrics of those that changed most.
void write_comparison(const Report& before, const Report& after, const ComparisonOptions& options, std::ostream& out);

}  // namespace warpline
