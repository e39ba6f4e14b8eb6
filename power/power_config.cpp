#include "warpline/power/power_config.h"

#include <algorithm>
#include <numeric>
#include <string>

namespace warpline {

double PowerConfig::dynamic_energy_j(const Counters& counters) const {
  return std::inner_product(event_pj.begin(), event_pj.end(), counters.values.begin(), 0.0) * 1e-12;
}

void PowerConfig::declare(Parameters parameters) {
  parameters.add("enabled", enabled, "Whether energy and power are reported. Timing is the same either way.");
  parameters.add("sample_ns", sample_ns, "ns", {10, 1e9}, "The longest sample while a kernel runs.");
  parameters.add("board_w", board_w, "W", {0, 1000}, "Always drawn: regulators, fan, host link.");
  parameters.add("sm_leakage_w", sm_leakage_w, "W", {0, 100}, "Always drawn, by each SM.");
  parameters.add("l2_leakage_w_per_mib", l2_leakage_w_per_mib, "W/MiB", {0, 100}, "Always drawn, by the L2.");
  parameters.add("dram_channel_w", dram_channel_w, "W", {0, 100}, "Always drawn, by each DRAM channel.");
  parameters.add("sm_clock_pj", sm_clock_pj, "pJ", {0, 1e6}, "For each SM and core cycle while any kernel runs.");
  Parameters events = parameters.section("event_pj");
  for (std::size_t i = 0; i < kScalarCounterCount; ++i) {
    events.add(std::string(kScalarCounterNames[i]).c_str(), event_pj[i], "pJ", {0, 1e9},
               "For each count of this counter.");
  }
}

void PowerConfig::validate() const {
  if (enabled && std::ranges::max(event_pj) == 0) {
    throw ConfigError("power.enabled is true, but every power.event_pj is 0: name an energy_table or turn power off");
  }
}

}  // namespace warpline
