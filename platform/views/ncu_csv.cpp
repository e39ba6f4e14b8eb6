#include "warpline/views/ncu_csv.h"

#include <fmt/compile.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <set>

#include "warpline/config/input_file.h"
#include "warpline/config/installation.h"
#include "warpline/config/text.h"
#include "warpline/report/csv.h"
#include "warpline/report/json_text.h"
#include "warpline/views/bulk_text.h"
#include "warpline/views/profiler_habits.h"

namespace warpline {
namespace {

constexpr std::string_view kLaunchHeader =
    R"("ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size",)"
    R"("Device","CC")";
constexpr std::string_view kLaunchUnits = R"("","","","","","","","","","","")";

struct DetailsRow {
  std::string section;
  std::string label;
  std::string metric;
};

std::vector<DetailsRow> default_sections(const MetricCatalog& catalog) {
  const std::filesystem::path path = configs_folder() / "views/ncu_sections.txt";
  std::vector<DetailsRow> rows;
  std::string section;
  int number = 0;
  for (const std::string& line : split_trimmed(read_plain_text(path), '\n')) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    if (line.starts_with('[') && line.ends_with(']')) {
      section = line.substr(1, line.size() - 2);
      continue;
    }
    const std::string metric = line.substr(0, line.find_first_of(" \t"));
    if (!catalog.has(metric))
      throw ConfigError(fmt::format("{}:{}: there is no metric {}", path.string(), number, metric));
    rows.push_back({section, line == metric ? metric : boost::trim_copy(line.substr(metric.size())), metric});
  }
  if (rows.empty()) throw ConfigError(path.string() + " names no metric");
  return rows;
}

std::vector<DetailsRow> details_rows(const Report& report) {
  const std::vector<std::string>& requested = report.metrics.requested();
  if (requested.empty()) return default_sections(report.metrics.catalog());
  std::vector<DetailsRow> rows;
  for (const std::string& name : std::set(requested.begin(), requested.end())) {
    rows.push_back({"Command line profiler metrics", name, name});
  }
  return rows;
}

/// Sorted by name.
profiler::Columns columns_of(const Report& report, const std::vector<DetailsRow>& rows) {
  std::set<std::string> names;
  for (const DetailsRow& row : rows) names.insert(row.metric);
  return {report, {names.begin(), names.end()}};
}

/// This and the next put a comma before the field.
void add_text(std::string& line, std::string_view text) { csv::append_text(line += ',', text); }

void add_value(std::string& line, double value) {
  line += ",\"";
  if (value == std::trunc(value) && std::abs(value) < 0x1p63) {
    json_text::append(line, static_cast<std::int64_t>(value));
  } else {
    append_fixed(line, value, 2);
  }
  line += '"';
}

/// The columns with which each row of both pages starts.
class LaunchColumns {
 public:
  explicit LaunchColumns(const Report& report)
      : process_(fmt::format(R"(,"{}")", profiler::kProcessId)),
        device_(fmt::format(R"(,"0","{}.{}")", report.settings.gpu.compute_capability / 10,
                            report.settings.gpu.compute_capability % 10)) {
    add_text(process_, profiler::process_name(report));
    add_text(process_, "127.0.0.1");
  }

  [[nodiscard]] std::string of(const KernelRun& run) const {
    std::string text = fmt::format(FMT_COMPILE(R"("{}"{})"), run.id - 1, process_);
    add_text(text, run.name);
    text += fmt::format(FMT_COMPILE(R"x(,"1","{}","({}, {}, {})","({}, {}, {})"{})x"), profiler::stream_id(run.stream),
                        run.block.x, run.block.y, run.block.z, run.grid.x, run.grid.y, run.grid.z, device_);
    return text;
  }

 private:
  std::string process_;
  std::string device_;
};

void start_header(const Report& report, std::ostream& out) {
  if (!report.complete()) out << "==ERROR== " << profiler::kIncomplete << '\n';
  out << kLaunchHeader;
}

}  // namespace

void write_ncu_details(const Report& report, std::ostream& out) {
  const std::vector<DetailsRow> rows = details_rows(report);
  const profiler::Columns columns = columns_of(report, rows);
  const std::vector<Metric>& metrics = columns.metrics();
  std::vector<std::pair<std::string, std::size_t>> shown;  // The fields before a value, and its column.
  for (const DetailsRow& row : rows) {
    const auto metric = std::ranges::lower_bound(metrics, row.metric, {}, &Metric::name);
    if (metric == metrics.end() || metric->name != row.metric) continue;
    std::string& fields = shown.emplace_back("", metric - metrics.begin()).first;
    for (const std::string* field : {&row.section, &row.label, &metric->unit}) add_text(fields, *field);
  }

  start_header(report, out);
  out << R"(,"Section Name","Metric Name","Metric Unit","Metric Value")" << '\n';
  const LaunchColumns launch_columns(report);
  std::string text;
  for (const KernelResult& kernel : report.kernels) {
    const std::string launch = launch_columns.of(kernel.run);
    const std::vector<Value> values = columns.evaluate(kernel);
    for (const auto& [fields, column] : shown) {
      if (!values[column]) continue;
      add_value((text += launch) += fields, *values[column]);
      text += '\n';
    }
    move_text(text, out);
  }
}

void write_ncu_raw(const Report& report, std::ostream& out) {
  const profiler::Columns columns = columns_of(report, details_rows(report));
  std::string names;
  std::string units;
  for (const Metric& metric : columns.metrics()) {
    add_text(names, metric.name);
    add_text(units, metric.unit);
  }

  start_header(report, out);
  out << names << '\n' << kLaunchUnits << units << '\n';
  const LaunchColumns launch_columns(report);
  for (const KernelResult& kernel : report.kernels) {
    std::string line = launch_columns.of(kernel.run);
    for (const Value& value : columns.evaluate(kernel)) value ? add_value(line, *value) : add_text(line, "n/a");
    out << (line += '\n');
  }
}

}  // namespace warpline
