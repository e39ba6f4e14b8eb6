#pragma once

#include <map>
#include <optional>
#include <thread>
#include <unordered_map>

#include "warpline/driver/types.h"
#include "warpline/report/durations.h"

namespace warpline::driver {

/// Adds up the simulated time of a program's API calls, by name. It costs none itself.
/// A call may take several turns at the device, and lasts from its first to its last. Each method needs a turn.
class CallTimer {
 public:
  /// `symbol` is what the program called, and must stay. It is null if this thread's last call goes on.
  void enter(const char* symbol, Time now);
  void leave(Time now);

  /// A call that is still under way counts up to `now`.
  [[nodiscard]] ApiCalls totals(Time now) const;

 private:
  struct Call {
    const char* symbol = nullptr;
    Time start{};
    std::optional<Time> end = {};

    [[nodiscard]] Durations duration(Time now) const;
  };

  std::map<std::thread::id, Call> latest_;
  std::unordered_map<const char*, Durations> earlier_;
};

}  // namespace warpline::driver
