#pragma once

#include <memory>
#include <vector>

#include "warpline/core/code_profile.h"
#include "warpline/core/counters.h"
#include "warpline/core/types.h"

namespace warpline {

/// The counters of every kernel so far.
class Ledger {
 public:
  Ledger() { open(); }  // For kNoKernel.

  /// Has later kernels counted by instance too, which takes longer.
  void keep_instances() { keeps_instances_ = true; }

  /// Opens the account of the next kernel. One that will issue instructions needs a profile, which must outlive it.
  KernelId open(CodeProfile* code = nullptr);

  /// For counting into counters of Scope::gpu.
  Counters& charge(KernelId kernel) { return change(kernel).total; }

  /// For all others. `add(Counters&)` is called for the total, and perhaps again for the instance.
  template <typename Add>
  void count(KernelId kernel, unsigned instance, const Add& add) {
    Account& account = change(kernel);
    add(account.total);
    if (account.by_instance) [[unlikely]] {
      add(row_of(account, instance));
    }
  }
  void count(KernelId kernel, unsigned instance, Counter counter, std::uint64_t events) {
    count(kernel, instance, [=](Counters& counters) { counters[counter] += events; });
  }

  [[nodiscard]] InstructionCounts& of(KernelId kernel, const isa::Instruction& instruction) {
    return accounts_[kernel]->instructions[instruction.number];
  }
  [[nodiscard]] const Counters& of(KernelId kernel) const { return accounts_[kernel]->total; }
  /// One past the highest kernel id.
  [[nodiscard]] KernelId end() const { return static_cast<KernelId>(accounts_.size()); }

  /// Of a kernel that has ended. Whatever it causes later has Scope::gpu.
  InstanceCounts take_instances(KernelId kernel);
  /// The kernels charged since the last call, so that the power monitor's samples cost nothing for the others.
  std::vector<KernelId> take_changed();

 private:
  struct Account {
    bool changed = false;
    bool by_instance = false;
    InstructionCounts* instructions = nullptr;
    std::vector<std::unique_ptr<Counters>> rows;  // A counter has one scope, so row i serves instance i of each.
    Counters total;
  };

  Account& change(KernelId kernel) {
    Account& account = *accounts_[kernel];
    if (!account.changed) [[unlikely]] {
      note_change(kernel);
    }
    return account;
  }
  void note_change(KernelId kernel);

  static Counters& row_of(Account& account, unsigned instance) {
    return instance < account.rows.size() && account.rows[instance] ? *account.rows[instance]
                                                                    : add_row(account, instance);
  }
  static Counters& add_row(Account& account, unsigned instance);

  std::vector<std::unique_ptr<Account>> accounts_;
  std::vector<KernelId> changed_;
  bool keeps_instances_ = false;
};

}  // namespace warpline
