// Which of the finished runs meet the sweep's constraints, and which of those are best.
#pragma once

#include <string>
#include <vector>

#include "warpline/sweep/planner.h"

namespace warpline::sweep {

/// They keep their figures. The store is left alone, so that another bound needs no new run.
void exclude_by_results(const Sweep& sweep, Plan& plan);

/// Lines that name each workload's points with the least time and the least energy in kernels.
std::vector<std::string> describe_best_points(const Sweep& sweep, const Plan& plan);

}  // namespace warpline::sweep
