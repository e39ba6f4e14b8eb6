#include "warpline/metrics/limiter.h"

#include <algorithm>

#include "warpline/metrics/dictionary.h"

namespace warpline {

Limiter::Limiter(const MetricCatalog& catalog) : parts_(catalog, catalog.select("breakdown:busiest_unit")) {
  for (const std::string& name : parts_.names()) {
    const metrics::Definition* part = catalog.dictionary().base(name.substr(0, name.find('.')));
    units_.emplace_back(part == nullptr || part->limiter.empty() ? std::string_view(name) : part->limiter);
  }
}

std::optional<Limit> Limiter::of(const Activity& activity) const {
  const std::vector<Value> percents = parts_.evaluate(activity);
  const std::size_t highest = std::ranges::max_element(percents) - percents.begin();
  if (percents[highest].value_or(0) == 0) return std::nullopt;
  return Limit{units_[highest], parts_.names()[highest], *percents[highest]};
}

}  // namespace warpline
