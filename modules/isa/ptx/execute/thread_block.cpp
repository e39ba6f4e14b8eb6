#include "warpline/ptx/execute/thread_block.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "warpline/isa/block_position.h"
#include "warpline/isa/lane_access.h"
#include "warpline/isa/lanes/integer.h"
#include "warpline/isa/store_buffer.h"
#include "warpline/isa/stuck_warps.h"
#include "warpline/ptx/execute/mode.h"

namespace warpline::ptx {
namespace {

isa::WarpMask warp_bit(unsigned warp) { return isa::WarpMask{1} << warp; }

BarrierKind kind_of(const Op& barrier) { return static_cast<BarrierKind>(detail_of(barrier.mode)); }

}  // namespace

ThreadBlock::ThreadBlock(Launch& launch, BlockStorage storage, std::uint64_t index, unsigned sm)
    : launch_(launch),
      storage_(std::move(storage)),
      constants_(launch.constants()),
      local_memory_(shared_memory() + launch.shared_rows() * sizeof(Row)),
      position_(position_in(launch.shape().grid, index)),
      sm_(sm) {
  const Program& program = launch.program();
  const std::size_t memory_bytes = launch.memory_rows() * sizeof(Row);
  // Most of a stack is never reached, so it keeps what the last block left there.
  std::memset(shared_memory(), 0, program.info.uses_stack ? launch.shared_rows() * sizeof(Row) : memory_bytes);

  Banks banks{{shared_memory() + memory_bytes, nullptr, nullptr}};
  auto threads_left = static_cast<std::uint32_t>(launch.shape().block.count());
  for (Warp& warp : storage_.warps) {
    warp.start(program.runs.front(), lanes::low_ones<Mask>(threads_left), banks.start[0]);
    for (const Slot slot : program.undefined_rows) banks.row(slot) = {};
    for (const Slot slot : program.undefined_predicates) banks.mask(slot) = 0;
    banks.start[0] += program.warp_bytes;
    threads_left -= kWidth;
  }
  live_warps_ = lanes::low_ones<isa::WarpMask>(storage_.warps.size());
}

std::string ThreadBlock::describe_thread(unsigned warp, unsigned lane) const {
  const auto thread = [&](unsigned axis) { return launch_.thread_index(warp, axis)[lane]; };
  return isa::describe_thread(launch_.program().info.name, position_, {thread(0), thread(1), thread(2)});
}

void ThreadBlock::note_waiting(const Context& context) {
  waiting_warps_ |= warp_bit(context.warp_index) & live_warps_;
  if (live_warps_ != 0 && waiting_warps_ == live_warps_) report_deadlock(context.step);
}

bool ThreadBlock::foresee(unsigned warp_index, isa::Step& step) {
  Warp& warp = storage_.warps[warp_index];
  const Run& run = *warp.run;
  if (run.foresee == nullptr) return false;
  if (run.begin->action == isa::Action::wait && step.stores->empty()) return false;  // A fence with nothing to commit.
  step.begin = run.begin;
  step.end = run.end;
  step.lanes = warp.lanes;
  Context context{{{warp.registers, nullptr, constants_}}, launch_, *this, warp, warp_index, step};
  run.foresee(*run.first_op, context, warp.lanes & context.where(run.first_op->guard));
  return run.begin->action < isa::Action::load || step.access.lanes_in(isa::Space::global) != 0;
}

void ThreadBlock::synchronise(Context& context, const Run& run) {
  if (run.ending == Run::barrier) {
    arrive(context, run);
  } else {
    context.warp.exit(constants_);
    if (context.warp.live != 0) return;
    context.step.exited = true;
    live_warps_ &= ~warp_bit(context.warp_index);
    for (unsigned id = 0; id < barriers_used_; ++id) release_if_complete(barriers_[id], context.step);
  }
  context.step.released &= ~warp_bit(context.warp_index);
}

void ThreadBlock::arrive(Context& context, const Run& run) {
  const Op& op = *run.first_op;
  Warp& warp = context.warp;
  const unsigned lane = lanes::first_lane(warp.lanes);
  const std::uint32_t id = context.row(op.in[2])[lane];
  if (id >= kBarrierCount) context.fault(isa::FaultKind::trap, op, lane, fmt::format("names barrier {} of 16", id));
  if (warp.exchanging) {
    for (const unsigned other : LanesOf{warp.live}) {
      if (warp.exchange().offered[1][other] == id) continue;
      context.fault(isa::FaultKind::deadlock, op, lane, "can never complete: its warp is split between two barriers");
    }
  }
  barriers_used_ = std::max(barriers_used_, id + 1);
  Barrier& barrier = barriers_[id];
  barrier.expected_warps = std::min((context.row(op.in[3])[lane] + kWidth - 1) / kWidth, 0xFFFFU);
  barrier.threads += std::popcount(warp.lanes);
  barrier.true_predicates += std::popcount(warp.lanes & context.mask(op.in[1]));

  warp.wait_at_barrier(constants_);
  if (warp.run != nullptr) return;  // More of its paths are on their way.
  ++barrier.arrived_warps;
  if (kind_of(op) == BarrierKind::arrive) {
    warp.leave_barrier(constants_, [](const Run&, Mask, std::byte*) {});
  } else {
    barrier.waiting |= warp_bit(context.warp_index);
  }
  release_if_complete(barrier, context.step);
}

void ThreadBlock::release_if_complete(Barrier& barrier, isa::Step& step) {
  const bool has_count = barrier.expected_warps != 0 && barrier.arrived_warps >= barrier.expected_warps;
  const bool only_exited_missing = barrier.waiting == live_warps_ && barrier.expected_warps <= storage_.warps.size();
  if (!has_count && !only_exited_missing) return;

  for (isa::WarpMask rest = barrier.waiting; rest != 0; rest &= rest - 1) {
    Warp& warp = storage_.warps[std::countr_zero(rest)];
    warp.leave_barrier(constants_, [&](const Run& run, Mask lanes, std::byte* registers) {
      const Banks banks{{registers, nullptr, constants_}};
      const Op& op = *run.first_op;
      const bool holds = barrier.true_predicates >= (kind_of(op) == BarrierKind::all ? barrier.threads : 1);
      if (kind_of(op) > BarrierKind::count) banks.set_mask(op.out[0], holds ? kAllLanes : 0, lanes);
      if (kind_of(op) != BarrierKind::count) return;
      for (const unsigned lane : LanesOf{lanes}) banks.row(op.out[0])[lane] = barrier.true_predicates;
    });
    if (warp.run != nullptr) step.released |= warp_bit(std::countr_zero(rest));
  }
  waiting_warps_ &= ~step.released;
  barrier = {};
}

void ThreadBlock::report_deadlock(isa::Step& step) {
  // A warp that is stuck within itself is the cause, and those at a barrier only wait for it.
  isa::WarpMask suspects = live_warps_;
  for (const Barrier& barrier : barriers_) suspects &= ~barrier.waiting;
  const auto index = static_cast<unsigned>(std::countr_zero(suspects != 0 ? suspects : live_warps_));
  Warp& warp = storage_.warps[index];
  const Path path = warp.waiting_path();
  const Context context{{}, launch_, *this, warp, index, step};
  context.fault(isa::FaultKind::deadlock, *path.run->first_op, lanes::first_lane(path.lanes),
                "can never complete: the threads that it waits for are waiting elsewhere, or do not exist" +
                    isa::describe_stuck_warps(std::array<const isa::Block*, 1>{this}));
}

}  // namespace warpline::ptx
