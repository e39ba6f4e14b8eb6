#pragma once

#include <cstdint>
#include <string>

namespace warpline {

/// What one look for a hang has found.
struct Suspicion {
  enum class Verdict : std::uint8_t { works, unsure, spins };

  Verdict verdict = Verdict::works;
  std::string stuck_warps = {};  // If it spins.
};

}  // namespace warpline
