#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "warpline/core/code_profile.h"
#include "warpline/core/counters.h"

namespace warpline {

/// The counts of one kernel.
class KernelAccount {
 public:
  /// One that will issue instructions needs a profile, which must last until it is closed.
  KernelAccount(CodeProfile* code, bool by_instance);

  /// For counting into counters of Scope::gpu.
  Counters& whole_gpu() { return total_; }

  /// For all others. `add(Counters&)` is called for the total, and perhaps again for the instance.
  template <typename Add>
  void count(unsigned instance, const Add& add) {
    add(total_);
    if (by_instance_) [[unlikely]] {
      add(row(instance));
    }
  }

  /// Counts all that follows from which instructions a sub-core issues. Runs repeat, so they are only tallied here.
  void count_run(unsigned sub_core, const isa::Instruction* begin, std::uint32_t length, unsigned lanes) {
    const std::uint8_t place = begin->number % kTallies;
    Tally& tally = (*tallies_)[place];
    if (tally.begin != begin) [[unlikely]] {
      start_tally(place, begin, length);
    }
    ++tally.times;
    tally.lanes += lanes;
    if (by_instance_) [[unlikely]] {
      add_to(row(sub_core), {begin, length, 1, lanes});
    }
  }

  [[nodiscard]] InstructionCounts& profile_of(const isa::Instruction& instruction) {
    return profile_[instruction.number];
  }

  /// With the tallies, which also reach the profile now.
  const Counters& total();
  /// When the kernel has ended or been dropped, while its instructions exist. What it causes later has Scope::gpu.
  InstanceCounts close();

 private:
  static constexpr unsigned kTallies = 256;

  struct Tally {
    const isa::Instruction* begin = nullptr;
    std::uint32_t length = 0;
    std::uint64_t times = 0;
    std::uint64_t lanes = 0;
  };

  void start_tally(std::uint8_t place, const isa::Instruction* begin, std::uint32_t length);
  void settle(const Tally& tally);
  static void add_to(Counters& counters, const Tally& tally);

  Counters& row(unsigned instance) {
    return instance < rows_.size() && rows_[instance] ? *rows_[instance] : add_row(instance);
  }
  Counters& add_row(unsigned instance);

  bool by_instance_;
  InstructionCounts* profile_ = nullptr;
  std::unique_ptr<std::array<Tally, kTallies>> tallies_;
  std::vector<std::uint8_t> tallies_in_use_;
  std::vector<std::unique_ptr<Counters>> rows_;  // A counter has one scope, so row i serves instance i of each.
  Counters total_;
};

}  // namespace warpline
