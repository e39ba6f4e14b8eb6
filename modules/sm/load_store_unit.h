#pragma once

#include <cstdint>
#include <vector>

#include "warpline/core/chip.h"
#include "warpline/core/link.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/warp.h"

namespace warpline {

/// The in-order pipeline that an SM's sub-cores share for shared memory, constants, shuffles and the way to the L1.
/// It makes one pass a cycle: through the banks, for one constant, or with one request.
class LoadStoreUnit {
 public:
  LoadStoreUnit(Chip& chip, const SmConfig& config, Clocked& sm, InitiatorPort& to_l1, TracePool& pool);

  /// Whether it takes instructions in this cycle.
  [[nodiscard]] bool is_open(Cycle now) const { return now >= opens_at(); }
  /// kNever if that depends on the L1.
  [[nodiscard]] Cycle opens_at() const {
    return outbox_.size() >= config_.load_store_queue ? kNever
                                                      : free_from_ - std::min<Cycle>(free_from_, queue_passes_);
  }

  // Each of these marks the instruction's results in the warp's scoreboard.
  void shuffle(Warp& warp, const isa::Instruction& instruction, Cycle now);
  /// Takes the run's lines from the warp's trace.
  void access(Warp& warp, const TracedRun& run, Counters& counters, Cycle now);

  /// Empties the constant cache and the L1, which gets what `shared_kib` leaves. It counts as an access of `warp`.
  void invalidate(Warp& warp, std::uint32_t shared_kib, Cycle now);

  /// Passes the oldest request to the L1, if both are ready. True if the next one can follow in the next cycle.
  bool send(Cycle now) {
    if (outbox_.due(now) == nullptr || !to_l1_.can_send(now)) return false;
    to_l1_.send(outbox_.pop());
    return outbox_.due(now) != nullptr && to_l1_.can_send(now + 1);
  }

  /// Retires a response. If that completes an access, gives the access's warp.
  Warp* complete(Request& response, Cycle now);

 private:
  /// An instruction whose requests are out. Their cookie is its index.
  struct Pending {
    Warp* warp = nullptr;
    Destinations destinations{};
    Cycle not_before = 0;
    std::uint32_t requests = 0;
  };

  /// Takes the pipeline for some passes, and gives the cycle of the last.
  Cycle occupy(unsigned passes, Cycle now);
  Cycle access_constant(const TracedLine& line, const AccessTag& tag, Counters& counters, Cycle now);
  void request(const AccessTag& tag, std::uint64_t line, ByteMask bytes, Cycle due);
  void await_requests(Warp& warp, const Destinations& destinations, Cycle not_before);

  DelayLine outbox_;
  Cycle free_from_ = 0;
  Cycle queue_passes_;
  InitiatorPort& to_l1_;
  Chip& chip_;
  const SmConfig& config_;
  std::vector<Pending> pending_{1};
  std::vector<std::uint32_t> unused_pending_{0};  // Never empty: the last one collects the current instruction.
  std::vector<std::uint64_t> constant_tags_;
  TracePool& pool_;
};

}  // namespace warpline
