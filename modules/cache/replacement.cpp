#include "warpline/cache/replacement.h"

#include "warpline/cache/way_order.h"

namespace warpline {
namespace {

/// Evicts the line that was inserted first. The history is the order of the ways, newest first.
class FirstInFirstOut : public ReplacementPolicy {
 public:
  void inserted(History& history, unsigned way) final { history = with_way_first(history, way); }
  void reused(History& /*history*/, unsigned /*way*/) override {}
  unsigned victim(History history, unsigned ways) final { return way_at(history, ways - 1); }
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
