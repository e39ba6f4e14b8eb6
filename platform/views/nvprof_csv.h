// What `nvprof --csv -u us` prints.
#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// nvprof_summary.csv: the time of each kernel, kind of transfer and API call. This and the next need a timed run.
void write_nvprof_summary(const Report& report, std::ostream& out);

/// nvprof_trace.csv, as with --print-gpu-trace: a row for each launch and transfer.
void write_nvprof_trace(const Report& report, std::ostream& out);

/// nvprof_metrics.csv: the least, greatest and average value of each metric over the launches of each kernel.
void write_nvprof_metrics(const Report& report, std::ostream& out);

/// nvprof_metrics_trace.csv, as with --print-gpu-trace and --metrics: a row for each launch.
void write_nvprof_metrics_trace(const Report& report, std::ostream& out);

}  // namespace warpline
