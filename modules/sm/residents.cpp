// How blocks come to an SM and leave it.
#include <algorithm>
#include <utility>

#include "warpline/sm/sm.h"
#include "warpline/sm/sm_counting.h"

namespace warpline {

void Sm::start_block(Launch& launch, std::uint64_t index) {
  ResidentBlock& block = unused_block();
  block.launch = &launch;
  block.index = index;
  block.started = island_.chip.cycle();
  starting_.push_back(&block);
  next_start_ = std::min(next_start_, block.started + config_.block_start_latency - 1);
  alarm_.set_no_later_than(next_start_);
}

void Sm::abort() {
  executor_.commit_stores();
  for (SubCore& sub_core : sub_cores_) sub_core.release_all();
  for (ResidentBlock& block : blocks_) {
    block.launch = nullptr;
    block.code.reset();
    block.awaited = {};
    block.meetings.clear();
    block.at_meeting = 0;
    for (Warp& warp : block.warps) {
      if (std::exchange(warp.state, WarpState::exited) == WarpState::exited) continue;
      warp.trace.close(trace_pool_);
      drain_if_done(warp, simulated_);
    }
  }
  unused_blocks_.insert(unused_blocks_.end(), starting_.begin(), starting_.end());
  starting_.clear();
  delivered_.clear();
  postponed_.clear();
  released_.clear();
  sleepers_.clear();
  messenger_.drop_all();
  next_start_ = kNever;
  ordered_ready_ = 0;
  shared_bytes_in_use_ = 0;
  alarm_.set_no_later_than(std::max(load_store_.next_write_back(), island_.chip.cycle() + 1));
}

void Sm::show_blocks(std::vector<SeenBlock>& blocks) {
  for (ResidentBlock& block : blocks_) {
    if (block.code) blocks.push_back({block.code.get(), &block.awaited.stepped()});
  }
}

ResidentBlock& Sm::unused_block() {
  if (unused_blocks_.empty()) return blocks_.emplace_back();
  ResidentBlock& block = *unused_blocks_.back();
  unused_blocks_.pop_back();
  return block;
}

void Sm::set_going(ResidentBlock& block, Cycle now) {
  const Launch& launch = *block.launch;
  const isa::Register named = launch.info->scoreboard_registers;
  const std::size_t entries = Scoreboard::entries_for(named != 0 ? named : WaitCounters::kRegisters);
  block.live_warps = block.undrained_warps = launch.footprint.warps;
  block.warps.assign(block.live_warps, {});
  block.background.assign(block.live_warps, {});
  block.swap_loops.clear();
  block.scoreboards.assign(block.live_warps * entries, {});
  for (unsigned i = 0; i < block.live_warps; ++i) {
    Warp& warp = block.warps[i];
    warp.scoreboard = Scoreboard(&block.scoreboards[i * entries]);
    warp.scoreboard.wait_from(block.started + 1);
    warp.scoreboard.hold(until(now + 1 + i * config_.warp_start_cycles, Stall::no_instruction));
    warp.block = &block;
    warp.kernel = launch.id;
    warp.trace.open(trace_pool_);
    warp.index = i;
    warp.sub_core = emptiest_sub_core();
    sub_cores_[warp.sub_core].admit(warp);
    sub_cores_[warp.sub_core].stalls().admit(launch.id, block.started + 1);
  }
  first_choice_ = (first_choice_ + 1) % sub_cores_.size();
  fit_caches_to(block, now);
  executor_.start(block);
  for (Warp& warp : block.warps) go_to_next_run(warp, now);
}

// Ties go to another one for each block, as on hardware. Else one sub-core would get every block's first warp.
unsigned Sm::emptiest_sub_core() const {
  unsigned best = first_choice_;
  for (unsigned i = 1, index = first_choice_; i < sub_cores_.size(); ++i) {
    if (++index == sub_cores_.size()) index = 0;
    if (sub_cores_[index].warp_count() < sub_cores_[best].warp_count()) best = index;
  }
  return best;
}

// The caches are not coherent, so each new kernel empties them. Shared memory takes what the kernel needs when it
// fills the SM, and more only if another kernel's blocks are there too.
void Sm::fit_caches_to(ResidentBlock& block, Cycle now) {
  const Launch& launch = *block.launch;
  shared_bytes_in_use_ += launch.footprint.shared_bytes;
  if (launch.id <= newest_kernel_ && shared_bytes_in_use_ <= carveout_kib_ * kKiB) return;
  newest_kernel_ = std::max(newest_kernel_, launch.id);
  carveout_kib_ = config_.carveout_kib(
      std::max(shared_bytes_in_use_, std::uint64_t{launch.footprint.shared_bytes} * launch.blocks_per_sm));
  load_store_.invalidate(block.warps.front(), carveout_kib_, now);
}

void Sm::exit(Warp& warp, Cycle now) {
  ResidentBlock& block = *warp.block;
  warp.state = WarpState::exited;
  warp.trace.close(trace_pool_);
  sub_cores_[warp.sub_core].release(warp);
  count_exit(warp, now);
  if (--block.live_warps == 0) {
    shared_bytes_in_use_ -= block.launch->footprint.shared_bytes;
    tell(&BlockSource::block_exited, *block.launch, now);
  }
  drain_if_done(warp, now);
}

void Sm::drain_if_done(const Warp& warp, Cycle now) {
  ResidentBlock& block = *warp.block;
  if (warp.accesses_in_flight != 0 || --block.undrained_warps != 0) return;
  unused_blocks_.push_back(&block);
  if (Launch* launch = std::exchange(block.launch, nullptr)) tell(&BlockSource::block_drained, *launch, now);
}

void Sm::tell(Messenger::Tell news, Launch& launch, Cycle now) {
  messenger_.note(news, launch, now);
  island_.ask_to_settle(*this);
}

}  // namespace warpline
