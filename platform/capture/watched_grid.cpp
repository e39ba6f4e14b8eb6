#include "warpline/capture/watched_grid.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace warpline::capture {
namespace {

bool ends_phase(const isa::Instruction& instruction) {
  return instruction.operation == isa::Operation::barrier || instruction.action == isa::Action::arrive;
}

/// While it lasts, the step asks for a single run with its addresses, whatever the SM wants.
class OneWholeRun {
 public:
  explicit OneWholeRun(isa::Step& step)
      : step_(step),
        wanted_addresses_(std::exchange(step.wants_addresses, true)),
        most_runs_(std::exchange(step.most_runs, 1)) {}
  OneWholeRun(const OneWholeRun&) = delete;
  OneWholeRun& operator=(const OneWholeRun&) = delete;
  ~OneWholeRun() {
    step_.wants_addresses = wanted_addresses_;
    step_.most_runs = most_runs_;
  }

 private:
  isa::Step& step_;
  bool wanted_addresses_;
  std::uint32_t most_runs_;
};

class WatchedBlock final : public isa::Block {
 public:
  WatchedBlock(std::unique_ptr<isa::Block> block, std::uint64_t index, MemoryUse& use)
      : block_(std::move(block)), index_(index), use_(use) {}

  [[nodiscard]] const isa::Instruction& next(unsigned warp) const override { return block_->next(warp); }
  [[nodiscard]] bool foresee(unsigned warp, isa::Step& step) override { return block_->foresee(warp, step); }
  [[nodiscard]] std::vector<isa::Glimpse> glimpse() const override { return block_->glimpse(); }
  [[nodiscard]] isa::Whereabouts whereabouts(unsigned warp) const override { return block_->whereabouts(warp); }

  void step(unsigned warp, isa::Step& step) override {
    const bool lands = step.stores == nullptr && look_ahead(warp);
    const OneWholeRun request(step);
    block_->step(warp, step);
    if (use_.note_step(step, {index_, warp, phases_[warp], round_}, lands)) ++round_;
    if (std::any_of(step.begin, step.end, ends_phase)) ++phases_[warp];
  }

 private:
  /// An ordered access is how a kernel would talk to the host or to another, so it is watched the more closely.
  bool look_ahead(unsigned warp) {
    const isa::Instruction& coming = block_->next(warp);
    const bool is_access = coming.action >= isa::Action::load && coming.action <= isa::Action::atomic;
    if (!coming.ordered || !is_access || coming.operation == isa::Operation::surface) return false;
    isa::Step step;
    try {
      if (!block_->foresee(warp, step)) return false;
    } catch (...) {
      return false;  // The step itself will throw it again.
    }
    use_.note_coming(step);
    return true;
  }

  std::unique_ptr<isa::Block> block_;
  std::uint64_t index_;
  MemoryUse& use_;
  std::array<unsigned, std::numeric_limits<isa::WarpMask>::digits> phases_{};
  unsigned round_ = 0;
};

class WatchedGrid final : public isa::Grid {
 public:
  WatchedGrid(std::unique_ptr<isa::Grid> grid, MemoryUse& use) : grid_(std::move(grid)), use_(use) {}

  [[nodiscard]] std::uint32_t local_bytes() const override { return grid_->local_bytes(); }
  [[nodiscard]] std::unique_ptr<isa::Block> start_block(std::uint64_t index, unsigned sm) override {
    return std::make_unique<WatchedBlock>(grid_->start_block(index, sm), index, use_);
  }

 private:
  std::unique_ptr<isa::Grid> grid_;
  MemoryUse& use_;
};

}  // namespace

std::unique_ptr<isa::Grid> watch(std::unique_ptr<isa::Grid> grid, MemoryUse& use) {
  return std::make_unique<WatchedGrid>(std::move(grid), use);
}

}  // namespace warpline::capture
