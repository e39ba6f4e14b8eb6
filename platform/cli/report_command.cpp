#include "warpline/cli/report_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <sstream>

#include "warpline/cli/console.h"
#include "warpline/cli/metrics_command.h"
#include "warpline/cli/run_folder.h"
#include "warpline/config/input_file.h"
#include "warpline/report/folders.h"
#include "warpline/report/json_reader.h"
#include "warpline/report/pricing.h"
#include "warpline/report/text_file.h"
#include "warpline/report/wording.h"
#include "warpline/report/writers.h"
#include "warpline/views/views.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& record) { return read_bytes(record, UINT64_MAX); }

void warn_of_unknowns(const Report& report, const MetricSet& asked) {
  std::vector<std::string_view> unknown;
  for (std::size_t i = 0; i < asked.names().size(); ++i) {
    if (!asked.knowable(i)) unknown.push_back(asked.names()[i]);
  }
  if (!unknown.empty()) {
    say(fmt::format("warning: this run lacks the counts for {}, such as {}", counted(unknown.size(), "metric"),
                    unknown.front()));
  }
  if (asked.needs_instances() && !report.metrics.needs_instances()) {
    say("warning: this run kept no counts by instance, so .min, .max and [i] have no value. "
        "For those, give --metrics to `warpline run`");
  }
}

/// The run's own metrics stay, and those of the request are the ones that views show as asked for.
void add_metrics(Report& report, const ReportRequest& request) {
  const MetricCatalog& stored = report.metrics.catalog();
  const MetricCatalog catalog =
      MetricCatalog::restore(report.settings.gpu, stored.knowledge(), stored.user_definitions(),
                             {request.metric_files.begin(), request.metric_files.end()});
  for (const std::string& warning : catalog.warnings()) say("warning: " + warning);
  const MetricSet asked = choose_metrics(catalog, request.metric_lists, request.rocprof_input);
  warn_of_unknowns(report, asked);
  std::vector<std::string> names = report.metrics.names();
  std::ranges::copy_if(asked.names(), std::back_inserter(names),
                       [&](const std::string& name) { return std::ranges::count(report.metrics.names(), name) == 0; });
  report.metrics = MetricSet(catalog, std::move(names), asked.requested(), asked.filter());
  report.limiter = Limiter(catalog);
}

/// Throws for a name that would write nothing.
void require_views(const Report& report, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const Views views = choose_views({name});
    if (views.empty() || std::ranges::any_of(views, [&](const View* view) { return view->applies(report); })) continue;
    throw std::runtime_error(fmt::format("{} cannot be made: this {} run on {} has no record of what it shows",
                                         views.front()->file, report.mode_text(), report.settings.gpu.name));
  }
}

/// A record that is already there must be the same.
void place_record(const std::string& record, const fs::path& folder) {
  const fs::path path = folder / kRecordFile;
  if (!exists(path)) return write_file(path, [&](std::ostream& out) { out << record; });
  if (contents_of(path) != record) {
    throw std::runtime_error(
        fmt::format("{} holds other results, which would be lost. Give --out a new folder", path.string()));
  }
}

std::string record_of(const Report& report) {
  std::ostringstream text;
  write_json(report, text);
  return std::move(text).str();
}

/// What a run that wrote no report had finished.
Report recover_report(const fs::path& journal) {
  const RunSettings settings = RunSettings::from_journal(journal);
  JournalReader reader(journal);
  reader.catch_up();
  const std::string reason = "the run was killed or could not write its report, so this one is from its journal";
  say("warning: " + reason);
  return {settings,
          MetricSet::for_run(MetricCatalog(settings.gpu, settings.mode)),
          reader.take_record(),
          {.command = {}, .exit_status = {}, .stopped = reason}};
}

}  // namespace

void rebuild_report(const ReportRequest& request) {
  const Views views = choose_views(request.views);
  const fs::path record = record_path(request.source);
  const fs::path own_folder = record.has_parent_path() ? record.parent_path() : ".";
  const bool has_metrics =
      !request.metric_lists.empty() || !request.metric_files.empty() || !request.rocprof_input.empty();
  const bool has_prices = !request.prices.empty();

  const bool lacks_record = is_directory(fs::path(request.source)) && !exists(record);
  const std::optional<fs::path> journal = lacks_record ? RunFolder(own_folder).abandoned_journal() : std::nullopt;
  Report report = journal ? recover_report(*journal) : read_report(record);
  if (has_metrics) add_metrics(report, request);
  if (has_prices) reprice(report, request.prices);
  require_views(report, request.views);

  fs::path folder = request.out;
  if (folder.empty()) folder = has_prices ? make_new_folder(own_folder / "repriced") : own_folder;
  make_folder(folder);
  if (journal || has_prices || !equivalent(folder, own_folder)) {
    place_record(journal || has_prices || has_metrics ? record_of(report) : contents_of(record), folder);
  }
  write_views(report, views, folder);

  write_summary(report, std::cout);
  std::cout << "Results: " << folder.string() << '\n';
}

}  // namespace warpline::cli
