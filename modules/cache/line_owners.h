#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "warpline/cache/replacement.h"
#include "warpline/core/types.h"

namespace warpline {

/// Lets every kernel start with an empty cache without taking lines from those that are running. A line belongs to the
/// newest kernel that has used it, and holds nothing for a newer one.
class LineOwners {
 public:
  explicit LineOwners(std::size_t sets) : owners_(sets * kMaxWays) {}

  /// Kernels start in the order of their ids.
  void started(KernelId kernel) { running_.push_back(kernel); }
  void finished(KernelId kernel) { std::erase(running_, kernel); }
  void all_finished() { running_.clear(); }

  [[nodiscard]] bool any_running() const { return !running_.empty(); }
  [[nodiscard]] bool owner_is_running(std::uint32_t set, unsigned way) const {
    return std::ranges::binary_search(running_, owners_[set * kMaxWays + way]);
  }
  [[nodiscard]] KernelId& of(std::uint32_t set, unsigned way) { return owners_[set * kMaxWays + way]; }

 private:
  std::vector<KernelId> running_;
  std::vector<KernelId> owners_;
};

}  // namespace warpline
