#pragma once

#include <cstdint>

#include "warpline/core/registry.h"

namespace warpline {

inline constexpr unsigned kMaxWays = 16;

/// Chooses which line of a full set makes room. Equal histories give equal choices.
class ReplacementPolicy {
 public:
  /// What the policy remembers about one set. It starts as 0.
  using History = std::uint64_t;

  virtual ~ReplacementPolicy() = default;
  virtual void inserted(History& history, unsigned way) = 0;
  virtual void reused(History& history, unsigned way) = 0;
  [[nodiscard]] virtual unsigned victim(History history, unsigned ways) = 0;
};

const Registry<ReplacementPolicy>& replacement_policies();

}  // namespace warpline
