#include "warpline/ptx/observe/observed_block.h"

#include <map>

#include "warpline/ptx/execute/thread_block.h"
#include "warpline/ptx/observe/warp_follower.h"

namespace warpline::ptx {
namespace {

/// All that an operation can reach of its caller is the step.
struct FollowedStep : isa::Step {
  WarpFollower* follower;
  const Op* next_op;
};

void execute_followed(const Op& /*stand_in*/, Context& context, Mask lanes) {
  auto& step = static_cast<FollowedStep&>(context.step);
  context.windows = nullptr;  // With them, an atomic may skip a result that only the trace would show.
  step.follower->execute(*step.next_op++, context, lanes);
}

/// The same run, but for operations that execute the real ones through a follower.
struct StandIn {
  explicit StandIn(const Run& real) : ops(real.first_op, real.last_op), run(real) {
    for (Op& op : ops) op.execute = execute_followed;
    run.first_op = ops.data();
    run.last_op = ops.data() + ops.size();
  }

  std::vector<Op> ops;
  Run run;
};

/// Hands a watched warp a stand-in for each run, so that the interpreter itself never asks who is watched.
class ObservedBlock final : public isa::Block {
 public:
  ObservedBlock(Launch& launch, std::unique_ptr<isa::Block> block, const isa::WarpObservers& observers)
      : owned_(std::move(block)), block_(static_cast<ThreadBlock&>(*owned_)) {
    for (unsigned warp = 0; warp < observers.size(); ++warp) {
      if (observers[warp]) followers_.try_emplace(warp, launch, block_, warp, observers[warp]);
    }
  }

  [[nodiscard]] const isa::Instruction& next(unsigned warp) const override { return block_.next(warp); }

  [[nodiscard]] bool foresee(unsigned warp, isa::Step& step) override { return block_.foresee(warp, step); }
  [[nodiscard]] std::vector<isa::Glimpse> glimpse() const override { return block_.glimpse(); }
  [[nodiscard]] isa::Whereabouts whereabouts(unsigned warp) const override { return block_.whereabouts(warp); }

  void step(unsigned index, isa::Step& step) override {
    const auto follower = followers_.find(index);
    if (follower == followers_.end()) return block_.step(index, step);
    try {
      follow_step(follower->second, index, step);
    } catch (const isa::Fault& fault) {
      follower->second.observer().faulted(fault.what());
      throw;
    }
  }

 private:
  void follow_step(WarpFollower& follower, unsigned index, isa::Step& step) {
    Warp& warp = block_.warp(index);
    const Run& run = *warp.run;
    FollowedStep followed{step, &follower, run.first_op};
    followed.most_runs = 1;
    follower.before_run(run);
    warp.run = &stand_ins_.try_emplace(&run, run).first->second.run;
    try {
      block_.step(index, followed);
    } catch (...) {
      warp.run = &run;  // It may be tried again.
      step = followed;
      throw;
    }
    step = followed;
    follower.after_run(run);
  }

  std::unique_ptr<isa::Block> owned_;
  ThreadBlock& block_;
  std::map<const Run*, StandIn> stand_ins_;  // A warp that waits at a barrier still points to one.
  std::map<unsigned, WarpFollower> followers_;
};

}  // namespace

std::unique_ptr<isa::Block> start_observed_block(isa::Grid& grid, std::uint64_t index, unsigned sm,
                                                 const isa::WarpObservers& observers) {
  return std::make_unique<ObservedBlock>(dynamic_cast<Launch&>(grid), grid.start_block(index, sm), observers);
}

}  // namespace warpline::ptx
