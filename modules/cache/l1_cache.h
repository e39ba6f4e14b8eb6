#pragma once

#include <cstdint>
#include <systemc>

#include "warpline/cache/cache_config.h"
#include "warpline/cache/miss_table.h"
#include "warpline/cache/tag_array.h"
#include "warpline/core/chip.h"
#include "warpline/core/delay_line.h"
#include "warpline/core/link.h"
#include "warpline/core/throttle.h"

namespace warpline {

/// The data cache of one SM: sectored and write-through, in the core clock's domain. It takes requests in order.
/// A hit is answered `latency` cycles later. Anything else leaves at once and is answered as the next level does.
class L1Cache final : public sc_core::sc_module, private Clocked {
 public:
  TargetPort from_sm;
  InitiatorPort to_noc;

  L1Cache(const sc_core::sc_module_name& name, Chip& chip, const L1Config& config);

 private:
  struct Line {
    std::uint64_t address;
    MissTable::Slot miss;
    SectorMask present;  // Or on their way.
  };

  void tick(Cycle now) override;
  bool take_request(Request& request, Cycle now);
  bool take_response(Request& response, Cycle now);

  bool read(Request& request, Cycle now);
  bool write_through(Request& request, Cycle now);
  void invalidate(Request& request, Cycle now);
  void count_read(const Request& request, SectorMask missing);
  void send(Request& request, MissTable::Slot slot, bool is_fill);

  Chip& chip_;
  const unsigned line_shift_;
  const std::uint32_t latency_;
  const std::uint32_t size_kib_;
  std::uint32_t free_reads_;  // How many more may wait for the next level.
  Throttle port_;
  DelayLine answers_{*this};
  TagArray<Line> tags_;
  MissTable misses_;
};

}  // namespace warpline
