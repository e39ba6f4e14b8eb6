// What became of one workload at one point.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "warpline/sweep/digest.h"

namespace warpline::sweep {

enum class Status : std::uint8_t { ok, failed, timeout, excluded, pending };
inline constexpr std::array kStatusNames{"ok", "failed", "timeout", "excluded", "pending"};
constexpr const char* name_of(Status status) { return kStatusNames[static_cast<std::size_t>(status)]; }

enum Figure : std::uint8_t {
  kCycles,
  kTime,
  kEnergy,
  kKernelCycles,
  kKernelTime,
  kKernelEnergy,
  kErrorBar,
  kPower,
  kKernelPower
};
inline constexpr std::array kFigureNames{"cycles",        "time_ns",        "energy_j",
                                         "kernel_cycles", "kernel_time_ns", "kernel_energy_j",
                                         "error_pct",     "avg_power_w",    "kernel_avg_power_w"};

inline std::optional<Figure> figure_named(std::string_view name) {
  const auto* found = std::ranges::find(kFigureNames, name);
  return found == kFigureNames.end() ? std::nullopt : std::optional(static_cast<Figure>(found - kFigureNames.begin()));
}

struct Result {
  Status status = Status::pending;
  std::string reason = {};
  bool is_mishap = false;  // It failed for a cause outside the point, so the next sweep tries again.
  double timeout_s = 0;    // The one that it reached.
  std::array<std::optional<double>, kFigureNames.size()> figures = {};
  std::vector<std::optional<double>> metrics = {};
  bool lacks_only_metrics = false;
  bool has_instances = false;  // Whether its report divides counts among SMs and slices.

  [[nodiscard]] bool went_wrong() const { return status == Status::failed || status == Status::timeout; }
};

/// The metrics that a sweep asks for.
struct MetricColumns {
  std::vector<std::string> names;
  Digest digest;  // Of the names and their definitions.
};

}  // namespace warpline::sweep
