#include "warpline/views/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "warpline/core/parameters.h"
#include "warpline/report/text_file.h"
#include "warpline/report/writers.h"
#include "warpline/views/stall_tables.h"

namespace warpline {
namespace {

bool is_timed(const Report& report) { return report.timed(); }

constexpr View kViews[] = {
    {"kernels.csv", write_csv},
    {"instructions.csv", write_instructions, is_timed},
    {"lines.csv", write_source_lines, has_source_lines},
};

bool answers_to(const View& view, std::string_view name) {
  return view.file == name || (view.file.starts_with(name) && view.file.substr(name.size()).find_first_of("._") == 0);
}

}  // namespace

Views choose_views(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (name == "none" || std::ranges::any_of(kViews, [&](const View& view) { return answers_to(view, name); }))
      continue;
    std::vector<std::string_view> files;
    for (const View& view : kViews) files.push_back(view.file);
    throw ConfigError(fmt::format("there is no view {}. There are {}, and none.", name, fmt::join(files, ", ")));
  }
  Views views;
  for (const View& view : kViews) {
    const auto names_it = [&](const std::string& name) { return answers_to(view, name); };
    if (names.empty() || std::ranges::any_of(names, names_it)) views.push_back(&view);
  }
  return views;
}

void write_views(const Report& report, const Views& views, const std::filesystem::path& folder) {
  for (const View* view : views) {
    if (view->applies(report)) write_file(folder / view->file, [&](std::ostream& out) { view->write(report, out); });
  }
}

}  // namespace warpline
