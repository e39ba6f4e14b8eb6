#include "warpline/driver/watchdog.h"

#include <algorithm>
#include <utility>

#include "warpline/driver/turnstile.h"

namespace warpline::driver {
namespace {

constexpr unsigned kLooks =
    4;  // Silence is counted in looks, so that a process that was suspended has not been silent.
constexpr std::chrono::microseconds kPatienceAfterRescue{2000};

}  // namespace

Watchdog::Watchdog(Turnstile& turnstile, std::chrono::milliseconds patience, std::function<bool()> rescue)
    : turnstile_(turnstile), patience_(patience), rescue_(std::move(rescue)) {}

void Watchdog::dismiss() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  dismissal_.notify_one();
  { const std::lock_guard turn(turnstile_); }  // Asking for a turn ends a rescue.
  thread_.join();
}

void Watchdog::arm() {
  if (!thread_.joinable() && patience_.count() != 0) thread_ = std::thread(&Watchdog::watch, this);
}

void Watchdog::watch() {
  std::uint64_t seen = meals_;
  for (std::uint64_t silent_looks = 0; sleep(patience_ / kLooks);) {
    const std::uint64_t before = std::exchange(seen, meals_);
    silent_looks = seen == before ? silent_looks + 1 : 0;
    if (silent_looks != kLooks) continue;
    const std::lock_guard turn(turnstile_);
    if (meals_ == seen && sleep({}) && rescue_()) patience_ = std::min(patience_, kPatienceAfterRescue);
  }
}

/// False once dismissed.
bool Watchdog::sleep(std::chrono::microseconds duration) {
  std::unique_lock lock(mutex_);
  return !dismissal_.wait_for(lock, duration, [this] { return dismissed_; });
}

}  // namespace warpline::driver
