#include "warpline/views/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "warpline/core/parameters.h"
#include "warpline/report/text_file.h"
#include "warpline/report/writers.h"
#include "warpline/views/gpgpusim_log.h"
#include "warpline/views/ncu_csv.h"
#include "warpline/views/nvprof_csv.h"
#include "warpline/views/page.h"
#include "warpline/views/power_csv.h"
#include "warpline/views/power_log.h"
#include "warpline/views/rocprof_csv.h"
#include "warpline/views/stall_tables.h"
#include "warpline/views/timeline.h"

namespace warpline {
namespace {

bool is_timed(const Report& report) { return report.timed(); }
bool has_requested_metrics(const Report& report) { return !report.metrics.requested().empty(); }
bool is_amd(const Report& report) { return report.settings.gpu.runs_gcn(); }
bool is_nvidia(const Report& report) { return !is_amd(report); }

template <auto... kConditions>
bool all_of(const Report& report) {
  return (kConditions(report) && ...);
}

constexpr View kViews[] = {
    {"report.html", write_page},
    {"power.csv", write_power_csv, has_power},
    {"accelwattch_power_report.log", write_accelwattch_log, has_power},
    {"gpuwattch_power_report.log", write_gpuwattch_log, has_power, /*by_default=*/false},
    {"kernels.csv", write_csv},
    {"instructions.csv", write_instructions, is_timed},
    {"lines.csv", write_source_lines, has_source_lines},
    {"ncu.csv", write_ncu_details, is_nvidia},
    {"ncu_raw.csv", write_ncu_raw, is_nvidia},
    {"nvprof_summary.csv", write_nvprof_summary, all_of<is_nvidia, is_timed>},
    {"nvprof_trace.csv", write_nvprof_trace, all_of<is_nvidia, is_timed>},
    {"nvprof_metrics.csv", write_nvprof_metrics, is_nvidia},
    {"nvprof_metrics_trace.csv", write_nvprof_metrics_trace, all_of<is_nvidia, has_requested_metrics>},
    {"rocprof.csv", write_rocprof_results, is_amd},
    {"rocprof.stats.csv", write_rocprof_stats, all_of<is_amd, is_timed>},
    {"rocprof_counter_collection.csv", write_rocprof_counter_collection, all_of<is_amd, has_requested_metrics>},
    {"gpgpusim.log", write_gpgpusim_log},
    {"timeline.json", write_timeline, is_timed},
};

bool answers_to(const View& view, std::string_view name) {
  return view.file == name || (view.file.starts_with(name) && view.file.substr(name.size()).find_first_of("._") == 0);
}

}  // namespace

std::span<const View> all_views() { return kViews; }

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
    if (names.empty() ? view.by_default : std::ranges::any_of(names, names_it)) views.push_back(&view);
  }
  return views;
}

void write_views(const Report& report, const Views& views, const std::filesystem::path& folder) {
  for (const View* view : views) {
    if (view->applies(report)) write_file(folder / view->file, [&](std::ostream& out) { view->write(report, out); });
  }
}

std::vector<std::filesystem::path> reports_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files{folder / kRecordFile};
  for (const View& view : kViews) files.push_back(folder / view.file);
  std::erase_if(files, [](const std::filesystem::path& file) { return !exists(file); });
  return files;
}

void remove_views(const std::filesystem::path& folder) {
  for (const View& view : kViews) remove(folder / view.file);
}

}  // namespace warpline
