// The parts of a board among which energy is divided.
#pragma once

#include <array>
#include <cstddef>
#include <numeric>

#include "warpline/isa/named_enum.h"

namespace warpline {

// clang-format off
#define WARPLINE_COMPONENTS(X) \
  /* Dynamic: the energy of events. */ \
  X(fetch) X(scheduler) X(register_file) \
  X(integer) X(fp32) X(fp64) X(fp16) X(special) X(tensor) X(load_store) X(texture) \
  X(pipeline)       /* What else a busy SM spends. */ \
  X(shared) X(constant) X(l1) X(noc) X(l2) X(memory_controller) X(dram) X(host_link) \
  /* Static: the energy of time passing. */ \
  X(clock)          /* Of all SMs, while any kernel runs. */ \
  X(active_leakage) /* Of the SMs that hold a block, and of the lanes at work. */ \
  X(idle_leakage)   /* Of all SMs and the L2. */ \
  X(dram_standby)   /* With refresh. */ \
  X(board)
// clang-format on

WARPLINE_NAMED_ENUM(Component, WARPLINE_COMPONENTS);
inline constexpr std::size_t kComponentCount = kComponentNames.size();
inline constexpr auto kDynamicComponentCount = static_cast<std::size_t>(Component::clock);

/// Joules, by Component.
struct Joules {
  std::array<double, kComponentCount> values{};

  double& operator[](Component component) { return values[static_cast<std::size_t>(component)]; }
  double operator[](Component component) const { return values[static_cast<std::size_t>(component)]; }
  [[nodiscard]] double total() const { return std::accumulate(values.begin(), values.end(), 0.0); }
  [[nodiscard]] double dynamic() const {
    return std::accumulate(values.begin(), values.begin() + kDynamicComponentCount, 0.0);
  }
  void add(const Joules& other, double fraction = 1) {
    for (std::size_t i = 0; i < kComponentCount; ++i) values[i] += other.values[i] * fraction;
  }
  bool operator==(const Joules&) const = default;
};

}  // namespace warpline
