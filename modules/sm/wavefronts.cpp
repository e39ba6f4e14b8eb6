// How the SM issues GCN's instructions, which have wait counters in place of a scoreboard.
#include "warpline/sm/sm.h"

namespace warpline {
namespace {

constexpr Cycle kSleepUnitCycles = 64;

}  // namespace

Stall Sm::count_in_flight(Warp& wave, const TracedRun& run, Cycle now) {
  const isa::Instruction& access = *run.begin;
  load_store_.access(wave, run, wave.background().wait_counters.count(access, run.shared_passes != 0), now);
  if (access.category == isa::Category::scalar_memory) return Stall::math_pipe_throttle;
  return access.category == isa::Category::lds ? Stall::mio_throttle : Stall::lg_throttle;
}

// Hardware's arbiter visits one SIMD in each cycle, so a wave has a turn as often as there are SIMDs.
void Sm::hold_wave(Warp& wave, SubCore& simd, Cycle now) {
  const isa::Instruction& instruction = *wave.next;
  const Cycle turn = sub_cores_.size();
  Until next = until(now + turn + instruction.delay, Stall::wait);
  if (instruction.category == isa::Category::vector) {
    const Cycle cycles = simd.cycles_of(instruction);
    next = std::max(next, until(simd.take_vector_alu(cycles, turn - 1, now), Stall::wait));
    island_.accounts().count(wave.kernel, instance_of(wave), [&](Counters& counters) {
      counters[kVectorAluCounters(VectorAluCount::busy)] += cycles;
      counters[kVectorAluCounters(VectorAluCount::lane)] += cycles * wave.lanes;
    });
  } else if (instruction.action == isa::Action::branch) {
    next = until(now + config_.branch_latency, Stall::branch_resolving);
  } else if (instruction.action == isa::Action::sleep) {
    next = until(now + turn + kSleepUnitCycles * instruction.delay, Stall::sleeping);
  } else if (instruction.action == isa::Action::shuffle) {
    load_store_.shuffle(wave, wave.background().wait_counters.count(instruction, /*uses_lds=*/true), now);
  }
  wave.scoreboard.hold(next);
}

}  // namespace warpline
