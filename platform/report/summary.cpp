#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "warpline/report/figure_text.h"
#include "warpline/report/sampling_text.h"
#include "warpline/report/text_table.h"
#include "warpline/report/wording.h"
#include "warpline/report/writers.h"

namespace warpline {
namespace {

constexpr std::size_t kMaxRows = 20;
constexpr std::size_t kMaxDetailedKernels = 4;
constexpr const char* kUnknown = "-";

/// The launches that one row stands for.
struct Group {
  std::string name;
  std::set<std::uint32_t> streams;
  Usage usage;
  std::string_view full_name;

  void add(const Group& other) {
    streams.insert(other.streams.begin(), other.streams.end());
    usage += other.usage;
  }
};

Group group_of(const KernelResult& kernel) {
  return {short_kernel_name(kernel.run.name), {kernel.run.stream}, kernel.usage, kernel.run.name};
}

/// A group for each kernel function, the costliest first. The last takes in all that do not fit.
std::vector<Group> groups_by_name(const Report& report) {
  std::map<std::pair<std::string, Mode>, std::size_t> index;
  std::vector<Group> groups;
  for (const KernelResult& kernel : report.kernels) {
    const auto [position, is_new] = index.try_emplace({kernel.run.name, kernel.run.mode}, groups.size());
    if (is_new) {
      groups.push_back(group_of(kernel));
    } else {
      groups[position->second].add(group_of(kernel));
    }
  }
  std::ranges::stable_sort(groups, std::greater<>(), [&](const Group& group) {
    return report.timed() ? group.usage.activity.cycles : group.usage.activity.counters[Counter::warp_instructions];
  });
  if (groups.size() > kMaxRows) {
    Group& others = groups[kMaxRows - 1];
    others.name = fmt::format("({} others)", groups.size() - kMaxRows + 1);
    for (std::size_t i = kMaxRows; i < groups.size(); ++i) others.add(groups[i]);
    groups.resize(kMaxRows);
  }
  return groups;
}

std::string error_bar(double percent) { return fmt::format("+-{:.1f}%", std::max(percent, 0.1)); }

/// A heading and a value for each column.
using Row = std::vector<std::pair<const char*, std::string>>;

Row row_of(const Report& report, const Group& group, bool with_launches) {
  const Usage& usage = group.usage;
  const std::vector<Value> values = report.metrics.evaluate(usage.activity);
  const auto metric = [&](std::string_view name, int decimals, std::string_view unit) -> std::string {
    const auto& names = report.metrics.names();
    const std::size_t index = std::ranges::find(names, name) - names.begin();
    if (index == names.size() || !values[index]) return kUnknown;
    return fmt::format("{:.{}f}{}", *values[index], decimals, unit);
  };
  const auto quantity = [](Value value, const char* unit) { return value ? with_prefix(*value, unit) : kUnknown; };

  Row row{{"kernel", group.name}};
  if (report.mixed()) row.emplace_back("mode", mode_name(usage.activity.mode));
  if (with_launches) row.emplace_back("launches", with_commas(usage.launches));
  row.emplace_back("stream", group.streams.size() == 1 ? std::to_string(*group.streams.begin())
                                                       : counted(group.streams.size(), "stream"));
  if (!report.timed()) {
    row.emplace_back("warp instructions", with_commas(usage.activity.counters[Counter::warp_instructions]));
    row.emplace_back("active lanes", metric("warp_execution_efficiency", 1, "%"));
    return row;
  }
  const Value error = usage.error_pct();
  row.emplace_back("cycles", usage.timed() ? (error ? "~" : "") + with_commas(usage.activity.cycles) : kUnknown);
  if (report.settings.sampled) row.emplace_back("error", error ? error_bar(*error) : usage.timed() ? "none" : kUnknown);
  row.emplace_back("time", usage.timed() ? quantity(usage.activity.time_ns * 1e-9, "s") : kUnknown);
  row.emplace_back("IPC", metric("ipc", 2, ""));
  row.emplace_back("L1 hit", metric("l1_hit_rate", 1, "%"));
  row.emplace_back("L2 hit", metric("l2_hit_rate", 1, "%"));
  if (report.settings.gpu.power.enabled) {
    row.emplace_back("energy", quantity(usage.energy_j, "J"));
    row.emplace_back("power", quantity(usage.avg_power_w(), "W"));
  }
  const std::optional<Limit> limit = report.limiter.of(usage.activity);
  row.emplace_back("limiter", limit ? fmt::format("{} {:.0f}%", limit->unit, limit->percent) : kUnknown);
  const std::optional<MainStall> stall = usage.main_stall();
  row.emplace_back("main stall", stall ? fmt::format("{} {:.0f}%", stall->reason, stall->percent) : kUnknown);
  return row;
}

TextTable table_of(const std::vector<Row>& rows) {
  TextTable table(rows.size() + 1);
  for (const auto& cell : rows.front()) table.front().emplace_back(cell.first);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const auto& cell : rows[i]) table[i + 1].push_back(cell.second);
  }
  return table;
}

/// Over all functions of that name, as each module and process has its own.
std::optional<Row> hottest_line_of(const Report& report, const Group& group) {
  FunctionProfile merged;
  for (const FunctionProfile& function : report.functions) {
    if (function.name != group.full_name) continue;
    merged.instructions.insert(merged.instructions.end(), function.instructions.begin(), function.instructions.end());
  }
  const std::vector<ProfiledLine> lines = merged.source_lines();
  if (lines.empty() || !group.usage.timed()) return std::nullopt;
  InstructionCounts whole;
  for (const ProfiledInstruction& instruction : merged.instructions) whole += instruction.counts;

  const auto hottest =
      std::ranges::max_element(lines, {}, [](const ProfiledLine& line) { return line.counts.all_slots(); });
  const std::optional<MainStall> stall = main_stall_of(hottest->counts, whole.all_slots());
  const std::string file = std::filesystem::path(hottest->file).filename();
  return Row{{"kernel", group.name},
             {"hottest line", fmt::format("{}:{}", file, hottest->line)},
             {"issue slots", fmt::format("{:.0f}%", 100.0 * hottest->counts.all_slots() / whole.all_slots())},
             {"its main stall", stall ? fmt::format("{} {:.0f}%", stall->reason, stall->percent) : kUnknown}};
}

void write_hottest_lines(const Report& report, std::span<const Group> groups, std::ostream& out) {
  std::vector<Row> rows;
  for (const Group& group : groups) {
    if (std::optional<Row> row = hottest_line_of(report, group)) rows.push_back(std::move(*row));
  }
  if (!rows.empty()) write_table(table_of(rows), out << '\n');
}

/// A row for each, since profilers' names are too long for headings.
void write_requested_metrics(const Report& report, std::span<const Group> groups, std::ostream& out) {
  std::vector<std::string> names = report.metrics.requested();
  if (names.empty()) return;
  const std::size_t left_out = names.size() - std::min(names.size(), kMaxRows);
  names.resize(names.size() - left_out);
  const MetricSet shown = report.metrics.with_names(names);

  TextTable table{{"metric"}};
  for (const std::string& name : names) table.push_back({name});
  for (const Group& group : groups) {
    table.front().push_back(group.usage.launches == 1 ? group.name
                                                      : fmt::format("{} x{}", group.name, group.usage.launches));
    const std::vector<Value> values = shown.evaluate(group.usage.activity);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Value value = values[i];
      table[i + 1].push_back(value ? wording_for(shown.describe(i).unit)(*value) : kUnknown);
    }
  }
  write_table(table, out << '\n');
  if (left_out != 0) out << "and " << with_commas(left_out) << " more, which kernels.csv has\n";
}

std::string headline(const Report& report) {
  std::string text = fmt::format(
      "{}, {}: {}, {}", report.settings.gpu.name, report.mode_text(), counted(report.kernels.size(), "kernel"),
      counted(report.all_kernels.activity.counters[Counter::warp_instructions], "warp instruction"));
  if (report.timed(report.all_kernels)) {
    text += "; " + with_prefix(report.totals.time_ns * 1e-9, "s");
    if (report.totals.energy_j) text += " and " + with_prefix(*report.totals.energy_j, "J");
    text += " with copies and idle time";
    if (const Value error = report.error_pct()) text += ", " + error_bar(*error);
  }
  return report.complete() ? text : text + " (incomplete)";
}

}  // namespace

void write_summary(const Report& report, std::ostream& out) {
  out << headline(report) << '\n';
  if (report.kernels.empty()) return;
  const std::vector<Group> groups = groups_by_name(report);
  std::vector<Row> rows;
  if (report.kernels.size() <= kMaxRows) {
    for (const KernelResult& kernel : report.kernels) rows.push_back(row_of(report, group_of(kernel), false));
  } else {
    for (const Group& group : groups) rows.push_back(row_of(report, group, true));
  }
  write_table(table_of(rows), out);
  if (report.settings.sampled) out << describe_sampling(report) << '\n';
  const std::string& caveat = report.settings.gpu.power.caveat;
  if (report.timed() && report.settings.gpu.power.enabled && !caveat.empty()) out << caveat << '\n';
  if (!report.replaced().empty()) out << caveat_about(report.replaced()) << '\n';

  const std::span costliest(groups.data(), std::min(groups.size(), kMaxDetailedKernels));
  write_hottest_lines(report, costliest, out);
  write_requested_metrics(report, costliest, out);
}

}  // namespace warpline
