#pragma once

#include <array>
#include <vector>

#include "warpline/power/power_config.h"
#include "warpline/power/sample.h"

namespace warpline {

/// One kernel's part of a sample, or with kNoKernel the part that is unattributed.
struct Charge {
  KernelId kernel = kNoKernel;
  bool running = false;
  Joules joules = {};
};

struct PricedSample {
  SampleEnergy board;
  std::vector<Charge> charges;  // They add up to the board's energy.
};

/// Prices samples: those of the running GPU, and those of a stored run under any table.
///
/// Dynamic energy goes to the kernel that caused it. Static energy goes in equal shares to the kernels that are
/// running, and is unattributed if there are none.
class EnergyModel {
 public:
  /// Keeps leakage finite if it runs away.
  static constexpr double kHottestC = 150;

  EnergyModel(PowerConfig config, const PoweredShape& shape);

  /// `start_c` is the temperature at which the sample before it ended.
  [[nodiscard]] PricedSample price(const Sample& sample, double start_c) const;
  /// If the temperature did not move.
  [[nodiscard]] Joules static_energy(const Sample& sample, double temperature_c) const;

 private:
  /// Part of an event's energy may go to a second component.
  struct EventPrice {
    Component component{};
    double joules = 0;
    Component second_component{};
    double second_joules = 0;
  };

  /// What the voltages at some clocks multiply energies by.
  struct Scales {
    Clocks clocks;
    Joules switching;
    double leakage = 1;
  };

  [[nodiscard]] const Scales& scales_at(const Clocks& clocks) const;
  [[nodiscard]] EventPrice price_of(Counter counter) const;
  [[nodiscard]] double size_factor(Component component) const;
  [[nodiscard]] double size_factor(double size, double reference) const;
  void charge_events(const Sample& sample, std::vector<Charge>& charges) const;
  [[nodiscard]] SampleEnergy heat(const Sample& sample, double dynamic_j, double start_c) const;

  PowerConfig config_;
  PoweredShape shape_;
  double idle_leakage_w_ = 0;
  std::array<EventPrice, kScalarCounterCount> prices_;
  mutable Scales scales_;  // The last that were asked for.
};

}  // namespace warpline
