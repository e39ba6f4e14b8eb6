#include "warpline/dram/dram_scheduler.h"

#include <algorithm>

namespace warpline {
namespace {

class OldestFirst final : public DramScheduler {
 public:
  std::size_t pick(std::span<const BankRequest> /*waiting*/, std::uint64_t /*open_row*/) override { return 0; }
};

class RowHitsFirst final : public DramScheduler {
 public:
  std::size_t pick(std::span<const BankRequest> waiting, std::uint64_t open_row) override {
    const auto hit = std::ranges::find(waiting, open_row, &BankRequest::row);
    return hit == waiting.end() ? 0 : hit - waiting.begin();
  }
};

}  // namespace

const Registry<DramScheduler>& dram_schedulers() {
  static const auto schedulers = [] {
    Registry<DramScheduler> registry;
    registry.add<RowHitsFirst>("fr_fcfs");
    registry.add<OldestFirst>("fcfs");
    return registry;
  }();
  return schedulers;
}

}  // namespace warpline
