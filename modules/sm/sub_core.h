#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include "warpline/core/bits.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/warp.h"
#include "warpline/sm/warp_scheduler.h"

namespace warpline {

/// A partition of an SM: warp slots, a scheduler and one pipeline for each unit. It issues one instruction a cycle.
/// A warp that waits costs nothing: it sits in a small wheel until its operands are ready.
class SubCore {
 public:
  explicit SubCore(const SmConfig& config);

  [[nodiscard]] unsigned warp_count() const { return std::popcount(taken_); }
  /// Gives the warp a slot.
  void admit(Warp& warp);
  void release(const Warp& warp) { taken_ &= ~bit(warp.slot); }
  void release_all();

  /// Lets the warp compete for issue from `cycle`, which is after `now`. Gives the cycle in which it wakes.
  Cycle enqueue(Warp& warp, Cycle cycle, Cycle now) {
    const SlotMask slot = bit(warp.slot);
    wants_[static_cast<std::size_t>(warp.next->unit)] |= slot;
    if (cycle - now >= kHorizon) [[unlikely]] {
      warp.scoreboard.hold_until(cycle);
      cycle = now + kHorizon - 1;
      beyond_horizon_ |= slot;
    }
    waking_[cycle % kHorizon] |= slot;
    wake_cycles_ |= bit(cycle % kHorizon);
    return cycle;
  }

  /// The warp whose next instruction issues now, if any. Must be called in each cycle that busy_cycles() names.
  Warp* select(Cycle now, bool load_store_open) {
    if ((wake_cycles_ & bit(now % kHorizon)) != 0) wake(now);
    if (ready_ == 0) return nullptr;

    SlotMask blocked = load_store_open ? 0 : wants_load_store();
#pragma GCC unroll 8
    for (std::size_t unit = 0; unit < isa::kUnitCount; ++unit) {
      blocked |= wants_[unit] & -SlotMask{free_from_[unit] > now};
    }
    const SlotMask eligible = ready_ & ~blocked;
    if (eligible == 0) return nullptr;

    const unsigned slot = pick(eligible);
    const auto unit = static_cast<std::size_t>(warps_[slot]->next->unit);
    ready_ &= ~bit(slot);
    wants_[unit] &= ~bit(slot);
    free_from_[unit] = now + occupancy_[unit];
    return warps_[slot];
  }

  /// Bit i is set if there may be something to do in cycle now + 1 + i.
  [[nodiscard]] std::uint64_t busy_cycles(Cycle now, bool load_store_open) const {
    const SlotMask waiting = load_store_open ? ready_ : ready_ & ~wants_load_store();
    return std::rotr(wake_cycles_, static_cast<int>((now + 1) % kHorizon)) | std::uint64_t{waiting != 0};
  }
  [[nodiscard]] bool waits_for_load_store() const { return (ready_ & wants_load_store()) != 0; }

 private:
  static constexpr unsigned kHorizon = 64;
  static constexpr unsigned kPicksPerEpoch = 1024;

  [[nodiscard]] SlotMask wants_load_store() const { return wants_[static_cast<std::size_t>(isa::Unit::load_store)]; }

  void wake(Cycle now) {
    wake_cycles_ &= ~bit(now % kHorizon);
    ready_ |= std::exchange(waking_[now % kHorizon], 0);
    if ((ready_ & beyond_horizon_) != 0) [[unlikely]] {
      postpone_early_warps(now);
    }
  }
  void postpone_early_warps(Cycle now);

  // A warp that the policy passes over for a whole epoch goes first, or spinning warps could starve a lock's holder.
  unsigned pick(SlotMask eligible) {
    const unsigned slot = scheduler_->pick((eligible & starved_) != 0 ? eligible & starved_ : eligible);
    offered_ |= eligible;
    served_ |= bit(slot);
    starved_ &= ~bit(slot);
    if (++picks_ % kPicksPerEpoch == 0) starved_ = std::exchange(offered_, 0) & ~std::exchange(served_, 0);
    return slot;
  }

  std::uint64_t wake_cycles_ = 0;  // Which entries of `waking_` are not empty.
  SlotMask ready_ = 0;
  SlotMask beyond_horizon_ = 0;
  SlotMask taken_ = 0;
  SlotMask offered_ = 0;
  SlotMask served_ = 0;
  SlotMask starved_ = 0;
  unsigned picks_ = 0;
  std::unique_ptr<WarpScheduler> scheduler_;
  std::array<std::uint16_t, isa::kUnitCount> occupancy_{};
  std::array<SlotMask, isa::kUnitCount> wants_{};
  std::array<Cycle, isa::kUnitCount> free_from_{};
  std::array<Warp*, SmConfig::kMaxWarpsPerSubCore> warps_{};
  std::array<SlotMask, kHorizon> waking_{};
};

}  // namespace warpline
