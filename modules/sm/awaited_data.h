#pragma once

#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "warpline/core/bits.h"
#include "warpline/isa/kernel.h"
#include "warpline/isa/mirror.h"

namespace warpline {

/// The warps of one block whose next run has found its data absent, as it can in memory that has no DMI.
class AwaitedData {
 public:
  [[nodiscard]] isa::WarpMask waiting() const { return waiting_; }
  [[nodiscard]] isa::WarpMask& stepped() { return stepped_; }
  void stop_waiting(unsigned warp) { waiting_ &= ~bit(warp); }
  /// Those whose data has come stop waiting, and are returned.
  isa::WarpMask take_arrived() {
    const isa::WarpMask before = waiting_;
    for_each_bit(before, [this](unsigned warp) { waiting_ &= deliveries_[warp]->has_arrived ? ~bit(warp) : waiting_; });
    return before ^ waiting_;
  }

  /// Executes the warp's next run. If that must wait, gives false, and later calls `on_arrival()`.
  template <typename OnArrival>
  bool step(isa::Block& code, unsigned warp, isa::Step& step, const OnArrival& on_arrival) {
    try {
      if ((to_retry_ & bit(warp)) == 0) [[likely]] {
        code.step(warp, step);
      } else {
        retry(code, warp, step);
      }
      stepped_ |= bit(warp);
      return true;
    } catch (isa::Absent& absent) {
      step.rare = {};
      await(warp, std::move(absent.delivery), on_arrival);
      return false;
    }
  }

 private:
  [[gnu::noinline]] void retry(isa::Block& code, unsigned warp, isa::Step& step) {
    to_retry_ &= ~bit(warp);
    step.most_runs = 1;  // The delivery vouches for no other run's data.
    std::exchange(deliveries_[warp], nullptr)->retry([&] { code.step(warp, step); });
  }

  [[gnu::noinline]] void await(unsigned warp, std::shared_ptr<isa::Delivery> delivery,
                               std::function<void()> on_arrival) {
    waiting_ |= bit(warp);
    to_retry_ |= bit(warp);
    delivery->on_arrival = std::move(on_arrival);
    if (deliveries_.size() <= warp) deliveries_.resize(warp + 1);
    deliveries_[warp] = std::move(delivery);
  }

  isa::WarpMask waiting_ = 0;
  isa::WarpMask to_retry_ = 0;
  isa::WarpMask stepped_ = 0;                               // See SeenBlock.
  std::vector<std::shared_ptr<isa::Delivery>> deliveries_;  // By warp.
};

}  // namespace warpline
