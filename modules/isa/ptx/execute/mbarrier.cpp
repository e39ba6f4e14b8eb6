#include "warpline/ptx/execute/mbarrier.h"

#include <fmt/core.h>

#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {
namespace {

using lanes::U32, lanes::U64;

struct Barrier {
  static constexpr U64 kMark = 0x5A3C69;  // Tells a barrier from memory that was never made one.

  U64 pending : 20;
  U64 expected : 20;
  U64 mark : 23;
  U64 phase : 1;
};

Barrier barrier_at(const Op& op, const Context& context, unsigned lane, const std::byte* place) {
  Barrier barrier;
  std::memcpy(&barrier, place, sizeof barrier);
  if (barrier.mark != Barrier::kMark)
    context.fault(isa::FaultKind::trap, op, lane, "uses a barrier that was not initialised");
  return barrier;
}

[[noreturn]] void refuse_count(const Op& op, const Context& context, unsigned lane, U32 count, U32 most) {
  context.fault(isa::FaultKind::trap, op, lane,
                fmt::format("has a count of {}, where the barrier takes at most {}", count, most));
}

struct UpdateBarrier {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const LanePointers places = locate<Path, sizeof(Barrier)>(op, context, active, Direction::write);
    const auto update = static_cast<BarrierUpdate>(detail_of(op.mode));
    const Row counts = context.row(op.in[2]);
    context.step.progress = isa::Progress::none;
    if (update == BarrierUpdate::invalidate) return;  // A barrier holds nothing beyond its own bytes.
    for (const unsigned lane : LanesOf{active}) {
      const U32 count = counts[lane];
      Barrier barrier{count & kMostArrivals, count & kMostArrivals, Barrier::kMark, 0};
      if (update != BarrierUpdate::initialise) barrier = barrier_at(op, context, lane, places[lane]);
      if (count > barrier.pending)
        refuse_count(op, context, lane, count, update == BarrierUpdate::initialise ? kMostArrivals : barrier.pending);
      for (unsigned index = 0; index < 2; ++index)
        context.row(op.out[index])[lane] = word_of(std::bit_cast<U64>(barrier), index);

      if (update == BarrierUpdate::arrive_and_drop) barrier.expected -= count;
      if (update != BarrierUpdate::initialise && count != 0 && (barrier.pending -= count) == 0) {
        barrier.pending = barrier.expected;
        barrier.phase ^= 1;
        context.step.progress = isa::Progress::phase_complete;
      }
      std::memcpy(places[lane], &barrier, sizeof barrier);
    }
  }
};

struct PollBarrier {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const LanePointers places = locate<Path, sizeof(Barrier)>(op, context, active, Direction::read);
    const Row& parities = context.row(op.in[2]);
    Mask over = 0;
    for (const unsigned lane : LanesOf{active}) {
      const auto phase = static_cast<U32>(barrier_at(op, context, lane, places[lane]).phase);
      over |= ((phase ^ parities[lane] >> detail_of(op.mode)) & 1) << lane;
    }
    context.set_mask(op.out[0], over, active);
    const bool is_all_that_runs = active == context.warp.lanes && context.warp.runs_alone();
    const isa::Progress failure = is_all_that_runs ? isa::Progress::stuck : isa::Progress::none;
    context.step.progress = over != 0 ? isa::Progress::phase_complete : failure;
  }
};

}  // namespace

const Handlers kUpdateBarrier = kVectorised<UpdateBarrier>;
const Handlers kPollBarrier = kVectorised<PollBarrier>;

}  // namespace warpline::ptx
