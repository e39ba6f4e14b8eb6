#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// gpgpusim.log: a block for each launch as GPGPU-Sim prints it, one for each stream, and how the run ended.
///
/// Accel-Sim's get_stats.py gets a kernel's values by subtracting the block before, whatever its stream. So a running
/// total here is the sum over all the blocks so far, and gives exact values however the kernels overlapped.
void write_gpgpusim_log(const Report& report, std::ostream& out);

}  // namespace warpline
