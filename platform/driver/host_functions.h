#pragma once

#include <deque>
#include <future>
#include <list>
#include <map>

#include "warpline/driver/operation.h"

namespace warpline::driver {

class HostThreads;
class PacketRing;

/// The functions that streams pause for. One that returns promptly takes no simulated time, so the host's speed stays
/// out of the results. One that blocks is left running, and holds its own stream alone.
class HostFunctions {
 public:
  explicit HostFunctions(HostThreads& threads) : threads_(threads) {}

  /// For the next pause of `ring` that has no function yet.
  void add(const PacketRing& ring, Callback callback);
  /// The ring has paused.
  void start(PacketRing& ring);
  /// Lets the streams go on whose blocked functions have returned.
  void resume_finished();
  /// Spends a moment of real time, or less if the function that has blocked longest returns.
  void idle();
  /// Tells each function that has not started why the device has stopped.
  void abandon(Status status);

  [[nodiscard]] bool any_blocked() const { return !blocked_.empty(); }
  [[nodiscard]] bool any_unfinished() const { return any_blocked() || !queued_.empty(); }

 private:
  struct Blocked {
    PacketRing* ring;
    std::future<void> done;
  };

  HostThreads& threads_;
  std::map<std::uint32_t, std::deque<Callback>> queued_;  // By ring.
  std::list<Blocked> blocked_;
};

}  // namespace warpline::driver
