#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "warpline/core/types.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/traced_line.h"

namespace warpline {

/// How long a block's warps spend in the loops that stand for the atomics which shared memory lacks. In a round only
/// one lane succeeds on each word, and only if no other warp has changed that word since the round's load.
class SwapLoops {
 public:
  void clear() { updated_at_.clear(); }

  /// Gives the cycle in which the last of a warp's lanes on `word` has succeeded.
  Cycle update(const TracedLine& word, const SwapLoopConfig& config, Cycle now) {
    const std::size_t index = (word.address + word.bytes.first()) / kWordBytes;
    if (index >= updated_at_.size()) updated_at_.resize(index + 1);
    const Cycle more = word.bytes.count() > kWordBytes ? config.wide_cycles : 0;
    updated_at_[index] = std::max(updated_at_[index], now) + word.turns * (config.interval + more);
    return std::max(updated_at_[index], now + word.turns * (config.latency + more));
  }

 private:
  static constexpr unsigned kWordBytes = 4;

  std::vector<Cycle> updated_at_;  // By word: when all that have begun will have succeeded.
};

}  // namespace warpline
