#pragma once

#include <cstdint>
#include <systemc>

#include "warpline/cache/cache_config.h"
#include "warpline/cache/miss_table.h"
#include "warpline/cache/outcomes.h"
#include "warpline/cache/partial_writes.h"
#include "warpline/cache/tag_array.h"
#include "warpline/core/chip.h"
#include "warpline/core/link.h"
#include "warpline/core/throttle.h"

namespace warpline {

/// The data cache of one SM: sectored and write-through, in the core clock's domain. Requests pass in order through a
/// pipeline of `latency` cycles, at whose end a hit is answered and anything else is sent on. The pipeline
/// stalls while either link is blocked, or while `pending_reads` wait for the next level.
/// With a size of 0 the pipeline takes one cycle, and every access is sent on as a miss.
class L1Cache final : public sc_core::sc_module, private Clocked {
 public:
  TargetPort from_sm;
  InitiatorPort to_noc;

  L1Cache(const sc_core::sc_module_name& name, Island& island, const L1Config& config, unsigned index = 0);

  void keep_state(const State& state);

 private:
  void tick(Cycle now) override;
  void prefetch_tags(const Request& request) {
    const TagArray::Key key = key_of(request);
    tags_.prefetch(key);
    pieces_.prefetch(key.set, request);
  }
  void prefetch_miss(const Request& response) { misses_.prefetch(response.miss_slot); }
  [[nodiscard]] TagArray::Key key_of(const Request& request) const { return tags_.key_of(request.line >> line_shift_); }
  [[nodiscard]] bool goes_past(const Request& request) const { return request.tag.bypasses_l1 || size_kib_ == 0; }

  void answer_misses(Cycle now);
  void read(Request& request);
  void pass_on(Request& request);
  Lookup store(const Request& request);
  void invalidate(Request& request);

  unsigned use_way(TagArray::Key key);
  void count_read(const Request& request, Lookup found);
  void send(Request& request, MissTable::Slot slot, bool is_fill);

  Island& island_;
  const unsigned index_;
  const unsigned line_shift_;
  const std::uint32_t size_kib_;
  const bool stores_evict_;
  const bool stores_allocate_;
  std::uint32_t free_reads_;  // How many more may wait for the next level.
  Throttle port_;
  TagArray tags_;
  PartialWrites pieces_;
  MissTable misses_;
  RequestQueue released_;
  ReservationFailures failures_{island_, kL1Counters, index_};
};

}  // namespace warpline
