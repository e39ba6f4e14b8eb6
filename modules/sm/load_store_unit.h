#pragma once

#include <algorithm>
#include <boost/circular_buffer.hpp>
#include <cstdint>
#include <vector>

#include "warpline/core/chip.h"
#include "warpline/core/link.h"
#include "warpline/sm/alarm.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/warp.h"

namespace warpline {

/// The pipeline that an SM's sub-cores share for shared memory, shuffles and the way to the L1, with the texture unit
/// and the constant cache beside it. It makes one pass a cycle through the L1's tags, and one through the data banks.
/// The SM calls it with cycles that may lie ahead. Requests wait in an outbox until theirs has come.
class LoadStoreUnit final : private Clocked {
 public:
  /// It sets `alarm` for each write-back, and for when the L1 no longer holds it up.
  LoadStoreUnit(Island& island, const SmConfig& config, unsigned sm_index, Alarm& alarm, TracePool& pool);

  [[nodiscard]] InitiatorPort& to_l1() { return to_l1_; }

  /// The first cycle in which it takes instructions. kNever if that depends on the L1.
  [[nodiscard]] Cycle opens_at() const {
    const Cycle drained = std::max(drained_at_, tags_free_from_);
    return held_up_ ? kNever : drained - std::min<Cycle>(drained, queue_ - 1);
  }

  // Each of these marks the instruction's `results` in the warp's scoreboard.
  void shuffle(Warp& warp, const Destinations& results, Cycle now);
  /// Takes the run's lines from the warp's trace. Gives the name for having had to wait for this pipeline.
  Stall access(Warp& warp, const TracedRun& run, const Destinations& results, Cycle now);

  /// Empties the constant cache and the L1, which gets what `shared_kib` leaves. It counts as an access of `warp`.
  void invalidate(Warp& warp, std::uint32_t shared_kib, Cycle now);

  [[nodiscard]] Cycle next_write_back() const { return next_write_back_; }
  struct Completion {
    Warp* warp = nullptr;
    bool arrives = false;  // It was the last copy that some barrier waited for.
  };
  /// Takes the oldest response. If that completes an access, this marks its results and gives its warp.
  Completion write_back();
  void prefetch_answered() const;

  void keep_state(const State& state);

 private:
  static constexpr std::uint64_t kNoTag = ~std::uint64_t{0};

  /// An instruction whose requests are out. Their cookie is its index.
  struct Pending {
    Warp* warp = nullptr;
    Scoreboard scoreboard;  // The warp's, so that both can be prefetched at once.
    Destinations destinations{};
    std::uint16_t requests = 0;
    bool is_copy = false;
    Stall reason = Stall::long_scoreboard;
    std::uint32_t delay = 0;   // From the last write-back to the results.
    std::uint32_t passes = 0;  // That it has yet to make through the data banks.
    Cycle first_answer = 0;
  };

  /// It becomes a Request only as it leaves, when the pool is likely to have one that is in the host's cache.
  struct Outgoing {
    Cycle due;
    std::uint64_t line;
    ByteMask bytes;
    AccessTag tag;
    std::uint32_t pending;
  };

  struct Answer {
    std::uint32_t pending;
    Cycle write_back;
  };

  void tick(Cycle now) override;
  void send_oldest();
  bool take_response(Request& response, Cycle now);

  /// Takes the data banks for some passes, and gives the cycle of the last. The last `slack` hold back no instruction.
  Cycle occupy(unsigned passes, Cycle now, Cycle slack = 0);
  /// From the first pass of one access to its last, at the least.
  [[nodiscard]] std::uint32_t spread_of(unsigned passes) const { return (passes - 1) * pass_latency_; }
  Cycle access_constant(const TracedLine& line, const AccessTag& tag, Cycle now);
  /// Gives what a fetch takes beyond a load.
  std::uint32_t occupy_texture_unit(Cycle now);
  void request(const AccessTag& tag, std::uint64_t line, ByteMask bytes, Cycle pass);
  Pending& await_requests(Warp& warp, const Destinations& destinations);

  Cycle free_from_ = 0;
  Cycle drained_at_ = 0;  // As far as instructions have to wait for it.
  Cycle tags_free_from_ = 0;
  Cycle next_write_back_ = kNever;
  bool held_up_ = false;
  const std::uint32_t queue_;
  const std::uint32_t write_back_latency_;
  const std::uint32_t shared_latency_;
  const std::uint16_t pass_latency_;
  const std::uint16_t tag_bank_bits_;
  Cycle next_send_ = kNever;
  boost::circular_buffer<Outgoing> outbox_{16};
  std::uint32_t collecting_ = 0;  // The entry of `pending_` that the current instruction's requests will have.
  std::uint16_t collected_ = 0;
  Alarm& alarm_;
  Island& island_;
  TracePool& pool_;
  std::vector<Pending> pending_{1};
  std::vector<std::uint32_t> unused_pending_;
  boost::circular_buffer<Answer> answers_{16};
  const SmConfig& config_;
  const unsigned sm_index_;
  Cycle texture_free_from_ = 0;
  Cycle constants_free_from_ = 0;
  std::vector<std::uint64_t> constant_tags_;
  InitiatorPort to_l1_;
};

}  // namespace warpline
