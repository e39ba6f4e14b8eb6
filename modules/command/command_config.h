#pragma once

#include <cstdint>

#include "warpline/core/parameters.h"

namespace warpline {

struct CommandConfig {
  double packet_ns = 100;
  double launch_ns = 1500;
  std::uint32_t kernel_start_cycles = 1000;
  std::uint32_t kernel_end_cycles = 700;
  std::uint32_t max_kernels = 128;
  std::uint32_t blocks_per_cycle = 1;
  std::uint32_t copy_engines = 2;
  double copy_ns = 1200;
  double host_link_gb_per_s = 12.35;
  double copy_dram_efficiency = 0.88;

  void declare(Parameters parameters);
};

}  // namespace warpline
