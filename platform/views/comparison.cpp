#include "warpline/views/comparison.h"

#include <fmt/format.h>

#include <algorithm>

#include "warpline/config/config_changes.h"
#include "warpline/report/text_table.h"
#include "warpline/report/wording.h"
#include "warpline/views/change.h"
#include "warpline/views/kernel_pairs.h"

namespace warpline {
namespace {

constexpr std::size_t kMostRows = 20;
constexpr std::size_t kMostDetailedKernels = 5;
constexpr std::size_t kMostDetails = 8;

Value if_launched(const Usage& usage, Value value) { return usage.launches > 0 ? value : std::nullopt; }

Value instructions_of(const Usage& usage) {
  return static_cast<double>(usage.activity.counters[Counter::warp_instructions]);
}

std::string label_of(const KernelPair& pair) {
  const std::string name = short_kernel_name(pair.name);
  return pair.launch == 0 ? name : fmt::format("{} #{}", name, pair.launch);
}

void add_cells(std::vector<std::string>& row, const std::vector<std::string>& cells) {
  row.insert(row.end(), cells.begin(), cells.end());
}

/// The launch's own, and those that either run reports and both can compute.
std::vector<std::string> metric_names(const Report& before, const Report& after) {
  std::vector<std::string> names{"cycles", "launch__grid_size", "launch__block_size", "launch__registers_per_thread",
                                 "launch__shared_mem_per_block"};
  for (const Report* report : {&before, &after}) {
    for (const std::string& name : report->metrics.names()) {
      const bool in_both = before.metrics.catalog().has(name) && after.metrics.catalog().has(name);
      if (in_both && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string platform_of(const Report& report) {
  const auto& platform = report.settings.platform;
  if (!platform) return "none";
  std::string text = platform->library.string();
  for (const std::string& argument : platform->arguments) (text += ' ') += argument;
  return text;
}

std::string replaced_in(const Report& report) {
  return report.replaced().empty() ? "none" : list_of(report.replaced());
}

class Comparison {
 public:
  Comparison(const Report& before, const Report& after, const ComparisonOptions& options, std::ostream& out)
      : before_(before),
        after_(after),
        options_(options),
        out_(out),
        old_metrics_(before.metrics.catalog(), metric_names(before, after)),
        new_metrics_(after.metrics.catalog(), old_metrics_.names()) {
    for (std::size_t i = 0; i < old_metrics_.names().size(); ++i)
      wordings_.push_back(wording_for(old_metrics_.describe(i).unit));
  }

  void write() {
    write_config();
    write_totals();
    const bool few = std::max(before_.kernels.size(), after_.kernels.size()) <= kMostRows;
    const std::vector<KernelPair> pairs =
        pair_kernels(before_, after_, few || options_.each_launch ? Pairing::by_launch : Pairing::by_name);
    std::vector<const KernelPair*> ranked;
    ranked.reserve(pairs.size());
    for (const KernelPair& pair : pairs) ranked.push_back(&pair);
    std::ranges::stable_sort(ranked, std::greater<>(), [this](const KernelPair* pair) {
      return std::pair(cost_of(*pair).difference(), energy_of(*pair).difference());
    });
    write_kernels(ranked);
    write_details(ranked);
  }

 private:
  [[nodiscard]] bool both_timed() const { return before_.timed() && after_.timed(); }

  /// Writes the heading and up to `most` of the rows under it.
  void write_section(TextTable table, std::size_t most) const {
    const std::size_t rows = table.size() - 1;
    const std::size_t left_out = options_.everything ? 0 : rows - std::min(rows, most);
    table.resize(table.size() - left_out);
    out_ << '\n';
    write_table(table, out_);
    if (left_out > 0) out_ << fmt::format("and {} more, which --all shows\n", with_commas(left_out));
  }

  void write_changes(std::string heading, const std::vector<Change>& changes, std::size_t most) const {
    TextTable table{{std::move(heading), "A", "B", "change"}};
    for (const Change& change : changes) add_cells(table.emplace_back(1, change.name), change.cells());
    write_section(std::move(table), most);
  }

  void write_config() const {
    TextTable table{{"config", "A", "B"}};
    for (const auto& [name, text_of] :
         {std::pair("platform", &platform_of), std::pair("replaced parts", &replaced_in)}) {
      if (text_of(before_) != text_of(after_)) table.push_back({name, text_of(before_), text_of(after_)});
    }
    for (const ConfigChange& change : config_changes(before_.settings.gpu, after_.settings.gpu)) {
      table.push_back({change.key, change.before, change.after});
    }
    if (table.size() == 1) {
      out_ << "\nThe configs are the same.\n";
    } else {
      write_section(std::move(table), kMostRows);
    }
  }

  static std::vector<Change> totals_of(const Report& report) {
    const Totals& totals = report.totals;
    const auto if_timed = [&](double value) { return report.timed(report.all_kernels) ? Value(value) : std::nullopt; };
    return {{"launches", report.kernels.size(), {}},
            {"warp instructions", instructions_of(report.all_kernels), {}},
            {"cycles", if_timed(static_cast<double>(totals.cycles)), {}},
            {"time", if_timed(totals.time_ns), {}, seconds_text},
            {"time of kernels", if_timed(report.all_kernels.activity.time_ns), {}, seconds_text},
            {"energy", totals.energy_j, {}, joules_text},
            {"energy of kernels", report.all_kernels.energy_j, {}, joules_text},
            {"power", report.avg_power_w(), {}, watts_text}};
  }

  void write_totals() const {
    std::vector<Change> changes = totals_of(before_);
    const std::vector<Change> later = totals_of(after_);
    for (std::size_t i = 0; i < changes.size(); ++i) changes[i].after = later[i].before;
    std::erase_if(changes, [](const Change& change) { return !change.before && !change.after; });
    write_changes("whole run", changes, changes.size());
  }

  [[nodiscard]] Change cost_of(const KernelPair& pair) const {
    const auto cost = [this](const Usage& usage) {
      if (!both_timed()) return if_launched(usage, instructions_of(usage));
      return usage.timed() ? if_launched(usage, usage.activity.time_ns) : std::nullopt;
    };
    return {both_timed() ? "time" : "instructions", cost(pair.before), cost(pair.after),
            both_timed() ? seconds_text : number_text};
  }

  static Change energy_of(const KernelPair& pair) {
    return {"energy", pair.before.energy_j, pair.after.energy_j, joules_text};
  }

  void write_kernels(const std::vector<const KernelPair*>& pairs) const {
    if (pairs.empty()) return;
    const bool with_energy = std::ranges::any_of(
        pairs, [](const KernelPair* pair) { return pair->before.energy_j || pair->after.energy_j; });
    const std::string cost = cost_of(*pairs.front()).name;
    TextTable table{{"kernel", "launches", cost + " A", cost + " B", "change"}};
    if (with_energy) add_cells(table.front(), {"energy A", "energy B", "change"});
    for (const KernelPair* pair : pairs) {
      std::string launches = with_commas(pair->before.launches);
      if (pair->after.launches != pair->before.launches) launches += " -> " + with_commas(pair->after.launches);
      table.push_back({label_of(*pair), launches});
      add_cells(table.back(), cost_of(*pair).cells());
      if (with_energy) add_cells(table.back(), energy_of(*pair).cells());
    }
    write_section(std::move(table), kMostRows);
  }

  /// What the table of kernels leaves out, if it has changed.
  [[nodiscard]] std::vector<Change> details_of(const KernelPair& pair) const {
    const Usage& old_usage = pair.before;
    const Usage& new_usage = pair.after;
    std::vector<Change> changes{{"power", old_usage.avg_power_w(), new_usage.avg_power_w(), watts_text}};
    if (const Change cost = cost_of(pair); old_usage.launches != new_usage.launches && cost.known()) {
      changes.push_back({cost.name + " a launch", *cost.before / static_cast<double>(old_usage.launches),
                         *cost.after / static_cast<double>(new_usage.launches), cost.text_of});
    }
    const std::size_t leading = changes.size();
    const std::vector<Value> old_values = old_metrics_.evaluate(old_usage.activity);
    const std::vector<Value> new_values = new_metrics_.evaluate(new_usage.activity);
    for (std::size_t i = 0; i < old_values.size(); ++i) {
      changes.push_back({old_metrics_.names()[i], old_values[i], new_values[i], wordings_[i]});
    }
    std::ranges::stable_sort(changes.begin() + leading, changes.end(), std::greater<>(), &Change::weight);
    std::erase_if(changes, [](const Change& change) { return !change.known() || change.weight() == 0; });
    return changes;
  }

  void write_details(const std::vector<const KernelPair*>& pairs) const {
    std::size_t changed = 0;
    for (const KernelPair* pair : pairs) {
      if (pair->before.launches == 0 || pair->after.launches == 0) continue;
      const std::vector<Change> changes = details_of(*pair);
      if (changes.empty()) continue;
      if (++changed <= kMostDetailedKernels || options_.everything)
        write_changes(label_of(*pair), changes, kMostDetails);
    }
    if (changed > kMostDetailedKernels && !options_.everything) {
      out_ << fmt::format("\nMetrics also changed in {}, which --all shows\n",
                          counted(changed - kMostDetailedKernels, "other row"));
    }
  }

  const Report& before_;
  const Report& after_;
  const ComparisonOptions options_;
  std::ostream& out_;
  const MetricSet old_metrics_;
  const MetricSet new_metrics_;
  std::vector<Wording> wordings_;  // Of each metric.
};

}  // namespace

void write_comparison(const Report& before, const Report& after, const ComparisonOptions& options, std::ostream& out) {
  Comparison(before, after, options, out).write();
}

}  // namespace warpline
