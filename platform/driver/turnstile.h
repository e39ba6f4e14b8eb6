#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace warpline::driver {

/// A lock that serves threads in the order in which they came. Unlike with a mutex, one that steps aside really does
/// let the others in, so a thread that waits for the GPU cannot shut out the one whose work it needs.
class Turnstile {
 public:
  void lock() {
    std::unique_lock guard(mutex_);
    const std::uint64_t ticket = issued_++;
    turned_.wait(guard, [&] { return serving_ == ticket; });
  }

  void unlock() {
    const std::lock_guard guard(mutex_);
    ++serving_;
    turned_.notify_all();
  }

  /// The holder goes to the back of the queue. Does nothing if nobody waits.
  void step_aside() {
    if (!has_queue()) return;
    ++aside_;
    unlock();
    lock();
    --aside_;
  }

  /// The holder lets every thread that has stepped aside finish its turn.
  void outwait_interrupted_turns() {
    while (aside_ != 0) {
      unlock();
      lock();
    }
  }

  [[nodiscard]] bool has_queue() {
    const std::lock_guard guard(mutex_);
    return issued_ - serving_ > 1;
  }

 private:
  std::mutex mutex_;
  std::condition_variable turned_;
  std::uint64_t issued_ = 0;
  std::uint64_t serving_ = 0;
  unsigned aside_ = 0;  // Only the holder touches it.
};

}  // namespace warpline::driver
