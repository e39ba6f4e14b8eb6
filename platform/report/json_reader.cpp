#include "warpline/report/json_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>

#include "warpline/config/parameter_table.h"
#include "warpline/report/counts_json.h"
#include "warpline/report/energy_json.h"
#include "warpline/report/pricing.h"
#include "warpline/report/sampling_text.h"
#include "warpline/report/text_file.h"
#include "warpline/report/transfers_json.h"
#include "warpline/report/writers.h"

namespace warpline {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 32;

template <typename T>
std::optional<T> if_present(const json& object, const char* name) {
  return object.contains(name) ? std::optional<T>(object[name].get<T>()) : std::nullopt;
}

isa::Dim3 read_size(const json& sides) { return {sides.at(0), sides.at(1), sides.at(2)}; }

void set_keys(ParameterTable& table, const std::string& prefix, const json& section) {
  for (const auto& item : section.items()) {
    const json& value = item.value();
    if (value.is_object()) {
      set_keys(table, prefix + item.key() + '.', value);
    } else {
      table.set(prefix + item.key(), value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
}

Mode read_mode(const json& name) {
  for (const Mode mode : {Mode::timed, Mode::functional}) {
    if (name == mode_name(mode)) return mode;
  }
  throw std::runtime_error("unknown mode " + name.dump());
}

RunSettings read_settings(const json& head) {
  RunSettings settings;
  if (head.at("mode") != kMixedMode && head["mode"] != kSampledMode) settings.mode = read_mode(head["mode"]);
  settings.sampled = head.value("sampled", false);
  settings.timed_launches = head.value("timed_launches", std::vector<std::string>());
  ParameterTable table(settings.gpu);
  set_keys(table, "", head.at("gpu"));
  settings.gpu.validate();
  if (head.contains("platform")) settings.platform = {head["platform"].at("library"), head["platform"].at("arguments")};
  return settings;
}

DispatchFilter read_filter(const json& filter) {
  return {filter.at("first"), filter.value("end", DispatchFilter{}.end), filter.at("gpus"), filter.at("kernels")};
}

PartSet read_replaced(const json& head) {
  PartSet parts;
  for (const json& name : head.value("replaced_parts", json::array())) {
    const auto* found = std::ranges::find(kPartNames, name.get<std::string>());
    if (found == kPartNames.end()) throw std::runtime_error("unknown part " + name.dump());
    parts.insert(static_cast<Part>(found - kPartNames.begin()));
  }
  return parts;
}

Sampling read_sampling(const json& kernel, std::uint64_t blocks) {
  const auto* reason = std::ranges::find(kFullTimingNames, kernel.value("timed_in_full_because", ""));
  const std::uint64_t timed = kernel.value("timed_blocks", blocks);
  if (reason == kFullTimingNames.end()) throw std::runtime_error("a kernel was timed in full for an unknown reason");
  if (timed > blocks) throw std::runtime_error("a kernel has more timed blocks than blocks");
  return {blocks - timed, kernel.value("error_pct", 0.0) / 100,
          static_cast<FullTiming>(reason - kFullTimingNames.begin())};
}

KernelRun read_run(const json& kernel) {
  KernelRun run;
  run.id = kernel.at("id");
  run.name = kernel.at("name");
  run.mangled_name = kernel.value("mangled_name", run.name);
  run.function = kernel.value("function", 0U);
  run.stream = kernel.at("stream");
  if (kernel.contains("mode")) run.mode = read_mode(kernel["mode"]);
  run.grid = read_size(kernel.at("grid"));
  run.block = read_size(kernel.at("block"));
  run.registers = kernel.at("registers");
  run.registers_estimated = kernel.at("registers_source") == "estimate";
  run.scalar_registers = kernel.value("scalar_registers", 0U);
  run.shared_bytes = kernel.at("shared_bytes");
  run.static_shared_bytes = kernel.value("static_shared_bytes", run.shared_bytes);
  run.local_bytes = kernel.value("local_bytes", 0U);
  run.blocks_per_sm = kernel.at("blocks_per_sm");
  run.start_cycle = kernel.value("start_cycle", Cycle{0});
  run.end_cycle = kernel.value("end_cycle", Cycle{0});
  run.start_ns = kernel.value("start_ns", 0.0);
  run.end_ns = kernel.value("end_ns", run.start_ns + kernel.value("time_ns", 0.0));
  run.sampling = read_sampling(kernel, run.grid.count());
  return run;
}

Annotation read_annotation(const json& object, Annotation::Kind kind, const char* time) {
  return {kind,
          object.at("name"),
          object.value("domain", ""),
          object.at("thread"),
          object.value("parent", 0U),
          object.value(time, 0.0)};
}

NamedRange read_range(const json& range) {
  const auto* kind = std::ranges::find(kRangeKindNames, range.at("kind").get<std::string>());
  if (kind == kRangeKindNames.end()) throw std::runtime_error("a range has an unknown kind");
  return {read_annotation(range, static_cast<Annotation::Kind>(kind - kRangeKindNames.begin()), "start_ns"),
          range.at("ended") ? std::optional(range.value("end_ns", 0.0)) : std::nullopt, range.at("kernels")};
}

/// Takes each item of the long arrays as it is parsed, since a tree of them all would be ten times the file's size.
class Reader {
 public:
  Report read(std::istream& file) {
    const json head = json::parse(file, std::bind_front(&Reader::keeps, this));
    check_format(head.at("format"));
    const RunSettings settings = read_settings(head);
    Report report(settings, metric_set(head, settings), {},
                  {head.at("command"), if_present<int>(head, "exit_status"), {}});
    report.error = if_present<std::string>(head, "error");
    report.deadlocked = report.error && head.value("deadlock", false);
    report.race = if_present<std::string>(head, "not_reproducible_because");
    report.warnings = head.at("warnings");
    const json& totals = head.at("totals");
    report.totals = {totals.value("cycles", Cycle{0}), totals.value("time_ns", 0.0),
                     if_present<double>(totals, "energy_j"), if_present<double>(totals, "unattributed_energy_j")};
    report.kernels.reserve(kernels_.size());
    for (; !kernels_.empty(); kernels_.pop_front()) report.add_kernel(std::move(kernels_.front()));
    report.functions = std::move(functions_);
    report.ranges = std::move(ranges_);
    report.marks = std::move(marks_);
    report.transfers = std::move(transfers_);
    report.api_calls = std::move(api_calls_);
    report.samples = samples_.finish(head.value("sample_counters", json::array()));
    if (report.mixed() && !report.samples.empty()) report.totals.time_ns = report.samples.back().end_ns;
    price(report);
    for (const NamedRange& range : report.ranges) std::ignore = report.usage_of(range);  // Checks its kernels.
    return report;
  }

 private:
  static void check_format(const json& format) {
    if (format == kFormat) return;
    throw std::runtime_error(
        fmt::format("its format is {}, and this Warpline reads format {}", format.dump(), kFormat));
  }

  [[nodiscard]] MetricSet metric_set(const json& head, const RunSettings& settings) const {
    const json set = head.value("metric_set", json::object());
    Knowledge known(settings.mode);
    if (stored_counters_) known.counters &= *stored_counters_;
    known.replace(read_replaced(head));
    if (set.empty()) return MetricSet::for_run(MetricCatalog(settings.gpu, known));
    return {MetricCatalog::restore(settings.gpu, known, set.at("definitions").get<std::string>()), set.at("names"),
            set.at("requested"), set.contains("filter") ? read_filter(set["filter"]) : DispatchFilter{}};
  }

  bool keeps(int depth, json::parse_event_t event, json& value) {
    using Event = json::parse_event_t;
    if (depth > kMaxDepth) throw std::runtime_error(fmt::format("it is nested too deeply; the limit is {}", kMaxDepth));
    if (depth == 1 && event == Event::key) field_ = value;
    if (depth == 1 && event == Event::value && field_ == "format") check_format(value);
    if (depth != 2 || (event != Event::object_end && event != Event::array_end)) return true;
    if (field_ == "kernels") {
      take_kernel(value);
    } else if (field_ == "samples") {
      samples_.read(value);
    } else if (field_ == "functions") {
      functions_.push_back(read_function(value));
    } else if (field_ == "ranges") {
      ranges_.push_back(read_range(value));
    } else if (field_ == "marks") {
      marks_.push_back(read_annotation(value, Annotation::Kind::mark, "time_ns"));
    } else if (field_ == "transfers") {
      transfers_.push_back(read_transfer(value));
    } else if (field_ == "api_calls") {
      read_api_call(value, api_calls_);
    } else {
      return field_ != "streams";  // They are sums of the kernels.
    }
    return false;
  }

  void take_kernel(const json& object) {
    const KernelId last_id = kernels_.empty() ? kNoKernel : kernels_.back().run.id;
    KernelResult& kernel = kernels_.emplace_back();
    kernel.run = read_run(object);
    if (kernel.run.id <= last_id) throw std::runtime_error("its kernels are not in the order of their ids");
    kernel.usage.launches = 1;
    kernel.usage.energy_j = if_present<double>(object, "energy_j");
    Activity& activity = kernel.usage.activity;
    activity.cycles = object.value("cycles", Cycle{0});
    activity.time_ns = object.value("time_ns", 0.0);
    activity.launch = launch_facts(kernel.run);
    read_counts(object, activity);
    if (!stored_counters_ && kernel.run.mode == Mode::timed) stored_counters_ = stored_counters(object);
  }

  std::string field_;
  std::optional<std::bitset<kCounterCount>> stored_counters_;
  std::deque<KernelResult> kernels_;
  SampleReader samples_;
  std::vector<FunctionProfile> functions_;
  std::vector<NamedRange> ranges_;
  std::vector<Annotation> marks_;
  std::vector<Transfer> transfers_;
  ApiCalls api_calls_;
};

}  // namespace

std::filesystem::path record_path(const std::filesystem::path& file_or_folder) {
  return is_directory(file_or_folder) ? file_or_folder / kRecordFile : file_or_folder;
}

Report read_report(const std::filesystem::path& file_or_folder) {
  const std::filesystem::path path = record_path(file_or_folder);
  std::ifstream file(path);
  if (!file) throw file_error("read", path);
  try {
    return Reader().read(file);
  } catch (const std::exception& error) {
    throw std::runtime_error(fmt::format("{} is no report that can be read: {}", path.string(), error.what()));
  }
}

}  // namespace warpline
