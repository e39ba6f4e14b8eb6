#pragma once

#include <algorithm>
#include <cstdint>

namespace warpline::driver {

/// A number of bytes, and the most that it has been.
struct Gauge {
  std::uint64_t now = 0;
  std::uint64_t highest = 0;

  void raise(std::uint64_t bytes) { highest = std::max(highest, now += bytes); }
  void lower(std::uint64_t bytes) { now -= bytes; }
};

}  // namespace warpline::driver
