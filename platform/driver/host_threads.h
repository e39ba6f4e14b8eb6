#pragma once

#include <functional>
#include <future>
#include <memory>

namespace warpline::driver {

/// Runs the program's own functions, each on a thread that has nothing else to do. Threads are started on demand and
/// pooled.
class HostThreads {
 public:
  HostThreads();
  /// A function that is still running goes on.
  ~HostThreads();

  /// Returns when `function` has, or once it seems to block: it sleeps, or has spun for long. Neither test depends on
  /// how busy the machine is.
  std::future<void> run(std::function<void()> function);
  /// From now on, run() waits only for a moment.
  void lose_patience() { patient_ = false; }

  /// The threads that have no function to run.
  [[nodiscard]] std::size_t idle_count() const;
  /// Whether the caller is one of these threads.
  [[nodiscard]] static bool is_current();

 private:
  struct Pool;

  std::shared_ptr<Pool> pool_;
  bool patient_ = true;
};

}  // namespace warpline::driver
