#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "warpline/core/request.h"

namespace warpline {

/// The sectors that a cache is fetching, and the requests that wait for them. A tag marks its sectors as present when
/// they are asked for and remembers its slot here. So a fill needs no search, and any line can be evicted at any time.
class MissTable {
 public:
  using Slot = std::uint16_t;
  static constexpr Slot kNone = 0;

  /// What is on its way for `line`. Forgets `slot` if that is nothing.
  [[nodiscard]] SectorMask pending(Slot& slot, std::uint64_t line) const {
    const Miss& miss = misses_[slot];
    if (miss.line == line && miss.pending != 0) return miss.pending;
    slot = kNone;
    return 0;
  }

  /// `slot` has been through pending().
  void expect(Slot& slot, std::uint64_t line, SectorMask sectors) {
    if (slot == kNone) {
      if (first_free_ == kNone) grow();
      slot = first_free_;
      first_free_ = misses_[slot].next_free;
      misses_[slot].line = line;
      prefetch(first_free_);
    }
    misses_[slot].pending |= sectors;
  }

  void wait(Slot slot, Request& request) { misses_[slot].waiting.push_back(request); }

  void prefetch(Slot slot) const { prefetch_host(&misses_[slot]); }

  /// Moves the requests that now have all their sectors to `released`, oldest first.
  void arrived(Slot slot, SectorMask sectors, RequestQueue& released) {
    Miss& miss = misses_[slot];
    miss.pending &= ~sectors;
    if (miss.pending == 0) {
      miss.next_free = std::exchange(first_free_, slot);
      if (miss.waiting.empty()) return;
      miss.waiting.front().prefetch();
      released.append(miss.waiting);
    } else {
      for (RequestQueue all = std::exchange(miss.waiting, {}); !all.empty();) {
        Request& request = all.pop();
        ((request.sectors & miss.pending) == 0 ? released : miss.waiting).push_back(request);
      }
    }
  }

 private:
  struct alignas(32) Miss {
    std::uint64_t line = 0;
    RequestQueue waiting;
    Slot next_free = kNone;
    SectorMask pending = 0;
  };

  void grow() {
    first_free_ = misses_.size();
    misses_.emplace_back();
  }

  std::vector<Miss> misses_{1};  // The first is kNone's, and never pending.
  Slot first_free_ = kNone;
};

}  // namespace warpline
