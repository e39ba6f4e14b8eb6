// The results of a run. report.json, kernels.csv and the summary are views of this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "warpline/metrics/limiter.h"
#include "warpline/metrics/metric_set.h"
#include "warpline/power/energy.h"
#include "warpline/report/run_record.h"
#include "warpline/report/run_settings.h"

namespace warpline {

inline constexpr const char* kMixedMode = "mixed";
inline constexpr const char* kSampledMode = "sampled";

struct MainStall {
  std::string_view reason;
  double percent = 0;  // Of the kernel's slots, used ones included.
};

/// Of a part of a kernel that has `kernel_slots` in all. None if the part left no slot empty.
std::optional<MainStall> main_stall_of(const InstructionCounts& part, std::uint64_t kernel_slots);

/// What one launch used, or the sum over several.
struct Usage {
  std::size_t launches = 0;
  Activity activity;
  Value energy_j;
  std::optional<Energy> energy = {};  // Absent too if the report has no samples.
  double error_cycles = 0;            // By how many its cycles may be off. It is 0 unless some are estimated.

  /// False if any of the launches was functional, which leaves only instruction counts.
  [[nodiscard]] bool timed() const { return activity.mode == Mode::timed; }
  /// The error bar of its cycles, time and energy, if they are estimates.
  [[nodiscard]] Value error_pct() const;
  /// Keeps energy_j in step.
  void set_energy(const Energy& spent);
  Usage& operator+=(const Usage& other);
  [[nodiscard]] Value avg_power_w() const;
  /// What left the most issue slots empty, if any were.
  [[nodiscard]] std::optional<MainStall> main_stall() const;
};

struct KernelResult {
  KernelRun run;
  Usage usage;
};

/// The program's side of a run.
struct Outcome {
  std::vector<std::string> command;
  std::optional<int> exit_status;      // Absent unless it exited by itself.
  std::optional<std::string> stopped;  // Why it did not start or did not reach its end.
};

struct Report {
  Report(RunSettings run_settings, MetricSet metric_set, RunRecord record, Outcome run_outcome);

  [[nodiscard]] bool timed() const { return settings.mode == Mode::timed; }
  [[nodiscard]] bool timed(const Usage& usage) const { return timed() && usage.timed(); }
  /// False while a functional kernel ran. Such a sample has no energy, and not all of its counts.
  [[nodiscard]] bool timed(const Sample& sample) const;
  /// A timed run in which some kernels were functional. Its totals are as unknown as those of a functional run.
  [[nodiscard]] bool mixed() const { return timed() && !all_kernels.timed(); }
  [[nodiscard]] const char* mode_text() const;
  /// The error bar of the totals, if they are estimates.
  [[nodiscard]] Value error_pct() const;
  /// Of the totals.
  [[nodiscard]] Value avg_power_w() const;
  /// Null if it is not there.
  [[nodiscard]] const KernelResult* kernel(KernelId id) const;
  [[nodiscard]] bool complete() const { return !error; }
  /// The parts that were a user's modules. Their counts are unknown, and no energy includes theirs.
  [[nodiscard]] const PartSet& replaced() const { return metrics.catalog().knowledge().replaced; }
  /// Of the kernels that were launched in a range.
  [[nodiscard]] Usage usage_of(const NamedRange& range) const;
  /// Adds it to its stream and to the sum of all too. Kernels come in the order of their ids.
  void add_kernel(KernelResult kernel);

  RunSettings settings;
  MetricSet metrics;
  Limiter limiter;
  Outcome outcome;
  std::optional<std::string> error;  // Why the results are incomplete.
  bool deadlocked = false;
  std::vector<std::string> warnings;
  std::optional<std::string> race;  // Why another run may differ.

  Totals totals;
  Usage all_kernels;
  std::vector<KernelResult> kernels;  // In the order in which they started.
  std::map<std::uint32_t, Usage> streams;
  std::vector<FunctionProfile> functions;  // By id. There are none in functional mode.
  std::vector<NamedRange> ranges;
  std::vector<Annotation> marks;
  std::vector<Transfer> transfers;  // In the order in which they started.
  ApiCalls api_calls;

  std::vector<Sample> samples;  // None is empty. There are none in functional mode.
  std::optional<Energy> board;  // Of all samples, unless the run is mixed.
  Joules unattributed;

 private:
  void append(ProcessRecord process);
  void append_functions(const ProcessRecord& process, std::uint32_t last_id);
  void append_annotations(const ProcessRecord& process, KernelId last_kernel);
  void append_transfers(const ProcessRecord& process);
};

}  // namespace warpline
