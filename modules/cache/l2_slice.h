#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <systemc>

#include "warpline/cache/cache_config.h"
#include "warpline/cache/miss_table.h"
#include "warpline/cache/tag_array.h"
#include "warpline/core/address_map.h"
#include "warpline/core/chip.h"
#include "warpline/core/control_ports.h"
#include "warpline/core/delay_line.h"
#include "warpline/core/link.h"
#include "warpline/core/throttle.h"

namespace warpline {

/// One slice of the L2: sectored and write-back. It takes requests in order, and answers each `latency` cycles after
/// it has both had its turn at the data banks and got its sectors. A write never waits for a fill.
class L2Slice final : public sc_core::sc_module, public CacheControl, private Clocked {
 public:
  TargetPort from_noc;
  InitiatorPort to_dram;

  L2Slice(const sc_core::sc_module_name& name, Chip& chip, const L2Config& config, const AddressMap& map);

  void flush() override;

 private:
  static constexpr unsigned kSectors = kMaxLineBytes / kSectorBytes;

  struct Line {
    std::uint64_t address;
    std::array<KernelId, kSectors> writers;  // Of the dirty sectors.
    MissTable::Slot miss;
    SectorMask present;  // Whole, or on their way. A sector can be dirty without being present.
    SectorMask dirty;
  };

  void tick(Cycle now) override;
  bool take_request(Request& request, Cycle now);
  bool take_response(Request& response, Cycle now);

  void read(Request& request, Line& line, Cycle due);
  void write(const Request& request, Line& line);
  static void mark_dirty(const Request& request, Line& line);
  void fetch(KernelId kernel, Line& line, SectorMask sectors);
  void write_back(const Line& line);
  void answer(Request& request, Cycle due);
  void send_to_dram(Cycle now);

  Chip& chip_;
  const AddressMap map_;
  const std::uint32_t latency_;
  const std::uint32_t atomic_latency_;
  const std::uint32_t atomic_round_cycles_;
  std::uint32_t free_reads_;                       // How many more may wait for DRAM.
  std::array<SectorMask, 1 << kSectors> fills_{};  // What a miss fetches, by the sectors that it lacks.
  Throttle banks_;
  DelayLine answers_{*this};
  DelayLine atomic_answers_{*this};
  RequestQueue outbox_;  // The fill and write-backs of one request at most.
  TagArray<Line> tags_;
  std::unique_ptr<ByteMask[]> written_;  // For each line that has dirty sectors which are not present.
  MissTable misses_;
};

}  // namespace warpline
