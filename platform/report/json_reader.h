#pragma once

#include <filesystem>

#include "warpline/report/report.h"

namespace warpline {

/// Reads a report.json of this release or an earlier one, given the file or its folder.
/// Throws, naming the file and the cause, if it is missing, damaged or of a later format.
Report read_report(const std::filesystem::path& file_or_folder);

}  // namespace warpline
