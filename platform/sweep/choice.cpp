#include "warpline/sweep/choice.h"

#include <fmt/core.h>

#include <span>

#include "warpline/report/figure_text.h"

namespace warpline::sweep {
namespace {

constexpr std::size_t kMostWorkloadsDescribed = 10;

/// Empty if it meets them all.
std::string broken_constraint(const Sweep& sweep, const Result& result) {
  const auto operand = [&](const std::string& side) {
    const std::optional<Figure> figure = figure_named(side);
    return figure ? result.figures[*figure] : as_number(side);
  };
  for (const Constraint& constraint : sweep.result_constraints) {
    const std::optional<double> left = operand(constraint.left);
    const std::optional<double> right = operand(constraint.right);
    if (!left || !right) return "it has no " + (left ? constraint.right : constraint.left);
    if (!constraint.holds(*left, *right)) return "it breaks " + constraint.text();
  }
  return "";
}

/// Null if none that went well has the figure.
const Run* with_least(std::span<const Run> runs, Figure figure) {
  const Run* best = nullptr;
  for (const Run& run : runs) {
    if (run.result.status != Status::ok || !run.result.figures[figure]) continue;
    if (best == nullptr || run.result.figures[figure] < best->result.figures[figure]) best = &run;
  }
  return best;
}

std::string line_for(const Sweep& sweep, const Run& run, const char* merit) {
  const std::string point = describe(sweep.points[run.point]);
  std::string line = fmt::format("{} {} {}: kernels take", sweep.workloads[run.workload].name, merit,
                                 point.empty() ? "on the GPU as it is" : "at " + point);
  const auto& figures = run.result.figures;
  if (const auto time = figures[kKernelTime]) line += ' ' + seconds_text(*time);
  if (const auto energy = figures[kKernelEnergy]) line += " and " + joules_text(*energy);
  if (const auto power = figures[kKernelPower]) line += ", at " + watts_text(*power);
  return line;
}

}  // namespace

void exclude_by_results(const Sweep& sweep, Plan& plan) {
  for (Run& run : plan.runs) {
    if (run.result.status != Status::ok) continue;
    if (std::string reason = broken_constraint(sweep, run.result); !reason.empty()) {
      run.result.status = Status::excluded;
      run.result.reason = std::move(reason);
    }
  }
}

std::vector<std::string> describe_best_points(const Sweep& sweep, const Plan& plan) {
  const std::size_t points = sweep.points.size();
  std::vector<std::string> lines;
  if (points < 2 || sweep.workloads.size() > kMostWorkloadsDescribed) return lines;
  for (std::size_t workload = 0; workload < sweep.workloads.size(); ++workload) {
    const auto runs = std::span(plan.runs).subspan(workload * points, points);
    if (const Run* run = with_least(runs, kKernelTime)) lines.push_back(line_for(sweep, *run, "is fastest"));
    if (const Run* run = with_least(runs, kKernelEnergy)) lines.push_back(line_for(sweep, *run, "uses least energy"));
  }
  return lines;
}

}  // namespace warpline::sweep
