#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <systemc>
#include <vector>

#include "warpline/core/block_link.h"
#include "warpline/core/chip.h"
#include "warpline/core/link.h"
#include "warpline/sm/executor.h"
#include "warpline/sm/load_store_unit.h"
#include "warpline/sm/messenger.h"
#include "warpline/sm/sm_config.h"
#include "warpline/sm/sub_core.h"
#include "warpline/sm/warp.h"

namespace warpline {

/// A streaming multiprocessor. It times any instruction set that offers isa::Block: the executor turns a block into a
/// trace for each warp, and the sub-cores issue those through the scoreboard, the units and the load/store unit.
///
/// A tick simulates up to SmConfig::lookahead() cycles, while the SM's state is in the host's cache. Whatever others
/// can see still happens in its own cycle: requests, and ordered instructions within the SM. Its stores, and
/// ordered instructions that reach other SMs, take effect when the window ends.
class Sm final : public sc_core::sc_module, public BlockRunner, private Clocked, private Settler {
 public:
  BlockTargetSocket from_dispatcher{"from_dispatcher"};

  Sm(const sc_core::sc_module_name& name, Island& island, SmConfig config, unsigned index);

  [[nodiscard]] InitiatorPort& to_l1() { return load_store_.to_l1(); }
  void show_issues_to(ChipWatcher& watcher);

  void start_block(Launch& launch, std::uint64_t index) override;
  void abort() override;
  void show_blocks(std::vector<SeenBlock>& blocks) override;
  void keep_state(const State& state);

 private:
  void tick(Cycle now) override;
  void commit() override { executor_.commit_stores(); }
  void settle() override;
  void prefetch_warps() const;
  [[nodiscard]] Cycle next_busy_cycle() const;
  void simulate(Cycle cycle);
  void admit_newcomers(Cycle now);
  void resume(Warp& warp, Cycle now);
  void run_sub_cores(Cycle now);

  void issue(Warp& warp, SubCore& sub_core, Cycle now);
  void go_on(Warp& warp, Cycle now);
  void multiply(Warp& warp, Cycle now);
  bool execute_ordered(Warp& warp, SubCore& sub_core);
  TracedRun begin_run(Warp& warp);
  void end_run(Warp& warp, Cycle now);
  void hold_meetings(ResidentBlock& block, Cycle now);
  void go_to_next_run(Warp& warp, Cycle now);
  void schedule(Warp& warp, Cycle now);

  // In sm_counting.h.
  inline void count_issue(const Warp& warp, SubCore& sub_core, Stall throttle, Cycle now);
  inline void count_hold(const Warp& warp, const isa::Instruction& instruction, Stalled hold);
  inline void count_exit(const Warp& warp, Cycle now);
  [[nodiscard]] unsigned instance_of(const Warp& warp) const { return first_sub_core_ + warp.sub_core; }

  // In wavefronts.cpp: for GCN's instructions.
  Stall count_in_flight(Warp& wave, const TracedRun& run, Cycle now);
  void hold_wave(Warp& wave, SubCore& simd, Cycle now);

  // In memory_barriers.cpp.
  void use_memory_barrier(Warp& warp, const isa::Step& step, Cycle now);
  static void doze(Warp& warp, Cycle now);
  void wake_dozing(ResidentBlock& block, Cycle now);
  void answer_held_polls(ResidentBlock& block, Cycle now);

  // In sleepers.cpp.
  void fall_asleep(Warp& warp, std::uint32_t asked_ns, Cycle now);
  /// Gives when the next one is due.
  Cycle wake_sleepers(Cycle now);

  void data_arrived(Warp& warp);
  void expect_newcomer();
  void take_deliveries(Cycle now);

  // In residents.cpp.
  ResidentBlock& unused_block();
  void set_going(ResidentBlock& block, Cycle now);
  [[nodiscard]] unsigned emptiest_sub_core() const;
  void fit_caches_to(ResidentBlock& block, Cycle now);
  void exit(Warp& warp, Cycle now);
  void drain_if_done(const Warp& warp, Cycle now);
  void tell(Messenger::Tell news, Launch& launch, Cycle now);

  Island& island_;
  const unsigned first_sub_core_;  // Among those of all SMs.
  std::vector<SubCore> sub_cores_;
  Alarm alarm_{*this};
  const Cycle lookahead_;
  Cycle simulated_ = 0;  // The last cycle that is done.
  Cycle prefetched_ = 0;
  Cycle next_start_ = kNever;            // Of a block, or of a warp that can go on after all.
  unsigned ordered_ready_ = 0;           // Warps that the sub-cores may choose, and whose next instruction is ordered.
  unsigned waiting_for_load_store_ = 0;  // A bit for each sub-core.
  Agenda agenda_;
  TracePool trace_pool_;
  const SmConfig config_;
  LoadStoreUnit load_store_;
  Executor executor_;

  std::deque<ResidentBlock*> starting_;
  std::vector<Warp*> delivered_;
  std::vector<Warp*> postponed_;  // Each has begun a run that executes at the window's end.
  std::vector<Warp*> released_;   // Each had to wait for that.
  std::multimap<Cycle, Warp*> sleepers_;
  Messenger messenger_;
  std::deque<ResidentBlock> blocks_;
  std::vector<ResidentBlock*> unused_blocks_;
  std::uint64_t shared_bytes_in_use_ = 0;
  unsigned first_choice_ = 0;  // Among the sub-cores, for the next block.
  std::uint32_t carveout_kib_ = 0;
  KernelId newest_kernel_ = kNoKernel;
};

}  // namespace warpline
