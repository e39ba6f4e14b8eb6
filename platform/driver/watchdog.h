#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace warpline::driver {

class Turnstile;

/// Time passes only inside API calls, so a host that waits for the GPU without making any would wait for ever.
/// This notices the silence, from a thread of its own.
class Watchdog {
 public:
  /// `rescue` is called in a turn at the device, and says whether it had to do anything. No patience means never.
  Watchdog(Turnstile& turnstile, std::chrono::milliseconds patience, std::function<bool()> rescue);

  /// The host now has something that it could wait for in silence. Until then there is no thread.
  void arm();
  /// Ends the thread, and must come before destruction. The caller must not have a turn.
  void dismiss();
  [[nodiscard]] bool has_thread() const { return thread_.joinable(); }
  /// A sign of life. Needs a turn.
  void feed() { meals_.store(meals_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed); }

 private:
  void watch();
  bool sleep(std::chrono::microseconds duration);

  Turnstile& turnstile_;
  std::chrono::microseconds patience_;
  std::function<bool()> rescue_;
  std::atomic<std::uint64_t> meals_ = 0;
  std::mutex mutex_;
  std::condition_variable dismissal_;
  bool dismissed_ = false;
  std::thread thread_;
};

}  // namespace warpline::driver
