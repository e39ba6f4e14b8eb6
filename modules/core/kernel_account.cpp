#include "warpline/core/kernel_account.h"

#include <algorithm>
#include <utility>

namespace warpline {
namespace {

template <typename Visit>
void for_each_instruction(const isa::Instruction* begin, std::uint32_t length, Visit visit) {
  for (const isa::Instruction* each = begin; each < begin + length;
       each += each->action == isa::Action::multiply ? 2 : 1) {
    visit(*each);
  }
}

}  // namespace

KernelAccount::KernelAccount(CodeProfile* code, bool by_instance) : by_instance_(by_instance) {
  if (code == nullptr) return;
  profile_ = code->counts.data();
  tallies_ = std::make_unique<std::array<Tally, kTallies>>();
}

const Counters& KernelAccount::total() {
  for (const std::uint8_t place : tallies_in_use_) settle(std::exchange((*tallies_)[place], {}));
  tallies_in_use_.clear();
  return total_;
}

InstanceCounts KernelAccount::close() {
  total();
  tallies_.reset();
  tallies_in_use_.shrink_to_fit();
  by_instance_ = false;
  const auto rows = std::exchange(rows_, {});
  std::vector<std::uint32_t> used;
  for (std::uint32_t instance = 0; instance < rows.size(); ++instance) {
    if (rows[instance]) used.push_back(instance);
  }
  InstanceCounts counts;
  for (std::size_t i = 0; i < kCounterCount && !used.empty(); ++i) {
    if (total_.values[i] == 0) continue;
    for (const std::uint32_t instance : used) {
      const std::uint64_t count = rows[instance]->values[i];
      if (count != 0) counts.entries.push_back({static_cast<Counter>(i), instance, count});
    }
  }
  return counts;
}

void KernelAccount::start_tally(std::uint8_t place, const isa::Instruction* begin, std::uint32_t length) {
  const Tally before = std::exchange((*tallies_)[place], {begin, length});
  if (before.begin == nullptr) {
    tallies_in_use_.push_back(place);
  } else {
    settle(before);
  }
}

void KernelAccount::settle(const Tally& tally) {
  add_to(total_, tally);
  for_each_instruction(tally.begin, tally.length, [&](const isa::Instruction& instruction) {
    profile_of(instruction).slots[static_cast<std::size_t>(Stall::selected)] += tally.times;
    profile_of(instruction).lanes += tally.lanes;
  });
}

void KernelAccount::add_to(Counters& counters, const Tally& tally) {
  const std::uint64_t times = tally.times, lanes = tally.lanes;
  std::uint64_t instructions = 0, operand_words = 0;
  for_each_instruction(tally.begin, tally.length, [&](const isa::Instruction& instruction) {
    ++instructions;
    operand_words += instruction.operand_words;
    counters[Counter::issued_integer + instruction.unit] += times;
    counters[Counter::lanes_integer + instruction.unit] += lanes;
    counters[kOperationCounters(instruction.operation, OperationCount::instructions)] += times;
    counters[kOperationCounters(instruction.operation, OperationCount::lanes)] += lanes;
  });
  counters[Counter::register_words] += operand_words * lanes;
  counters[kStallCounters(Stall::selected, StallCount::slots)] += instructions * times;
  counters[kStallCounters(Stall::selected, StallCount::warp_cycles)] += instructions * times;
}

Counters& KernelAccount::add_row(unsigned instance) {
  rows_.resize(std::max<std::size_t>(rows_.size(), instance + 1));
  return *(rows_[instance] = std::make_unique<Counters>());
}

}  // namespace warpline
