#include "warpline/power/energy.h"

#include <algorithm>

namespace warpline {

void Energy::Extremes::include(const Extremes& other) {
  min_w = std::min(min_w, other.min_w);
  max_w = std::max(max_w, other.max_w);
}

void Energy::Extremes::raise(double watts) {
  min_w += watts;
  max_w += watts;
}

void Energy::add_sample(const Joules& joules, double span_ns) {
  const auto level = [per_second = 1e9 / span_ns](double energy_j) {
    return Extremes{energy_j * per_second, energy_j * per_second};
  };
  time_ns_ += span_ns;
  joules_.add(joules);
  total_.include(level(joules.total()));
  for (std::size_t i = 0; i < kComponentCount; ++i) by_component_[i].include(level(joules.values[i]));
}

void Energy::add_late(const Joules& joules) {
  joules_.add(joules);
  if (time_ns_ == 0) return;
  const double per_second = 1e9 / time_ns_;
  total_.raise(joules.total() * per_second);
  for (std::size_t i = 0; i < kComponentCount; ++i) by_component_[i].raise(joules.values[i] * per_second);
}

Energy& Energy::operator+=(const Energy& other) {
  time_ns_ += other.time_ns_;
  joules_.add(other.joules_);
  total_.include(other.total_);
  for (std::size_t i = 0; i < kComponentCount; ++i) by_component_[i].include(other.by_component_[i]);
  return *this;
}

PowerFigures Energy::total() const { return figures(joules_.total(), total_); }

PowerFigures Energy::of(Component component) const {
  return figures(joules_[component], by_component_[static_cast<std::size_t>(component)]);
}

PowerFigures Energy::figures(double energy_j, const Extremes& extremes) const {
  if (time_ns_ == 0) return {.energy_j = energy_j};
  const double seconds = time_ns_ * 1e-9;
  const double avg_w = energy_j / seconds;
  // Where power is level, rounding can leave the mean just outside.
  return {energy_j, avg_w, std::min(extremes.min_w, avg_w), std::max(extremes.max_w, avg_w), energy_j * seconds};
}

}  // namespace warpline
