#pragma once

#include <cstdint>
#include <string>

#include "warpline/cache/cache_config.h"
#include "warpline/command/command_config.h"
#include "warpline/core/chip_config.h"
#include "warpline/core/parameters.h"
#include "warpline/dram/dram_config.h"
#include "warpline/noc/noc_config.h"
#include "warpline/power/power_config.h"
#include "warpline/sm/sm_config.h"

namespace warpline {

/// The computer that the GPU is plugged into.
struct HostConfig {
  double api_call_ns = 1000;  // Simulated time that each call into the driver takes.
  double launch_call_ns = 0;
  std::uint32_t watchdog_ms = 500;
  bool stops_hangs = true;

  void declare(Parameters parameters);
};

struct GpuConfig {
  std::string name;
  std::string description;
  std::string isa = "ptx";
  std::uint32_t compute_capability = 70;
  bool lower_ptx = true;  // The key is ptx.lower.
  ClockConfig clocks;
  MemoryConfig memory;
  SmConfig sm;
  L1Config l1;
  NocConfig noc;
  L2Config l2;
  DramConfig dram;
  CommandConfig command;
  HostConfig host;
  PowerConfig power;

  [[nodiscard]] bool runs_gcn() const { return isa == "gcn3"; }
  [[nodiscard]] std::uint32_t l1_and_shared_kib() const {
    return l1.size_kib != 0 ? l1.size_kib : sm.resources.shared_kib;
  }
  [[nodiscard]] PoweredShape powered_shape() const;

  void declare(Parameters parameters);
  /// Throws ConfigError for a combination that cannot be built.
  void validate() const;
};

}  // namespace warpline
