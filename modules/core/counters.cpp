#include "warpline/core/counters.h"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

namespace warpline {
namespace {

const std::vector<std::string>& all_names() {
  static const auto kNames = [] {
    std::vector<std::string> names(kScalarCounterNames.begin(), kScalarCounterNames.end());
    for (const CounterTable& family : kCounterFamilies) {
      for (const std::string_view row : family.rows) {
        for (const std::string_view column : family.columns) {
          names.emplace_back(family.name).append("_").append(row).append("_").append(column);
        }
      }
    }
    return names;
  }();
  return kNames;
}

auto place_of(const InstanceCounts::Entry& entry) { return std::pair(entry.counter, entry.instance); }

}  // namespace

std::string_view counter_name(Counter counter) { return all_names()[static_cast<std::size_t>(counter)]; }

std::optional<Counter> counter_named(std::string_view name) {
  static const auto kByName = [] {
    std::unordered_map<std::string_view, Counter> counters;
    for (std::size_t i = 0; i < kCounterCount; ++i) counters.emplace(all_names()[i], static_cast<Counter>(i));
    return counters;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? std::nullopt : std::optional(found->second);
}

Scope scope_of(Counter counter) {
#define WARPLINE_COUNTER_SCOPE(scope, name) Scope::scope,
  static constexpr std::array kScalarScopes{WARPLINE_COUNTERS(WARPLINE_COUNTER_SCOPE)};
  const auto index = static_cast<std::size_t>(counter);
  if (index < kScalarCounterCount) return kScalarScopes[index];
  return std::ranges::upper_bound(kCounterFamilies, index, {}, &CounterTable::end)->scope;
}

std::span<const InstanceCounts::Entry> InstanceCounts::of(Counter counter) const {
  return {std::ranges::lower_bound(entries, counter, {}, &Entry::counter),
          std::ranges::upper_bound(entries, counter, {}, &Entry::counter)};
}

void InstanceCounts::sort() { std::ranges::sort(entries, {}, place_of); }

InstanceCounts& InstanceCounts::operator+=(const InstanceCounts& other) {
  if (other.entries.empty()) return *this;
  std::vector<Entry> both(entries.size() + other.entries.size());
  std::ranges::merge(entries, other.entries, both.begin(), {}, place_of, place_of);
  entries.clear();
  for (const Entry& entry : both) {
    if (!entries.empty() && place_of(entries.back()) == place_of(entry)) {
      entries.back().count += entry.count;
    } else {
      entries.push_back(entry);
    }
  }
  return *this;
}

}  // namespace warpline
