#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <systemc>
#include <vector>

#include "warpline/cache/cache_config.h"
#include "warpline/cache/dirty_lines.h"
#include "warpline/cache/line_owners.h"
#include "warpline/cache/miss_table.h"
#include "warpline/cache/outcomes.h"
#include "warpline/cache/partial_writes.h"
#include "warpline/cache/tag_array.h"
#include "warpline/core/address_map.h"
#include "warpline/core/chip.h"
#include "warpline/core/control_ports.h"
#include "warpline/core/delay_line.h"
#include "warpline/core/link.h"
#include "warpline/core/throttle.h"

namespace warpline {

struct CacheTraffic;

/// One slice of the L2: sectored and write-back. It takes requests in order. A write, or a read that hits, is answered
/// `latency` cycles after it came, plus its wait for the data banks; a miss, `latency` cycles after its fill came.
///
/// With two partitions it stands for a slice of each, and half of its sets are either's. A line has its home in one of
/// them. SMs of the other keep copies of what they read from there, until it is written.
///
/// With a size of 0 it only passes each access on to DRAM as a miss. An atomic is then a read and a write.
class L2Slice final : public sc_core::sc_module, public CacheControl, public KernelMonitor, private Clocked {
 public:
  TargetPort from_noc;
  InitiatorPort to_dram;

  L2Slice(const sc_core::sc_module_name& name, Island& island, const L2Config& config, const AddressMap& map,
          unsigned index = 0);

  void flush() override;
  /// Leaves the tags as the request would, but takes no time, sends nothing and counts only in `traffic`.
  void warm(const Request& request, CacheTraffic& traffic);
  /// Holds sectors that were written to DRAM past it. That takes no time.
  void keep_clean(std::uint64_t line, SectorMask sectors);
  void prefetch_tags(const Request& request);
  void keep_state(const State& state);

  // With `flush_before_kernel`, and only then, it must hear of every kernel.
  void kernel_started(const KernelRun& run) override;
  void kernel_finished(const KernelRun& run) override { owners_.value().finished(run.id); }
  void kernels_aborted() override { owners_.value().all_finished(); }

 private:
  L2Slice(Island& island, const sc_core::sc_module_name& name, const L2Config& config, const AddressMap& map,
          unsigned index);

  void tick(Cycle now) override;
  void prefetch_miss(const Request& response) { misses_.prefetch(response.miss_slot); }
  /// In the line's home.
  [[nodiscard]] TagArray::Key key_of(std::uint64_t line) const;
  [[nodiscard]] bool is_far(const Request& request, TagArray::Key home) const {
    return ((request.return_port ^ home.set) & partition_mask_) != 0;
  }
  [[nodiscard]] static TagArray::Key copy_of(TagArray::Key home) { return {home.set ^ 1, home.tag}; }
  [[nodiscard]] std::uint64_t line_at(TagArray::Key key) const;

  void take_fills(Cycle now);
  bool can_serve(const Request& request, Cycle now);
  void serve(Request& request, Cycle now);
  [[nodiscard]] bool goes_past(const Request& request, TagArray::Key home) const {
    return !allocates_writes_ && (is_absent_ || (request.tag.kind == AccessKind::write && !tags_.holds(home)));
  }
  void pass_on(Request& request, Cycle due, bool from_afar);
  bool is_multicast(const Request& request);
  void serve_from_afar(Request& request, TagArray::Key home, Cycle due, Cycle now);
  TagArray::Line serve_at(TagArray::Key key, unsigned way, Request& request, Cycle due, bool from_afar);
  /// Gives the line's way. Calls `clean(way)` for one that must make room.
  unsigned use(TagArray::Key key, KernelId kernel, const auto& clean);
  unsigned use(TagArray::Key key, KernelId kernel);
  void count(const Request& request, Lookup found);
  void fetch(const Request& request, const TagArray::Line& line, SectorMask missing);
  /// Calls `clean(way)` for a line that must be written back to keep the set's dirty share.
  void write(std::uint32_t set, unsigned way, const Request& request, const auto& clean);
  void write_back(std::uint32_t set, unsigned way, KernelId evictor);
  void write_to_dram(std::uint64_t line, SectorMask sectors, KernelId writer, KernelId evictor);
  void claim(KernelId& owner, std::uint32_t set, unsigned way, KernelId kernel);
  /// Empties a line in no time, and counts its dirty sectors as written to DRAM.
  void forget(std::uint32_t set, unsigned way);
  void answer(Request& request, Cycle due, bool from_afar);
  void send_to_dram(Cycle now);

  Island& island_;
  const unsigned index_;
  const AddressMap map_;
  const unsigned slice_bits_;
  const unsigned partition_mask_;  // The bit of a set's number, and of an SM's, that tells its partition; or 0.
  const std::uint32_t latency_;
  const std::uint32_t far_latency_;
  const std::uint32_t atomic_latency_;
  const std::uint32_t atomic_round_cycles_;
  const unsigned dirty_ways_;
  const bool is_absent_;
  const bool allocates_writes_;
  const bool writes_fetch_;
  std::uint32_t free_reads_;            // How many more may wait for DRAM.
  std::array<SectorMask, 16> fills_{};  // What a miss fetches, by the sectors that it lacks.
  Throttle banks_;
  Throttle far_link_;  // This slice's part of the link between the partitions.
  DelayLine answers_{*this};
  DelayLine atomic_answers_{*this};
  DelayLine far_answers_{*this};
  RequestQueue outbox_;  // The fill and write-backs of one request at most.
  RequestQueue released_;
  std::vector<std::uint64_t> just_read_;  // Lines, each with its sectors in the low bits.
  TagArray tags_;
  MissTable misses_;
  DirtyLines dirty_;
  PartialWrites pieces_;
  std::optional<LineOwners> owners_;
  ReservationFailures failures_{island_, kL2Counters, index_};
};

}  // namespace warpline
