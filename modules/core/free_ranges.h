#pragma once

#include <algorithm>
#include <boost/icl/interval_set.hpp>
#include <cstdint>
#include <optional>

namespace warpline {

/// The unused parts of a range of addresses.
class FreeRanges {
 public:
  FreeRanges(std::uint64_t first, std::uint64_t bytes) { give_back(first, bytes); }

  /// Takes the lowest place that fits at or above `from`.
  std::optional<std::uint64_t> take(std::uint64_t bytes, std::uint64_t from = 0) {
    for (auto range = free_.lower_bound({from, from + 1}); range != free_.end(); ++range) {
      const std::uint64_t first = std::max(range->lower(), from);
      if (range->upper() - first < bytes) continue;
      free_.subtract(Range{first, first + bytes});
      return first;
    }
    return std::nullopt;
  }

  void give_back(std::uint64_t first, std::uint64_t bytes) { free_.add(Range{first, first + bytes}); }
  [[nodiscard]] std::uint64_t bytes() const { return boost::icl::length(free_); }

 private:
  using Range = boost::icl::right_open_interval<std::uint64_t>;
  boost::icl::interval_set<std::uint64_t, std::less, Range> free_;
};

}  // namespace warpline
