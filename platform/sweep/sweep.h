// A sweep file, read and expanded to its points. docs/sweeps.md describes the format.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "warpline/report/run_settings.h"

namespace warpline::sweep {

/// Swept like a config key, it chooses the GPU that the others change.
inline constexpr const char* kGpuKey = "gpu";
inline constexpr const char* kAreaName = "area_mm2_estimate";

struct Setting {
  std::string key;
  std::string value;
  int line = 0;
};

using Point = std::vector<Setting>;

struct Workload {
  std::string name;
  std::vector<std::string> command;
  std::filesystem::path folder;  // Where it runs.
  std::vector<std::filesystem::path> inputs = {};
  std::vector<Setting> environment = {};
  int line = 0;
};

struct Constraint {
  std::string left;
  std::string relation;
  std::string right;
  int line = 0;

  [[nodiscard]] bool holds(double left_value, double right_value) const;
  [[nodiscard]] std::string text() const { return left + ' ' + relation + ' ' + right; }
};

struct Sweep {
  std::filesystem::path file;    // As messages name it.
  std::filesystem::path folder;  // From which its paths count.
  Setting gpu;
  Point fixed;
  std::vector<Workload> workloads;
  std::vector<Point> points;
  std::vector<std::string> keys;               // Those that any point sets, in the order of their first use.
  std::vector<Constraint> constraints;         // Each side is a number, a config key or the area.
  std::vector<Constraint> result_constraints;  // Each side is a number or a figure.
  bool skips_impossible = false;

  Mode mode = Mode::timed;
  bool sampled = false;
  std::optional<Cycle> max_cycles;
  std::optional<double> timeout_s;
  std::optional<PlatformChoice> platform;
  std::vector<std::string> metrics;
  int metrics_line = 0;
  std::vector<std::filesystem::path> metric_files;

  /// Throws, with the file and this line before the message.
  [[noreturn]] void fail(int line, const std::string& message) const;
};

/// Checks the file's form, but not what it says of configs and programs. Throws, naming the line.
Sweep read_sweep(const std::filesystem::path& file, const std::filesystem::path& folder);

/// Empty unless all of the text is a finite number.
std::optional<double> as_number(std::string_view text);

}  // namespace warpline::sweep
