// Every event is counted for the kernel that caused it, when it happens. Metrics and energy are functions of these.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "warpline/core/types.h"

namespace warpline {

// clang-format off
#define WARPLINE_COUNTERS(X) \
  X(warp_instructions)     /* Of the source program. */ \
  X(thread_instructions)   /* The same, by lanes on the executed path. */ \
  X(register_words)        /* 32-bit register-file reads and writes, by lanes. */ \
  /* Machine instructions, then their lanes, in the order of isa::Unit. */ \
  X(issued_integer) X(issued_fp32) X(issued_fp64) X(issued_fp16) \
  X(issued_special) X(issued_tensor) X(issued_control) X(issued_load_store) \
  X(lanes_integer) X(lanes_fp32) X(lanes_fp64) X(lanes_fp16) \
  X(lanes_special) X(lanes_tensor) X(lanes_control) X(lanes_load_store) \
  X(sm_active_cycles)      /* Summed over the SMs that held one of the kernel's blocks. */ \
  X(warp_active_cycles)    /* Summed over resident warps. */ \
  X(shared_accesses)       /* Warp instructions. */ \
  X(shared_wavefronts)     /* Passes through the banks: one per access, plus conflicts. */ \
  X(tensor_multiply_adds)  /* Leaving out the zeros of a sparse matrix. */ \
  X(tensor_active_cycles)  /* Summed over the sub-cores' tensor units. */ \
  X(texture_fetches)       /* Warp instructions, of textures and surfaces. */ \
  X(async_copies)          /* Warp instructions. Their sectors and wavefronts count as those of loads and stores. */ \
  X(constant_requests)     /* Distinct addresses. */ \
  X(constant_misses) \
  X(constant_fill_sectors) /* Read from L2 for those misses. No l1_* counter includes them. */ \
  X(l1_requests)           /* Loads, stores and atomics, one per line. */ \
  X(l1_load_sectors) \
  X(l1_load_hits)          /* Sectors, counting those already on their way. */ \
  X(l1_store_sectors) \
  X(l1_atomic_sectors) \
  X(l1_miss_sectors)       /* Read from the next level. */ \
  X(noc_flits) \
  X(l2_read_sectors) \
  X(l2_read_hits)          /* Sectors, counting those already on their way. */ \
  X(l2_write_sectors) \
  X(l2_atomic_sectors) \
  X(l2_fill_sectors) \
  X(l2_writeback_sectors)  /* For the kernel that wrote them, however late. */ \
  X(dram_read_sectors) \
  X(dram_write_sectors) \
  X(dram_activates) \
  X(dram_refreshes) \
  X(host_link_bytes)
// clang-format on

#define WARPLINE_COUNTER_ENUMERATOR(name) name,
#define WARPLINE_COUNTER_NAME(name) std::string_view{#name},
enum class Counter : std::uint8_t { WARPLINE_COUNTERS(WARPLINE_COUNTER_ENUMERATOR) };
inline constexpr std::array kCounterNames{WARPLINE_COUNTERS(WARPLINE_COUNTER_NAME)};
#undef WARPLINE_COUNTER_ENUMERATOR
#undef WARPLINE_COUNTER_NAME

inline constexpr std::size_t kCounterCount = kCounterNames.size();

constexpr std::optional<Counter> counter_named(std::string_view name) {
  for (std::size_t i = 0; i < kCounterCount; ++i) {
    if (kCounterNames[i] == name) return static_cast<Counter>(i);
  }
  return std::nullopt;
}

struct Counters {
  std::array<std::uint64_t, kCounterCount> values{};

  std::uint64_t& operator[](Counter counter) { return values[static_cast<std::size_t>(counter)]; }
  std::uint64_t operator[](Counter counter) const { return values[static_cast<std::size_t>(counter)]; }
  Counters& operator+=(const Counters& other) {
    for (std::size_t i = 0; i < kCounterCount; ++i) values[i] += other.values[i];
    return *this;
  }
  bool operator==(const Counters&) const = default;
};

/// The counters of every kernel so far.
class Ledger {
 public:
  /// Opens the account of the next kernel. References from charge() and of() do not survive this.
  KernelId open() {
    accounts_.emplace_back();
    return static_cast<KernelId>(accounts_.size() - 1);
  }

  /// For counting into.
  Counters& charge(KernelId kernel) {
    Account& account = accounts_[kernel];
    if (!account.changed) [[unlikely]] {
      account.changed = true;
      changed_.push_back(kernel);
    }
    return account.counters;
  }

  [[nodiscard]] const Counters& of(KernelId kernel) const { return accounts_[kernel].counters; }
  /// One past the highest kernel id.
  [[nodiscard]] KernelId end() const { return static_cast<KernelId>(accounts_.size()); }

  /// The kernels charged since the last call, so that the power monitor's samples cost nothing for the others.
  std::vector<KernelId> take_changed() {
    for (const KernelId kernel : changed_) accounts_[kernel].changed = false;
    return std::exchange(changed_, {});
  }

 private:
  struct Account {
    bool changed = false;
    Counters counters;
  };
  std::vector<Account> accounts_{1};  // The first is kNoKernel's.
  std::vector<KernelId> changed_;
};

}  // namespace warpline
