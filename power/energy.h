#pragma once

#include <array>
#include <limits>

#include "warpline/power/components.h"

namespace warpline {

/// All are finite, and min_w <= avg_w <= max_w. Where no time has passed, the powers are 0.
struct PowerFigures {
  double energy_j = 0;
  double avg_w = 0;
  double min_w = 0;
  double max_w = 0;
  double energy_delay_js = 0;
};

/// What a kernel has spent, or several, or the whole board.
class Energy {
 public:
  /// Its part of one sample in which it ran.
  void add_sample(const Joules& joules, double span_ns);
  /// What it caused after its end. That counts as if it had been spent evenly while it ran.
  void add_late(const Joules& joules);
  /// As if the other ran afterwards.
  Energy& operator+=(const Energy& other);

  [[nodiscard]] const Joules& joules() const { return joules_; }
  [[nodiscard]] PowerFigures total() const;
  [[nodiscard]] PowerFigures of(Component component) const;

 private:
  struct Extremes {
    double min_w = std::numeric_limits<double>::infinity();
    double max_w = 0;

    void include(const Extremes& other);
    void raise(double watts);
  };

  [[nodiscard]] PowerFigures figures(double energy_j, const Extremes& extremes) const;

  double time_ns_ = 0;
  Joules joules_;
  Extremes total_;
  std::array<Extremes, kComponentCount> by_component_;
};

}  // namespace warpline
