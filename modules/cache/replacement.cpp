#include "warpline/cache/replacement.h"

#include <bit>

namespace warpline {
namespace {

/// Evicts the line that was inserted first. The history lists the ways, four bits each and newest lowest.
class FirstInFirstOut : public ReplacementPolicy {
 public:
  void inserted(History& history, unsigned way) final {
    constexpr std::uint64_t kOnes = 0x1111111111111111;
    const std::uint64_t order = history ^ kFirstOrder;
    const std::uint64_t difference = order ^ (way * kOnes);
    const unsigned position = std::countr_zero((difference - kOnes) & ~difference & (kOnes << 3)) - 3;
    const std::uint64_t moved = (std::uint64_t{16} << position) - 1;
    history = ((order & ~moved) | (order << 4 & moved) | way) ^ kFirstOrder;
  }
  void reused(History& /*history*/, unsigned /*way*/) override {}
  unsigned victim(History history, unsigned ways) final { return (history ^ kFirstOrder) >> 4 * (ways - 1) & 15; }

 private:
  static constexpr std::uint64_t kFirstOrder = 0xfedcba9876543210;  // What a history of 0 stands for.
};

class LeastRecentlyUsed final : public FirstInFirstOut {
 public:
  void reused(History& history, unsigned way) override { inserted(history, way); }
};

}  // namespace

const Registry<ReplacementPolicy>& replacement_policies() {
  static const auto policies = [] {
    Registry<ReplacementPolicy> registry;
    registry.add<LeastRecentlyUsed>("lru");
    registry.add<FirstInFirstOut>("fifo");
    return registry;
  }();
  return policies;
}

}  // namespace warpline
