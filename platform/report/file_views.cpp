// report.json and kernels.csv, which share the fields of a kernel.
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <nlohmann/json.hpp>

#include "warpline/config/parameter_table.h"
#include "warpline/report/views.h"

namespace warpline {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

// Objects are built with null for what is unknown, so that every kernel has the same columns.

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json if_timed(const Report& report, Json value) { return report.timed() ? std::move(value) : Json(); }

void remove_nulls(Json& value) {
  if (!value.is_object()) return;
  for (auto field = value.begin(); field != value.end();) {
    remove_nulls(*field);
    field = field->is_null() ? value.erase(field) : std::next(field);
  }
}

std::string dump(Json value, int indent = -1) {
  remove_nulls(value);
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json metrics_of(const Report& report, const Activity& activity) {
  const std::vector<Value> values = report.metrics.evaluate(activity);
  Json metrics = Json::object();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool whole = values[i] && *values[i] == std::trunc(*values[i]) && std::abs(*values[i]) < 0x1p53;
    metrics[report.metrics.names()[i]] = whole ? Json(static_cast<std::int64_t>(*values[i])) : or_null(values[i]);
  }
  return metrics;
}

Json with_counters(Json object, const Report& report, const Usage& usage) {
  Json& counters = object["counters"];
  for (std::size_t i = 0; i < kCounterCount; ++i) {
    const auto counter = static_cast<Counter>(i);
    if (mode_counts(report.settings.mode, counter)) counters[kCounterNames[i]] = usage.activity.counters[counter];
  }
  return object;
}

void add_usage(Json& object, const Report& report, const Usage& usage) {
  const Activity& activity = usage.activity;
  object["cycles"] = if_timed(report, activity.cycles);
  object["time_ns"] = if_timed(report, activity.time_ns);
  object["warp_instructions"] = activity.counters[Counter::warp_instructions];
  object["thread_instructions"] = activity.counters[Counter::thread_instructions];
  object["energy_j"] = or_null(usage.energy_j);
  object["avg_power_w"] = or_null(usage.avg_power_w());
  object["metrics"] = metrics_of(report, activity);
}

Json kernel_object(const Report& report, const KernelResult& kernel) {
  const KernelRun& run = kernel.run;
  Json object;
  object["id"] = run.id;
  object["name"] = run.name;
  object["stream"] = run.stream;
  object["grid"] = {run.grid.x, run.grid.y, run.grid.z};
  object["block"] = {run.block.x, run.block.y, run.block.z};
  object["registers"] = run.registers;
  object["registers_source"] = run.registers_estimated ? "estimate" : "assembler";
  object["shared_bytes"] = run.shared_bytes;
  object["blocks_per_sm"] = run.blocks_per_sm;
  object["start_cycle"] = if_timed(report, run.start_cycle);
  object["end_cycle"] = if_timed(report, run.end_cycle);
  object["start_ns"] = if_timed(report, run.start_ns);
  add_usage(object, report, kernel.usage);
  return object;
}

Json stream_object(const Report& report, std::uint32_t id, const Usage& usage) {
  Json object{{"id", id}, {"kernels", usage.launches}};
  add_usage(object, report, usage);
  return with_counters(std::move(object), report, usage);
}

Json gpu_object(GpuConfig gpu) {
  const ParameterTable table(gpu);
  Json object;
  for (const Parameter& parameter : table.all()) {
    const Json::json_pointer path('/' + boost::replace_all_copy(parameter.key, ".", "/"));
    std::visit([&](const auto* value) { object[path] = *value; }, parameter.value);
  }
  return object;
}

Json run_object(const Report& report) {
  Json object;
  object["format"] = kFormat;
  object["mode"] = mode_name(report.settings.mode);
  object["complete"] = report.complete();
  object["error"] = or_null(report.error);
  object["reproducible"] = !report.race;
  object["not_reproducible_because"] = or_null(report.race);
  object["warnings"] = report.warnings;
  object["command"] = report.outcome.command;
  object["exit_status"] = or_null(report.outcome.exit_status);
  object["gpu"] = gpu_object(report.settings.gpu);
  Json& totals = object["totals"];
  totals["cycles"] = if_timed(report, report.totals.cycles);
  totals["time_ns"] = if_timed(report, report.totals.time_ns);
  totals["warp_instructions"] = report.all_kernels.activity.counters[Counter::warp_instructions];
  totals["energy_j"] = or_null(report.totals.energy_j);
  totals["unattributed_energy_j"] = or_null(report.totals.unattributed_energy_j);
  return object;
}

/// An item to a line, built one at a time, since there may be millions.
void write_array(std::ostream& out, const char* name, const auto& items, const auto& to_object) {
  out << ",\n  \"" << name << "\": [";
  const char* separator = "\n    ";
  for (const auto& item : items) out << std::exchange(separator, ",\n    ") << dump(to_object(item));
  out << "\n  ]";
}

/// One level deep, in which a size has a column for each axis.
Json csv_row(const Report& report, const KernelResult& kernel) {
  const Json object = kernel_object(report, kernel);
  Json row;
  for (const auto& field : object.items()) {
    if (field.value().is_array()) {
      for (int axis = 0; axis < 3; ++axis) row[field.key() + '_' + "xyz"[axis]] = field.value()[axis];
    } else if (field.value().is_primitive()) {
      row[field.key()] = field.value();
    }
  }
  row.update(object["metrics"]);
  return row;
}

std::string csv_cell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return value.dump();
  const auto& text = value.get_ref<const std::string&>();
  const bool looks_like_a_formula = text.find_first_of("=+-@\t\r") == 0;
  return (looks_like_a_formula ? "\"'" : "\"") + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

void write_csv_line(std::ostream& out, const Json& row, bool header) {
  const char* separator = "";
  for (const auto& field : row.items()) {
    out << std::exchange(separator, ",") << (header ? field.key() : csv_cell(field.value()));
  }
  out << '\n';
}

}  // namespace

void write_json(const Report& report, std::ostream& out) {
  const std::string head = dump(run_object(report), 2);
  out << head.substr(0, head.rfind('\n'));  // Leaves the object open.
  write_array(out, "kernels", report.kernels,
              [&](const auto& kernel) { return with_counters(kernel_object(report, kernel), report, kernel.usage); });
  write_array(out, "streams", report.streams,
              [&](const auto& stream) { return stream_object(report, stream.first, stream.second); });
  out << "\n}\n";
}

void write_csv(const Report& report, std::ostream& out) {
  write_csv_line(out, csv_row(report, {}), true);
  for (const KernelResult& kernel : report.kernels) write_csv_line(out, csv_row(report, kernel), false);
}

}  // namespace warpline
