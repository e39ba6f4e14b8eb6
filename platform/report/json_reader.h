#pragma once

#include <filesystem>

#include "warpline/report/report.h"

namespace warpline {

/// The report.json in a folder, or the file itself.
std::filesystem::path record_path(const std::filesystem::path& file_or_folder);

/// Reads a report.json of this release or an earlier one, given the file or its folder.
/// Throws, naming the file and the cause, if it is missing, damaged or of a later format.
Report read_report(const std::filesystem::path& file_or_folder);

}  // namespace warpline
