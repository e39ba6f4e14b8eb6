#pragma once

#include <ostream>

#include "warpline/report/report.h"

namespace warpline {

/// report.html: one file that needs no other. Its sources are in page/.
void write_page(const Report& report, std::ostream& out);

}  // namespace warpline
