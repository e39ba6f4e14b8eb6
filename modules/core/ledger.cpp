#include "warpline/core/ledger.h"

#include <algorithm>
#include <utility>

namespace warpline {

KernelId Ledger::open(CodeProfile* code) {
  Account& account = *accounts_.emplace_back(std::make_unique<Account>());
  account.by_instance = keeps_instances_;
  if (code != nullptr) account.instructions = code->counts.data();
  return end() - 1;
}

InstanceCounts Ledger::take_instances(KernelId kernel) {
  Account& account = *accounts_[kernel];
  account.by_instance = false;
  const auto rows = std::exchange(account.rows, {});
  std::vector<std::uint32_t> used;
  for (std::uint32_t instance = 0; instance < rows.size(); ++instance) {
    if (rows[instance]) used.push_back(instance);
  }
  InstanceCounts counts;
  for (std::size_t i = 0; i < kCounterCount && !used.empty(); ++i) {
    if (account.total.values[i] == 0) continue;
    for (const std::uint32_t instance : used) {
      const std::uint64_t count = rows[instance]->values[i];
      if (count != 0) counts.entries.push_back({static_cast<Counter>(i), instance, count});
    }
  }
  return counts;
}

std::vector<KernelId> Ledger::take_changed() {
  for (const KernelId kernel : changed_) accounts_[kernel]->changed = false;
  return std::exchange(changed_, {});
}

void Ledger::note_change(KernelId kernel) {
  accounts_[kernel]->changed = true;
  changed_.push_back(kernel);
}

Counters& Ledger::add_row(Account& account, unsigned instance) {
  account.rows.resize(std::max<std::size_t>(account.rows.size(), instance + 1));
  return *(account.rows[instance] = std::make_unique<Counters>());
}

}  // namespace warpline
