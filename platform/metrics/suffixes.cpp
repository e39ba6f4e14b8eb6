#include "warpline/metrics/suffixes.h"

#include <algorithm>
#include <array>
#include <span>

#include "warpline/metrics/words.h"

namespace warpline::metrics {
namespace {

/// In a formula, $B is the base's name, $R that with its roll-up, $U the hardware unit with which the name begins,
/// $N the number of its instances, and $E and $P the base's own formula and peak. In a unit, $ is the base's.
struct Rule {
  std::string_view suffix;
  std::string_view formula;
  std::string_view unit;
};

struct RollUp {
  std::string_view suffix;
  std::string_view formula;
  std::string_view formula_of_equals;  // If all instances have one value.
  std::string_view peak;
};

constexpr std::array kRollUps{
    RollUp{".avg", "$B.sum / $N", "$E", "$P"},
    RollUp{".max", "max($B, $N)", "$E", "$P"},
    RollUp{".min", "min($B, $N)", "$E", "$P"},
    RollUp{".sum", "$E", "$N * ($E)", "$N * ($P)"},
};

constexpr std::string_view kPeak = ".peak_sustained";

/// A throughput has only the first two.
constexpr std::array kSubMetrics{
    Rule{".pct_of_peak_sustained_active", "100 * $R / $R.peak_sustained_active", "%"},
    Rule{".pct_of_peak_sustained_elapsed", "100 * $R / $R.peak_sustained_elapsed", "%"},
    Rule{kPeak, "", "$/cycle"},
    Rule{".peak_sustained_active", "$R.peak_sustained * $U__cycles_active.avg", "$"},
    Rule{".peak_sustained_active.per_second", "1e9 * $R.peak_sustained_active / time_ns", "$/s"},
    Rule{".peak_sustained_elapsed", "$R.peak_sustained * $U__cycles_elapsed.avg", "$"},
    Rule{".peak_sustained_elapsed.per_second", "1e9 * $R.peak_sustained_elapsed / time_ns", "$/s"},
    Rule{".per_cycle_active", "$R / $U__cycles_active.avg", "$/cycle"},
    Rule{".per_cycle_elapsed", "$R / $U__cycles_elapsed.avg", "$/cycle"},
    Rule{".per_second", "1e9 * $R / time_ns", "$/s"},
};

constexpr std::array kRatioRules{
    Rule{".max_rate", "$P", "$"},
    Rule{".pct", "100 * $B.ratio / $B.max_rate", "%"},
    Rule{".ratio", "$E", "$"},
};

std::span<const Rule> rules_of(const Definition& base) {
  if (base.kind == Definition::ratio) return kRatioRules;
  return std::span(kSubMetrics).first(base.kind == Definition::counter ? kSubMetrics.size() : 2);
}

std::string fill(std::string_view pattern, const Definition& base, std::string_view roll_up) {
  std::string text;
  text.reserve(pattern.size() + 2 * base.name.size() + 8);
  for (std::size_t mark = 0; (mark = pattern.find('$')) != std::string_view::npos; pattern.remove_prefix(mark + 2)) {
    text += pattern.substr(0, mark);
    const char what = pattern[mark + 1];
    if (what == 'B' || what == 'R') text += base.name;
    if (what == 'R') text += roll_up;
    if (what == 'U') text += base.name.substr(0, base.name.find("__"));
    if (what == 'N') (text += "instances.") += base.per;
    if (what == 'E') text += base.each.empty() ? base.expr : base.each;
    if (what == 'P') text += base.peak;
  }
  return text += pattern;
}

std::string unit_of(const Rule& rule, const Definition& base) {
  if (!rule.unit.starts_with('$')) return std::string(rule.unit);
  const std::string_view per = rule.unit.substr(1);
  if (!base.cycle_unit.empty() && per == "/cycle") return std::string(base.cycle_unit);
  if (base.unit == "cycle" && per == "/cycle") return "";
  if (base.unit == "cycle" && per == "/s") return "hz";
  return std::string(base.unit.empty() && !per.empty() ? "1" : base.unit).append(per);
}

std::string highest_part(const Definition& throughput, std::string_view suffix) {
  std::string formula = "greatest(";
  for (const std::string_view part : split(throughput.parts, ' ')) ((formula += part) += suffix) += ", ";
  return formula.replace(formula.size() - 2, 2, ")");
}

std::string_view usual_suffix(const Definition& base) {
  if (base.kind == Definition::counter) return ".sum";
  return base.kind == Definition::ratio ? ".ratio" : kPercentOfPeak;
}

}  // namespace

std::optional<Derived> derive(const Definition& base, std::string_view suffix) {
  RollUp roll_up{};
  if (base.kind != Definition::ratio) {
    const auto found = std::ranges::find(kRollUps, suffix.substr(0, 4), &RollUp::suffix);
    if (found == kRollUps.end()) return std::nullopt;
    roll_up = *found;
  }
  const std::string_view rest = suffix.substr(roll_up.suffix.size());
  if (rest.empty() && base.kind == Definition::counter) {
    return Derived{fill(base.each.empty() ? roll_up.formula : roll_up.formula_of_equals, base, ""),
                   std::string(base.unit)};
  }
  const std::span<const Rule> rules = rules_of(base);
  const auto rule = std::ranges::find(rules, rest, &Rule::suffix);
  if (rule == rules.end()) return std::nullopt;
  if (base.kind == Definition::throughput) return Derived{highest_part(base, suffix), "%"};
  return Derived{fill(rest == kPeak ? roll_up.peak : rule->formula, base, roll_up.suffix), unit_of(*rule, base)};
}

std::vector<std::string> names_of(const Definition& definition, Suffixes which) {
  if (which == Suffixes::listed && definition.listed == "no") return {};
  if (definition.kind == Definition::metric) return {std::string(definition.name)};

  std::vector<std::string> names;
  const auto add = [&](std::string_view first, std::string_view second) {
    (names.emplace_back(definition.name) += first) += second;
  };
  if (which == Suffixes::listed) {
    const std::string_view listed = definition.listed.empty() ? usual_suffix(definition) : definition.listed;
    for (const std::string_view suffix : split(listed, ' ')) add(suffix, "");
  } else if (definition.kind == Definition::ratio) {
    for (const Rule& rule : kRatioRules) add(rule.suffix, "");
  } else {
    for (const RollUp& roll_up : kRollUps) {
      if (definition.kind == Definition::counter) add(roll_up.suffix, "");
      if (definition.kind == Definition::counter && which == Suffixes::first_level) continue;
      for (const Rule& rule : rules_of(definition)) add(roll_up.suffix, rule.suffix);
    }
  }
  return names;
}

}  // namespace warpline::metrics
