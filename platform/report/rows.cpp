#include "warpline/report/rows.h"

#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <utility>
#include <variant>

#include "warpline/report/json_text.h"
#include "warpline/report/views.h"

namespace warpline {
namespace {

using Unknown = std::monostate;
using Cell = std::variant<Unknown, std::uint64_t, std::int64_t, double, std::string_view>;

Cell cell_of(std::uint64_t count) { return count; }
Cell cell_of(Value value) { return value && std::isfinite(*value) ? Cell(*value) : Cell(); }

void append_cell(std::string& text, const Cell& cell) {
  std::visit(
      [&](const auto& value) {
        if constexpr (!std::is_same_v<decltype(value), const Unknown&>) json_text::append(text, value);
      },
      cell);
}

/// Is given every field, known or not, so that all kernels have the same columns.
class Row {
 public:
  virtual ~Row() = default;
  virtual void add(std::string_view name, const Cell& cell) = 0;
  virtual void add_size(std::string_view name, isa::Dim3 size) = 0;
  virtual void open_group(std::string_view /*name*/) {}
  virtual void close_group() {}
};

class JsonRow final : public Row {
 public:
  std::string text = "{";

  void add(std::string_view name, const Cell& cell) override {
    if (std::holds_alternative<Unknown>(cell)) return;
    start_field(name);
    append_cell(text, cell);
  }

  void add_size(std::string_view name, isa::Dim3 size) override {
    start_field(name);
    char before = '[';
    for (const std::uint32_t side : {size.x, size.y, size.z})
      json_text::append(text += std::exchange(before, ','), side);
    text += ']';
  }

  void open_group(std::string_view name) override {
    start_field(name);
    text += '{';
  }
  void close_group() override { text += '}'; }

 private:
  void start_field(std::string_view name) {
    if (text.back() != '{') text += ',';
    json_text::append(text, name);
    text += ':';
  }
};

/// One level deep, in which a size has a column for each axis.
class CsvRow final : public Row {
 public:
  explicit CsvRow(bool is_header) : is_header_(is_header) {}

  void add(std::string_view name, const Cell& cell) override {
    if (is_header_) {
      text_ += name;
    } else if (const auto* string = std::get_if<std::string_view>(&cell)) {
      const bool looks_like_a_formula = string->find_first_of("=+-@\t\r") == 0;
      text_ +=
          (looks_like_a_formula ? "\"'" : "\"") + boost::replace_all_copy(std::string(*string), "\"", "\"\"") + '"';
    } else {
      append_cell(text_, cell);
    }
    text_ += ',';
  }

  void add_size(std::string_view name, isa::Dim3 size) override {
    add(std::string(name) + "_x", cell_of(size.x));
    add(std::string(name) + "_y", cell_of(size.y));
    add(std::string(name) + "_z", cell_of(size.z));
  }

  void write(std::ostream& out) {
    text_.back() = '\n';
    out << text_;
  }

 private:
  bool is_header_;
  std::string text_;
};

Cell if_timed(const Report& report, const Cell& cell) { return report.timed() ? cell : Cell(); }

void add_usage(Row& row, const Report& report, const Usage& usage) {
  const Activity& activity = usage.activity;
  row.add("cycles", if_timed(report, cell_of(activity.cycles)));
  row.add("time_ns", if_timed(report, activity.time_ns));
  row.add("warp_instructions", activity.counters[Counter::warp_instructions]);
  row.add("thread_instructions", activity.counters[Counter::thread_instructions]);
  row.add("energy_j", cell_of(usage.energy_j));
  row.add("avg_power_w", cell_of(usage.avg_power_w()));
  row.open_group("metrics");
  const std::vector<Value> values = report.metrics.evaluate(activity);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool whole = values[i] && *values[i] == std::trunc(*values[i]) && std::abs(*values[i]) < 0x1p53;
    row.add(report.metrics.names()[i], whole ? Cell(static_cast<std::int64_t>(*values[i])) : cell_of(values[i]));
  }
  row.close_group();
}

void add_kernel(Row& row, const Report& report, const KernelResult& kernel) {
  const KernelRun& run = kernel.run;
  row.add("id", cell_of(run.id));
  row.add("name", std::string_view(run.name));
  row.add("stream", cell_of(run.stream));
  row.add_size("grid", run.grid);
  row.add_size("block", run.block);
  row.add("registers", cell_of(run.registers));
  row.add("registers_source", std::string_view(run.registers_estimated ? "estimate" : "assembler"));
  row.add("shared_bytes", cell_of(run.shared_bytes));
  row.add("blocks_per_sm", cell_of(run.blocks_per_sm));
  row.add("start_cycle", if_timed(report, run.start_cycle));
  row.add("end_cycle", if_timed(report, run.end_cycle));
  row.add("start_ns", if_timed(report, run.start_ns));
  add_usage(row, report, kernel.usage);
}

std::string with_counters(JsonRow& row, const Report& report, const Usage& usage) {
  row.open_group("counters");
  for (std::size_t i = 0; i < kCounterCount; ++i) {
    const auto counter = static_cast<Counter>(i);
    if (mode_counts(report.settings.mode, counter)) row.add(kCounterNames[i], usage.activity.counters[counter]);
  }
  row.close_group();
  return std::move(row.text) + '}';
}

void write_csv_row(const Report& report, const KernelResult& kernel, bool is_header, std::ostream& out) {
  CsvRow row(is_header);
  add_kernel(row, report, kernel);
  row.write(out);
}

}  // namespace

std::string kernel_json(const Report& report, const KernelResult& kernel) {
  JsonRow row;
  add_kernel(row, report, kernel);
  return with_counters(row, report, kernel.usage);
}

std::string stream_json(const Report& report, std::uint32_t id, const Usage& usage) {
  JsonRow row;
  row.add("id", cell_of(id));
  row.add("kernels", cell_of(usage.launches));
  add_usage(row, report, usage);
  return with_counters(row, report, usage);
}

void write_csv(const Report& report, std::ostream& out) {
  write_csv_row(report, {}, true, out);
  for (const KernelResult& kernel : report.kernels) write_csv_row(report, kernel, false, out);
}

}  // namespace warpline
