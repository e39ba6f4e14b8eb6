#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <systemc>
#include <vector>

#include "warpline/command/command_config.h"
#include "warpline/core/block_link.h"
#include "warpline/core/chip.h"
#include "warpline/core/control_ports.h"
#include "warpline/core/kernel_run.h"
#include "warpline/core/power_ports.h"

namespace warpline {

class BlockPlacement;
class LaunchFollower;
class Sampler;

struct Scheduling {
  unsigned urgency = 0;
  bool cooperative = false;  // Its blocks wait for each other, so once it has started no kernel may overtake it.
  bool prepared = false;
  LaunchFollower* follower = nullptr;
  std::span<const std::byte> arguments = {};  // Only a sampler needs them.
};

/// Of one kernel.
struct BlockCounts {
  KernelId kernel = kNoKernel;
  std::uint64_t started = 0;
  std::uint64_t done = 0;
};

/// Starts kernels by urgency and then in the order in which streams hand them over, and deals their blocks to the SMs.
/// A kernel starts once those ahead of it that use any of its SMs have no blocks left to deal and one of its own fits,
/// so it shares what they leave. A block that has started is never displaced. Each mode has SMs of its own, and only
/// one mode runs at a time.
class Dispatcher final : public sc_core::sc_module, public Accrual, private Clocked {
 public:
  sc_core::sc_port<KernelMonitor, 0, sc_core::SC_ZERO_OR_MORE_BOUND> monitors{"monitors"};
  /// If set, a launch that it refuses is functional. It is shown the id that the launch would get if it started now.
  std::function<bool(const KernelRun&)> times_launch;

  using FaultHandler = std::function<void(const isa::Fault&)>;
  Dispatcher(const sc_core::sc_module_name& name, Chip& chip, const CommandConfig& config, const SmResources& sm,
             unsigned sm_count, std::vector<Mode> modes, FaultHandler on_fault);
  ~Dispatcher() override;

  [[nodiscard]] bool can_run(Mode mode) const;
  [[nodiscard]] BlockInitiatorSocket& to_sm(unsigned index, Mode mode = Mode::timed);
  /// Lets it pick blocks of timed kernels that are executed without being timed.
  void sample_with(Sampler& sampler);
  [[nodiscard]] bool is_sampling() const { return sampler_ != nullptr; }

  /// Blocks the calling thread until the kernel has finished. At least one of its blocks must fit on an SM.
  /// `run` says what to launch; it comes back with its id, occupancy and times.
  KernelRun run(KernelRun run, const isa::KernelInfo& info, std::unique_ptr<isa::Grid> grid, Scheduling scheduling);
  /// The threads that are in run().
  [[nodiscard]] std::size_t callers() const;
  /// For each kernel that is running.
  [[nodiscard]] std::vector<BlockCounts> block_counts() const;
  /// It changes whenever a block starts or ends.
  [[nodiscard]] std::uint64_t milestones() const { return milestones_; }
  /// All resident blocks, or none if some kernel or block is about to start or end.
  [[nodiscard]] std::vector<SeenBlock> lasting_blocks();
  /// Drops every kernel. The threads that wait for them are never woken.
  void abort();
  /// Counts the active cycles of the SMs that still hold blocks.
  void accrue() override;
  [[nodiscard]] bool has_kernels() const { return running_ != 0 || !waiting_.empty(); }
  void keep_state(const State& state);

 private:
  struct Job;
  struct Partition;
  class SmPort;

  void tick(Cycle now) override;
  void deal_to(Partition& partition, Cycle now);
  Job* next_job(const Partition& partition, Cycle now);
  Mode mode_of(Job& job) const;
  void start(Job& job, Cycle now);
  void count_drained(Job& job, std::uint64_t blocks);
  void end_at(Job& job, Cycle due);
  void finish(Job& job, Cycle now);
  bool deal_block(Job& job, Cycle now);
  bool skip_blocks(Job& job);
  void end_dealing(Job& job, Cycle now);
  SmPort* sm_with_room(const Job& job, const auto& cost_of);

  Chip& chip_;
  const CommandConfig config_;
  const SmResources resources_;
  const std::vector<Mode> modes_;
  FaultHandler on_fault_;
  std::vector<std::unique_ptr<SmPort>> sms_;
  std::vector<Partition> partitions_;  // The first has all SMs.
  std::unique_ptr<BlockPlacement> placement_;

  std::list<Job> jobs_;
  std::deque<Job*> waiting_;  // With blocks left to deal; the most urgent first.
  std::deque<Job*> ending_;
  unsigned running_ = 0;
  Mode running_mode_ = Mode::timed;
  std::uint64_t milestones_ = 0;

  Sampler* sampler_ = nullptr;
  // Had its skipped blocks been timed, a kernel of this urgency would be dealing until then.
  Cycle held_until_ = 0;
  unsigned holding_urgency_ = 0;
};

}  // namespace warpline
