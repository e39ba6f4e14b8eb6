// What the lines of AccelWattch's and GPUWattch's power reports stand for in Warpline's model.
#pragma once

#include <string_view>
#include <vector>

#include "warpline/core/counters.h"
#include "warpline/power/components.h"

namespace warpline {

/// Labels are spelled as in the originals, most with a comma. One with nothing behind it is always 0.
struct PowerLabels {
  struct Power {
    std::string_view label;
    std::vector<Component> components = {};  // Each is under exactly one label.
  };
  struct Activity {
    std::string_view label;
    std::vector<Counter> added = {};
    std::vector<Counter> subtracted = {};
  };

  std::vector<Power> powers;
  std::vector<Activity> activities;
  bool has_totals = false;  // Of the activities; and with them, threads_per_warp.
  std::string_view gap;     // Between blocks.
};

PowerLabels accelwattch_labels();
PowerLabels gpuwattch_labels();

}  // namespace warpline
