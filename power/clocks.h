#pragma once

namespace warpline {

/// The NoC and the L2 follow the core clock.
struct Clocks {
  double core_mhz = 0;
  double memory_mhz = 0;
};

}  // namespace warpline
