// The power of each kernel, in the layout of GPGPU-Sim's power models.
#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

void write_accelwattch_log(const Report& report, std::ostream& out);

/// With the older model's labels.
void write_gpuwattch_log(const Report& report, std::ostream& out);

}  // namespace warpline
