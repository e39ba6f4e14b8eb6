#pragma once

#include <array>

#include "warpline/core/counters.h"
#include "warpline/core/parameters.h"

namespace warpline {

/// The values come from an energy table in configs/energy/.
struct PowerConfig {
  bool enabled = true;
  double sample_ns = 5000;
  double board_w = 0;
  double sm_leakage_w = 0;
  double l2_leakage_w_per_mib = 0;
  double dram_channel_w = 0;
  double sm_clock_pj = 0;
  std::array<double, kScalarCounterCount> event_pj{};  // By Counter.

  /// What these events cost.
  [[nodiscard]] double dynamic_energy_j(const Counters& counters) const;

  void declare(Parameters parameters);
  void validate() const;
};

}  // namespace warpline
