// A table and a GPU whose energies can be worked out by hand.
#pragma once

#include <gmock/gmock.h>

#include "warpline/power/power_config.h"

namespace warpline::test {

constexpr double kIdleW = 10 + 4 * 0.5 + 2 * 1.5 + 8 * 0.625;  // 20 W.
constexpr double kClockW = 4 * 250e-12 * 1000e6;               // 1 W at 1000 MHz.
constexpr double kFmaJ = 5e-12;
constexpr double kSectorJ = 1000e-12;

constexpr PoweredShape kShape{{.l2_kib = 2048, .sm_count = 4}, /*dram_channels=*/8, /*refresh_interval_ns=*/4000};

inline double& event_pj(PowerConfig& config, Counter counter) {
  return config.event_pj[static_cast<std::size_t>(counter)];
}

inline PowerConfig round_table() {
  PowerConfig config{.board_w = 10,
                     .sm_leakage_w = 0.5,
                     .l2_leakage_w_per_mib = 1.5,
                     .dram_channel_w = 0.625,
                     .sm_clock_pj = 250,
                     .reference = kShape.sizes};
  event_pj(config, Counter::lanes_fp32) = 5;
  event_pj(config, Counter::dram_write_sectors) = 1000;
  return config;
}

inline auto about(double expected) { return testing::DoubleNear(expected, expected * 1e-9); }

}  // namespace warpline::test
