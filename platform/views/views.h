// The files that show a run's results. Each is a function of the Report alone.
#pragma once

#include <filesystem>
#include <ostream>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/report/report.h"

namespace warpline {

struct View {
  std::string_view file;
  void (*write)(const Report&, std::ostream&);
  /// Whether the report has what it shows.
  bool (*applies)(const Report&) = [](const Report&) { return true; };
  bool by_default = true;
};

using Views = std::vector<const View*>;

std::span<const View> all_views();

/// Each name is a view's file, or the start of some up to a '.' or '_'; or `none`. No name at all means the defaults.
/// Throws ConfigError for any other.
Views choose_views(const std::vector<std::string>& names = {});

/// Writes those that apply.
void write_views(const Report& report, const Views& views, const std::filesystem::path& folder);

/// The record and the views that the folder holds.
std::vector<std::filesystem::path> reports_in(const std::filesystem::path& folder);

/// Removes those of an earlier record, which would pass for the next one's.
void remove_views(const std::filesystem::path& folder);

}  // namespace warpline
