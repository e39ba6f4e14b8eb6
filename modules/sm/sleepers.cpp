// The part of the SM that times `nanosleep`. A sleeper leaves its sub-core's wheel, so that it costs the host nothing.
#include <algorithm>
#include <bit>
#include <cmath>

#include "warpline/sm/sm.h"

namespace warpline {
namespace {

constexpr std::uint32_t kLongestSleepNs = 1'000'000;

}  // namespace

// An H100's times fit a wake-up when the timer next reaches a multiple of a power of two.
void Sm::fall_asleep(Warp& warp, std::uint32_t asked_ns, Cycle now) {
  const std::uint64_t period_ns = std::bit_ceil(std::min(asked_ns, kLongestSleepNs));
  const auto left_ns = static_cast<double>(period_ns - island_.time_ns() % period_ns);
  const Cycle end = now + static_cast<Cycle>(std::ceil(left_ns * clock().mhz() / 1000));
  warp.state = WarpState::asleep;
  sleepers_.emplace(end, &warp);
  next_start_ = std::min(next_start_, end);
}

Cycle Sm::wake_sleepers(Cycle now) {
  for (auto first = sleepers_.begin(); first != sleepers_.end(); first = sleepers_.erase(first)) {
    const auto [end, warp] = *first;
    if (end > now) return end;
    warp->state = WarpState::running;
    warp->scoreboard.hold(until(now + 1, Stall::sleeping));
    go_on(*warp, now);
  }
  return kNever;
}

}  // namespace warpline
