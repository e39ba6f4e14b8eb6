// What `ncu --csv --print-units base` prints. Both pages hold the metrics of --metrics, or else the default sections.
#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// ncu.csv: the details page, with a row for each launch and metric.
void write_ncu_details(const Report& report, std::ostream& out);

/// ncu_raw.csv: the raw page, with a row for each launch.
void write_ncu_raw(const Report& report, std::ostream& out);

}  // namespace warpline
