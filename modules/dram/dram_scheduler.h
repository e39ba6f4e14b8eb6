#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "warpline/core/registry.h"
#include "warpline/core/types.h"

namespace warpline {

class Request;

inline constexpr std::uint64_t kNoRow = ~std::uint64_t{0};

/// A request in the queue of its bank.
struct BankRequest {
  Request* request = nullptr;
  std::uint64_t row = kNoRow;
  KernelId kernel = kNoKernel;
  std::uint16_t port = 0;
  std::uint16_t sectors = 0;
};

/// Chooses what a bank serves next. Equal histories give equal choices.
class DramScheduler {
 public:
  virtual ~DramScheduler() = default;
  /// An index into `waiting`, which is never empty, has the oldest first, and holds only reads or only writes.
  [[nodiscard]] virtual std::size_t pick(std::span<const BankRequest> waiting, std::uint64_t open_row) = 0;
};

const Registry<DramScheduler>& dram_schedulers();

}  // namespace warpline
