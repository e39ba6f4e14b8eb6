// The part of the SM that times barriers in shared memory. Their state is the instruction set's own.
#include <algorithm>
#include <utility>

#include "warpline/sm/sm.h"

namespace warpline {
namespace {

constexpr unsigned kPollsBeforeDozing = 2;
constexpr Cycle kShortestDoze = 64;
constexpr unsigned kDozeDoublings = 5;

bool awaits_copies(const ResidentBlock& block, std::uint32_t barrier) {
  return std::any_of(block.background.begin(), block.background.end(),
                     [barrier](const Background& warp) { return warp.copies.hold_back(barrier); });
}

}  // namespace

void Sm::use_memory_barrier(Warp& warp, const isa::Step& step, Cycle now) {
  ResidentBlock& block = *warp.block;
  Background& background = warp.background();
  const isa::LaneMask lanes = step.access.lanes_in(isa::Space::shared);
  const auto barrier_of = [&](unsigned lane) { return static_cast<std::uint32_t>(step.access.address_of(lane)); };
  if (step.begin->action == isa::Action::arrive_after_copies) {
    for_each_bit(lanes, [&](unsigned lane) {
      if (lane == 0 || (lanes & bit(lane - 1)) == 0 || barrier_of(lane - 1) != barrier_of(lane))
        background.copies.tie_to(barrier_of(lane));
    });
  }
  if (step.progress == isa::Progress::stuck) return doze(warp, now);
  background.failed_polls = 0;
  if (step.progress != isa::Progress::phase_complete) return;
  if (step.begin->action != isa::Action::poll) return wake_dozing(block, now);

  // Arrivals execute when they issue, so the phase may be complete before its copies are. The answer waits for them.
  const std::uint32_t barrier = barrier_of(std::countr_zero(lanes));
  if (!awaits_copies(block, barrier)) return;
  block.held_polls.push_back({&warp, step.begin->writes, barrier});
  warp.scoreboard.set(step.begin->writes, kUntilAnswered);
  ++warp.accesses_in_flight;
}

// Spinning would cost the host every cycle. The doze has a limit, as the loop may also be watching something else.
void Sm::doze(Warp& warp, Cycle now) {
  Background& background = warp.background();
  if (++background.failed_polls <= kPollsBeforeDozing) return;
  const unsigned doublings = std::min(background.failed_polls - kPollsBeforeDozing - 1, kDozeDoublings);
  background.dozes_until = now + (kShortestDoze << doublings);
  warp.scoreboard.hold(until(background.dozes_until, Stall::sleeping));
}

void Sm::wake_dozing(ResidentBlock& block, Cycle now) {
  for (Warp& warp : block.warps) {
    const Cycle end = std::exchange(warp.background().dozes_until, 0);
    if (end <= now || cycle_of(warp.scoreboard.held()) != end) continue;
    warp.scoreboard.hold(until(now + 1, Stall::sleeping));
    if (warp.state == WarpState::running && sub_cores_[warp.sub_core].withdraw(warp)) {
      ordered_ready_ -= warp.next->ordered ? 1 : 0;
      schedule(warp, now);
    }
  }
}

void Sm::answer_held_polls(ResidentBlock& block, Cycle now) {
  std::erase_if(block.held_polls, [&](const HeldPoll& poll) {
    if (awaits_copies(block, poll.barrier)) return false;
    poll.warp->scoreboard.set(poll.destinations,
                              until(now + config_.unit(isa::Unit::load_store).latency, Stall::long_scoreboard));
    --poll.warp->accesses_in_flight;
    resume(*poll.warp, now);
    return true;
  });
}

}  // namespace warpline
