#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

namespace warpline {

/// Every call of one name, or every launch or copy of one, in simulated time.
struct Durations {
  std::uint64_t count = 0;
  double total_ns = 0;
  double min_ns = 0;
  double max_ns = 0;

  static Durations one(double ns) { return {1, ns, ns, ns}; }

  /// `other` must hold at least one.
  Durations& operator+=(const Durations& other) {
    min_ns = count == 0 ? other.min_ns : std::min(min_ns, other.min_ns);
    max_ns = std::max(max_ns, other.max_ns);
    total_ns += other.total_ns;
    count += other.count;
    return *this;
  }
  bool operator==(const Durations&) const = default;
};

/// By the name of the call.
using ApiCalls = std::map<std::string, Durations>;

}  // namespace warpline
