#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "warpline/command/bus_master.h"
#include "warpline/core/request.h"
#include "warpline/core/sparse_bytes.h"
#include "warpline/isa/mirror.h"

namespace warpline {

class Coherence;

/// The copy, on which kernels work, of one mapping that only transactions reach. It is read by the sector, and only
/// the bytes that kernels have written go back. No transaction leaves the mapping or has byte enables.
class BusMirror final : public isa::Mirror, public std::enable_shared_from_this<BusMirror> {
 public:
  using Done = std::function<void()>;
  using LineBytes = std::array<std::byte, kMaxLineBytes>;

  /// What ordered accesses had written to a line at one moment.
  struct Publication {
    BusMirror* mirror;
    std::uint64_t line;
    ByteMask bytes;
    LineBytes data;
    std::uint64_t sequence;
    bool has_store;
  };

  /// `lead` is how far into a line the mapping starts.
  BusMirror(BusMaster& bus, Coherence& coherence, std::uint64_t bus_address, std::uint64_t size, unsigned lead);

  [[nodiscard]] std::byte* data() const { return copy_.data() + lead_; }
  /// Whether the memory has all that the copy has, and nothing is under way.
  [[nodiscard]] bool is_settled() const { return errands_.empty() && !has_unsent(); }
  [[nodiscard]] bool has_unsent() const { return !changed_lines_.empty() || has_watches(); }
  [[nodiscard]] bool has_watches() const { return !watches_.empty(); }
  /// The mapping is gone, so nothing more goes to the bus.
  void close() { is_closed_ = true; }

  void want(const std::byte* data, std::uint64_t bytes) override;
  void require_wanted() override;
  void change(const std::byte* data, std::uint64_t bytes) override;
  void watch(const std::byte* data, std::uint64_t bytes, Ordered access) override;

  /// Times a miss or a write-back of the L2, for a line that starts `offset` from data(), which may wrap below zero.
  /// What a kernel has just fetched for its data does not cross the bus again.
  void serve_cache(const Request& request, std::uint64_t offset, Done done);

  // The steps of Coherence's passes. A Done is called when its line has crossed the bus.
  void collect_ordered_writes(std::vector<Publication>& into);
  std::vector<std::uint64_t> take_changed_lines();
  void write_back(std::uint64_t line, ByteMask bytes, Done done);
  void publish(const Publication& publication, Done done);
  void refresh_watched(const std::function<Done()>& make_done);
  void drop_idle_watches();

 private:
  struct Line {
    ByteMask dirty;
    std::array<std::uint32_t, kMaxLineBytes / kSectorBytes> fetched_in;  // A generation, or 0.
    std::uint32_t polled_since;                                          // The generation of a kernel's start,
    SectorMask polled;                                                   // and what ordered loads have used since.
    SectorMask unclaimed;                                                // Fetched, and not yet missed by the L2.
    bool is_listed;                                                      // In changed_lines_.
  };

  /// Of a line that ordered accesses use. What they write goes out only in Coherence's order.
  struct Watch {
    LineBytes twin;  // The line before the latest updates.
    ByteMask loaded = 0, stored = 0, updated = 0;
    ByteMask newest = 0;         // Of the latest write,
    std::uint64_t sequence = 0;  // which had this number.
    ByteMask collected = 0;      // In this pass.
    SectorMask unseen = 0;       // Polled, and not fetched since this kernel began to.
    bool is_in_use = false;
  };

  /// A line does one thing at a time on the bus, so that an old read never lands on top of a newer write.
  struct Errands {
    struct Errand {
      std::function<void()> start;
      Done done;
    };
    std::list<Errand> queue;
    unsigned jobs = 0;  // Of the first.
  };

  template <typename Visit>
  void for_each_line(const std::byte* data, std::uint64_t bytes, Visit visit);
  [[nodiscard]] Line& state_of(std::uint64_t line) const { return reinterpret_cast<Line*>(lines_.data())[line]; }
  [[nodiscard]] std::byte* bytes_in(std::uint64_t line) const { return copy_.data() + line * kMaxLineBytes; }
  [[nodiscard]] SectorMask older_than(std::uint32_t generation, std::uint64_t line) const;
  [[nodiscard]] Watch* watch_of(std::uint64_t line);

  void fetch_missing(const std::byte* data, std::uint64_t bytes, const std::function<Done()>& make_done);
  void mark_dirty(std::uint64_t line, ByteMask bytes);
  void poll(std::uint64_t line, Watch& watch, ByteMask bytes);
  void notice_updates(std::uint64_t line, Watch& watch);
  void merge(std::uint64_t line, unsigned first, std::span<const std::byte> fresh, std::uint32_t generation);

  // bus_mirror_errands.cpp
  void in_turn(std::uint64_t line, std::function<void()> start, Done done);
  void run_errands(std::uint64_t line, bool first_has_ended);
  void read_sectors(std::uint64_t line, SectorMask sectors);
  void write_bytes(std::uint64_t line, ByteMask bytes, const std::byte* data);
  void start_jobs(tlm::tlm_command command, std::uint64_t line, ByteMask bytes, const std::byte* data);

  BusMaster& bus_;
  Coherence& coherence_;
  const std::uint64_t bus_origin_;  // Of line 0.
  const unsigned lead_;
  const std::uint64_t end_;  // From line 0.
  SparseBytes copy_;
  SparseBytes lines_;
  bool is_closed_ = false;
  std::vector<std::uint64_t> changed_lines_;
  std::map<std::uint64_t, Watch> watches_;
  std::unordered_map<std::uint64_t, Errands> errands_;
  std::map<std::pair<const std::byte*, std::uint64_t>, std::vector<Done>> bulk_fetches_;
};

}  // namespace warpline
