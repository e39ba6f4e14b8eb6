#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// instructions.csv: the issue slots of each machine instruction that was executed, by stall reason.
void write_instructions(const Report& report, std::ostream& out);

/// lines.csv: the same for each line of the user's source.
void write_source_lines(const Report& report, std::ostream& out);
bool has_source_lines(const Report& report);

}  // namespace warpline
