#pragma once

#include <string>

#include "warpline/report/report.h"

namespace warpline {

/// The JSON that page/data.js reads.
std::string page_data(const Report& report);

}  // namespace warpline
