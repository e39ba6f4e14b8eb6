// The part of the SM that counts what issues and what waits. It is a header so that Sm::tick can inline it.
#pragma once

#include "warpline/sm/sm.h"

namespace warpline {

inline void Sm::count_issue(const Warp& warp, Wait wait, unsigned passed_over, Cycle now) {
  const isa::Instruction& instruction = *warp.next;
  const std::uint64_t lanes = warp.lanes;
  count_wait(warp, instruction, wait, now);
  sub_cores_[warp.sub_core].stalls().use_slot();
  InstructionCounts& own = ledger_.of(warp.kernel, instruction);
  ++own.slots[static_cast<std::size_t>(Stall::selected)];
  own.lanes += lanes;
  count(warp, [&](Counters& counters) {
    ++counters[Counter::issued_integer + instruction.unit];
    counters[Counter::lanes_integer + instruction.unit] += lanes;
    counters[Counter::register_words] += instruction.operand_words * lanes;
    ++counters[kOperationCounters(instruction.operation, OperationCount::instructions)];
    counters[kOperationCounters(instruction.operation, OperationCount::lanes)] += lanes;
    ++counters[kStallCounters(Stall::selected, StallCount::slots)];
    ++counters[kStallCounters(Stall::selected, StallCount::warp_cycles)];
    counters[kStallCounters(Stall::not_selected, StallCount::warp_cycles)] += passed_over;
  });
}

inline void Sm::count_exit(const Warp& warp, Cycle now) {
  // An exit that completes a barrier waits for the others to get there.
  if (const Cycle from = warp.scoreboard.waits_from(); from <= now) {
    Wait wait{{{Stall::barrier, now + 1 - from}}};
    count_wait(warp, warp.next[-1], wait, now);
  }
  const Cycle active_cycles = sub_cores_[warp.sub_core].stalls().release(warp.kernel);
  count(warp, [&](Counters& counters) {
    ++counters[Counter::warps_launched];
    counters[Counter::warp_active_cycles] += now - warp.block->started;
    counters[Counter::sub_core_active_cycles] += active_cycles;
  });
}

inline void Sm::count_wait(const Warp& warp, const isa::Instruction& instruction, Wait& wait, Cycle now) {
  sub_cores_[warp.sub_core].stalls().blame(wait, now);
  InstructionCounts& own = ledger_.of(warp.kernel, instruction);
#pragma GCC unroll 3
  for (const Stalled& part : wait) own.slots[static_cast<std::size_t>(part.reason)] += part.slots;
  count(warp, [&](Counters& counters) {
#pragma GCC unroll 3
    for (const Stalled& part : wait) {
      counters[kStallCounters(part.reason, StallCount::slots)] += part.slots;
      counters[kStallCounters(part.reason, StallCount::warp_cycles)] += part.warp_cycles;
    }
  });
}

}  // namespace warpline
