#pragma once

#include <cstdint>
#include <string>

namespace warpline {

/// Each value is the exit status of `warpline run`.
enum class FailureKind : std::uint8_t { input = 2, device = 3 };

struct Failure {
  FailureKind kind = FailureKind::input;
  std::string message;
  bool is_deadlock = false;
};

}  // namespace warpline
