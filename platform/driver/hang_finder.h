#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "warpline/driver/types.h"

namespace warpline::driver {

class Platform;

/// For a thread that waits for the GPU: finds out whether the GPU's kernels wait for something that cannot come.
class HangFinder {
 public:
  /// `count_own_threads` gives how many threads of the process cannot be running the program, and one for the caller.
  HangFinder(Platform& platform, bool is_on, std::function<std::size_t()> count_own_threads);

  /// The host may have changed anything since the last look.
  void begin_wait();
  /// Says what each warp waits for, if they all do so for ever.
  [[nodiscard]] std::optional<std::string> look();
  /// How much time should pass before the next look, at most.
  [[nodiscard]] Time interval() const;

 private:
  [[nodiscard]] bool program_has_other_threads() const;

  Platform& platform_;
  const bool is_on_;
  std::function<std::size_t()> count_own_threads_;
  bool starts_afresh_ = true;
  bool is_unsure_ = false;
  std::int64_t unsure_looks_ = 0;
};

}  // namespace warpline::driver
