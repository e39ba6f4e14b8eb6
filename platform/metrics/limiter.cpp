#include "warpline/metrics/limiter.h"

#include <algorithm>

#include "warpline/metrics/dictionary.h"

namespace warpline {

Limiter::Limiter(const MetricCatalog& catalog) : parts_(catalog, catalog.select("breakdown:busiest_unit")) {
  for (const std::string& name : parts_.names()) {
    const metrics::Definition* part = catalog.dictionary().base(name.substr(0, name.find('.')));
    const std::string_view unit = part == nullptr || part->limiter.empty() ? std::string_view(name) : part->limiter;
    unit_of_part_.push_back(std::ranges::find(units_, unit) - units_.begin());
    if (unit_of_part_.back() == units_.size()) units_.emplace_back(unit);
    knows_every_part_ = knows_every_part_ && parts_.knowable(unit_of_part_.size() - 1);
  }
}

std::optional<Limit> Limiter::of(const Activity& activity) const {
  if (!knows_every_part_) return std::nullopt;
  const std::vector<Value> percents = parts_.evaluate(activity);
  const std::size_t highest = std::ranges::max_element(percents) - percents.begin();
  if (percents[highest].value_or(0) == 0) return std::nullopt;
  return Limit{units_[unit_of_part_[highest]], parts_.names()[highest], *percents[highest]};
}

std::vector<Value> Limiter::percents(const Activity& activity) const {
  std::vector<Value> of_units(units_.size());
  if (!knows_every_part_) return of_units;
  const std::vector<Value> of_parts = parts_.evaluate(activity);
  for (std::size_t i = 0; i < of_parts.size(); ++i) {
    of_units[unit_of_part_[i]] = std::max(of_units[unit_of_part_[i]], of_parts[i]);
  }
  return of_units;
}

}  // namespace warpline
