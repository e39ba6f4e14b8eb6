// A timed run is a row of samples, with no gap. They hold everything that energy depends on.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "warpline/core/counters.h"
#include "warpline/core/types.h"
#include "warpline/power/clocks.h"
#include "warpline/power/components.h"

namespace warpline {

struct Count {
  KernelId kernel = kNoKernel;  // Who caused the events. It may have ended long before.
  Counter counter{};
  std::uint64_t events = 0;

  bool operator==(const Count&) const = default;
};

/// Of the whole board.
struct SampleEnergy {
  Joules joules;
  double temperature_c = 0;  // At the sample's end.
};

/// A stretch of time with the same clocks and the same kernels.
struct Sample {
  double start_ns = 0;
  double end_ns = 0;
  Clocks clocks = {};
  std::vector<KernelId> running = {};       // In a report, kNoKernel stands for one that never finished.
  std::vector<Count> counts = {};           // Those that are not zero, with each kernel's together.
  std::optional<SampleEnergy> energy = {};  // Absent with power off.

  [[nodiscard]] double span_ns() const { return end_ns - start_ns; }
  /// The mean power of spending `joules` in this sample.
  [[nodiscard]] double watts(double joules) const { return joules / (span_ns() * 1e-9); }

  /// On the whole chip.
  [[nodiscard]] std::uint64_t count(Counter counter) const {
    std::uint64_t events = 0;
    for (const Count& part : counts) events += part.counter == counter ? part.events : 0;
    return events;
  }
};

}  // namespace warpline
