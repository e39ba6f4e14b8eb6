#include "warpline/sm/sub_core.h"

#include <cmath>

namespace warpline {

SubCore::SubCore(const SmConfig& config, Agenda& agenda)
    : agenda_(agenda), scheduler_(warp_schedulers().make(config.scheduler)) {
  for (std::size_t unit = 0; unit < isa::kUnitCount; ++unit) {
    occupancy_[unit] = static_cast<std::uint16_t>(std::ceil(config.resources.warp_width / config.units[unit].lanes));
  }
}

void SubCore::admit(Warp& warp) {
  warp.slot = std::countr_one(taken_);
  taken_ |= bit(warp.slot);
  warps_[warp.slot] = &warp;
  scheduler_->warp_started(warp.slot);
}

void SubCore::release_all() {
  taken_ = ready_ = beyond_horizon_ = 0;
  wants_ = {};
  waking_ = {};
  stalls_ = {};
  passed_over_ = {};
}

bool SubCore::withdraw(const Warp& warp) {
  const SlotMask others = ~bit(warp.slot);
  SlotMask& wanting = wants_[static_cast<std::size_t>(warp.next->unit)];
  if ((wanting & ~others) == 0) return false;
  wanting &= others;
  ready_ &= others;
  beyond_horizon_ &= others;
  for (SlotMask& waking : waking_) waking &= others;
  return true;
}

void SubCore::postpone_early_warps(Cycle now) {
  const SlotMask early = ready_ & beyond_horizon_;
  ready_ &= ~early;
  beyond_horizon_ &= ~early;
  for_each_bit(early, [&](unsigned slot) { enqueue(*warps_[slot], cycle_of(warps_[slot]->scoreboard.due()), now); });
}

}  // namespace warpline
