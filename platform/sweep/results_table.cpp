#include "warpline/sweep/results_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <tuple>
#include <variant>

#include "warpline/report/csv.h"
#include "warpline/report/json_text.h"
#include "warpline/report/text_file.h"
#include "warpline/views/page_text.h"

namespace warpline::sweep {
namespace {

using namespace std::string_view_literals;

constexpr PageText kPage{
#include "page.inc"
};

using Cell = std::variant<std::monostate, double, std::string>;

struct Column {
  std::string name;
  const char* kind;  // For the page: key, figure, metric or other.
  std::function<Cell(const Run&)> cell;
};

Cell cell_of(const std::optional<double>& number) { return number ? Cell(*number) : Cell(); }
Cell cell_of(const std::string& text) { return text.empty() ? Cell() : Cell(text); }

bool has_run(const Run& run) { return run.basis != nullptr && run.result.status != Status::pending; }

/// For each run that has both figures, 1 if no other of its workload is as good in both and better in one, or else 0.
std::vector<std::optional<double>> pareto_front(const std::vector<Run>& runs, Figure first, Figure second) {
  std::vector<std::tuple<std::size_t, double, double, std::size_t>> ranked;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Result& result = runs[index].result;
    const std::optional<double> x = result.figures[first], y = result.figures[second];
    if (result.status == Status::ok && x && y) ranked.emplace_back(runs[index].workload, *x, *y, index);
  }
  std::ranges::sort(ranked);
  std::vector<std::optional<double>> front(runs.size());
  std::tuple<std::size_t, double, double> last{std::numeric_limits<std::size_t>::max(), 0, 0};  // On the front.
  for (const auto& [workload, x, y, index] : ranked) {
    const bool is_on_it = workload != std::get<0>(last) || y < std::get<2>(last) || std::tuple(workload, x, y) == last;
    if (is_on_it) last = {workload, x, y};
    front[index] = is_on_it ? 1 : 0;
  }
  return front;
}

std::vector<Column> columns_of(const Planner& planner, const Plan& plan) {
  const Sweep& sweep = planner.sweep();
  std::vector<Column> columns;
  const auto add = [&](const std::string& name, const char* kind, std::function<Cell(const Run&)> cell) {
    const bool is_taken = std::ranges::count(columns, name, &Column::name) > 0 ||
                          (kind == "metric"sv && (name == kFigureNames[kPower] || name == kFigureNames[kKernelPower]));
    columns.push_back({is_taken ? "metric:" + name : name, kind, std::move(cell)});
  };
  add("workload", "other", [&](const Run& run) { return sweep.workloads[run.workload].name; });
  for (std::size_t i = 0; i < sweep.keys.size(); ++i) {
    add(sweep.keys[i], "key", [&plan, i](const Run& run) {
      const std::string& text = plan.designs[run.point].values[i];
      return as_number(text) ? cell_of(as_number(text)) : cell_of(text);
    });
  }
  add("status", "other", [](const Run& run) { return std::string(name_of(run.result.status)); });
  const auto add_figure = [&](Figure figure) {
    add(kFigureNames[figure], "figure",
        [figure](const Run& run) { return has_run(run) ? cell_of(run.result.figures[figure]) : Cell(); });
  };
  for (const Figure figure : {kCycles, kTime, kEnergy, kKernelCycles, kKernelTime, kKernelEnergy}) add_figure(figure);
  if (sweep.sampled) add_figure(kErrorBar);
  add(kAreaName, "figure", [&](const Run& run) { return cell_of(plan.designs[run.point].area_mm2); });
  const std::vector<std::string>& metrics = planner.metrics().names;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    add(metrics[i], "metric",
        [i](const Run& run) { return i < run.result.metrics.size() ? cell_of(run.result.metrics[i]) : Cell(); });
  }
  for (const auto& [name, time, energy] :
       {std::tuple("pareto", kTime, kEnergy), std::tuple("kernel_pareto", kKernelTime, kKernelEnergy)}) {
    add(name, "other", [&plan, front = pareto_front(plan.runs, time, energy)](const Run& run) {
      return cell_of(front[&run - plan.runs.data()]);
    });
  }
  add("reason", "other", [](const Run& run) { return cell_of(run.result.reason); });
  add("folder", "other",
      [](const Run& run) { return has_run(run) ? Cell(Store::relative_folder_of(run.name).string()) : Cell(); });
  // Last, as scripts find the other columns by their places.
  for (const Figure figure : {kPower, kKernelPower}) add_figure(figure);
  return columns;
}

void append_csv(std::string& line, const Cell& cell) {
  if (const auto* number = std::get_if<double>(&cell)) line += fmt::format("{}", *number);
  if (const auto* text = std::get_if<std::string>(&cell)) {
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || "_./"sv.find(letter) != "_./"sv.npos;
    };
    if (std::ranges::all_of(*text, is_plain)) {
      line += *text;
    } else {
      csv::append_text(line, *text);
    }
  }
}

void append_json(std::string& line, const Cell& cell) {
  if (std::holds_alternative<std::monostate>(cell)) line += "null";
  if (const auto* number = std::get_if<double>(&cell)) json_text::append(line, *number);
  if (const auto* text = std::get_if<std::string>(&cell)) json_text::append(line, *text);
}

std::string joined(const std::vector<Column>& columns, const std::function<Cell(const Column&)>& cell,
                   void (*append)(std::string&, const Cell&)) {
  std::string line;
  for (const Column& column : columns) {
    if (&column != columns.data()) line += ',';
    append(line, cell(column));
  }
  return line;
}

Cell heading_of(const Column& column) { return column.name; }
Cell kind_of(const Column& column) { return std::string(column.kind); }

void write_csv(const std::vector<Column>& columns, const Plan& plan, std::ostream& out) {
  out << joined(columns, heading_of, append_csv) << '\n';
  for (const Run& run : plan.runs) {
    out << joined(
               columns, [&](const Column& column) { return column.cell(run); }, append_csv)
        << '\n';
  }
}

void write_page(const Sweep& sweep, const std::vector<Column>& columns, const Plan& plan, std::ostream& out) {
  std::string json = R"({"title":)";
  json_text::append(json, sweep.file.filename().native());
  json += fmt::format(R"(,"names":[{}],"kinds":[{}],"rows":[)", joined(columns, heading_of, append_json),
                      joined(columns, kind_of, append_json));
  for (const Run& run : plan.runs) {
    json += &run == plan.runs.data() ? "[" : ",\n[";
    json += joined(
                columns, [&](const Column& column) { return column.cell(run); }, append_json) +
            ']';
  }
  kPage.write(json += "]}", out);
}

}  // namespace

void write_results(const Planner& planner, const Plan& plan) {
  const std::vector<Column> columns = columns_of(planner, plan);
  const std::filesystem::path& folder = planner.store().folder();
  write_file(folder / kTableFile, [&](std::ostream& out) { write_csv(columns, plan, out); });
  write_file(folder / kPageFile, [&](std::ostream& out) { write_page(planner.sweep(), columns, plan, out); });
}

}  // namespace warpline::sweep
