#include "warpline/power/count_collector.h"

#include <algorithm>
#include <utility>

namespace warpline {

void CountCollector::collect(std::vector<Count>& counts) {
  accounts_.resize(ledger_.end());
  for (const KernelId kernel : ledger_.take_changed()) {
    Account& account = accounts_[kernel];
    if (!std::exchange(account.touched, true)) touched_.push_back(kernel);
    if (account.finished && !std::exchange(account.late, true)) late_.push_back(kernel);
  }
  std::ranges::sort(touched_);
  counts.clear();
  for (const KernelId kernel : touched_) {
    const Counters& now = ledger_.of(kernel);
    const Account& account = accounts_[kernel];
    for (std::size_t i = 0; i < kScalarCounterCount; ++i) {
      const auto counter = static_cast<Counter>(i);
      if (now[counter] != account.at_start[i]) counts.push_back({kernel, counter, now[counter] - account.at_start[i]});
    }
  }
}

void CountCollector::begin_sample(const std::vector<Count>& counts) {
  for (const Count& count : counts) {
    accounts_[count.kernel].at_start[static_cast<std::size_t>(count.counter)] += count.events;
  }
  for (const KernelId kernel : touched_) accounts_[kernel].touched = false;
  touched_.clear();
}

std::vector<KernelId> CountCollector::take_late_charges() {
  for (const KernelId kernel : late_) accounts_[kernel].late = false;
  return std::exchange(late_, {});
}

}  // namespace warpline
