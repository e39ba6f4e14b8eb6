#pragma once

#include <functional>

#include "warpline/core/chip.h"
#include "warpline/isa/store_buffer.h"
#include "warpline/sm/coalescer.h"
#include "warpline/sm/l1_passes.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/warp.h"

namespace warpline {

/// Executes a block's runs, and leaves in each warp's trace what their timing needs.
///
/// Only an ordered instruction can tell when it executes, so all others execute ahead of their issue, a block at a
/// time. Thousands of warps take turns in time; this way their registers need not take turns in the host's cache too.
/// Everything here throws isa::Fault.
class Executor {
 public:
  /// `on_data` hears of each warp that found its data absent, once that has come.
  Executor(Island& island, const SmConfig& config, unsigned sm_index, TracePool& pool,
           std::function<void(Warp&)> on_data);

  void start(ResidentBlock& block);
  /// Lets every warp that is short of runs go on, until it has enough, must wait, or comes to an ordered instruction.
  void run_ahead(ResidentBlock& block);
  /// For a warp whose data has come.
  static void take_delivery(const Warp& warp);
  /// Executes the warp's next run, or gives false if its data is absent.
  bool execute(Warp& warp);
  /// If the warp's next run, which is ordered, acts beyond the SM, traces it without executing it, and gives true.
  bool postpone(Warp& warp);
  /// Between windows, after all stores are in memory. It gives the warp the ending of its run.
  void execute_postponed(Warp& warp);

  [[nodiscard]] bool has_stores() const { return !stores_.empty(); }
  void commit_stores() { stores_.commit(); }
  [[nodiscard]] const isa::Step& last_step() const { return step_; }

 private:
  /// Of one access in one space.
  struct Traffic {
    unsigned passes = 0;  // Through the load/store pipeline.
    unsigned bytes = 0;
  };

  /// Runs each of `wanting` until it gives way or must stop. Returns the warps for another round.
  isa::WarpMask run_round(ResidentBlock& block, isa::WarpMask wanting, Counters& counters);
  bool execute(Warp& warp, Counters& counters);
  bool step(Warp& warp, Counters& counters);
  TracedRun& trace_run(Warp& warp);
  RunEnding follow_up(const Warp& warp);
  void choose_stores();
  void count_rare_events(const Warp& warp);
  void trace_access(Warp& warp, TracedRun& run);
  void trace_shared_words(Warp& warp, TracedRun& run);
  Traffic trace_local(Warp& warp, TracedRun& run);
  Traffic trace_lines(Warp& warp, TracedRun& run, const isa::MemoryAccess& access, isa::Space space);
  void count_access(const Warp& warp, isa::Space space, Traffic traffic);
  template <typename Add>
  void count(const Warp& warp, const Add& add) {
    island_.accounts().count(warp.kernel, sm_index_ * config_.resources.sub_cores + warp.sub_core, add);
  }

  Island& island_;
  const SmConfig& config_;
  const unsigned sm_index_;
  TracePool& pool_;
  isa::StoreBuffer stores_;
  isa::Step step_;
  Coalescer coalescer_;
  const L1Passes l1_passes_;
  const LineBytes whole_line_;
  std::function<void(Warp&)> on_data_;
};

}  // namespace warpline
