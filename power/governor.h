// The policy that sets the clocks. This is all that a governor of your own includes; it is C++17 and links nothing.
#pragma once

#include <cstdint>
#include <string>

#include "warpline/power/clocks.h"

namespace warpline {

struct GovernorSetup {
  Clocks lowest;  // The ends of the voltage tables.
  Clocks highest;
  std::string options;  // power.governor_options.
  double cap_w = 0;     // power.cap_w.
  double limit_c = 0;   // From here on, the power.thermal keys.
  double ambient_c = 0;
  double c_per_w = 0;
  double time_constant_s = 0;
};

/// The sample that has just closed.
struct PowerReading {
  double end_ns = 0;
  double span_ns = 0;  // Never 0.
  double power_w = 0;
  double temperature_c = 0;
  Clocks clocks;     // Those that it ran at.
  Clocks requested;  // By the config, or since then by firmware.
  std::uint32_t running_kernels = 0;
  std::uint64_t issued_instructions = 0;
  std::uint64_t dram_bytes = 0;
};

class Governor {
 public:
  virtual ~Governor() = default;
  /// The clocks from now on. One beyond its voltage table is taken as the table's end.
  virtual Clocks choose(const PowerReading& reading) = 0;
};

}  // namespace warpline

/// A library that power.governor names defines this. The caller deletes the result.
extern "C" [[gnu::visibility("default")]] warpline::Governor* warpline_make_governor(
    const warpline::GovernorSetup& setup);
