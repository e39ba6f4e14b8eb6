#include "warpline/gcn/work_group.h"

#include <fmt/core.h>

#include <utility>

#include "warpline/isa/digest.h"
#include "warpline/isa/lane_access.h"
#include "warpline/isa/run_tally.h"
#include "warpline/isa/store_buffer.h"
#include "warpline/isa/stuck_warps.h"

namespace warpline::gcn {
namespace {

isa::WarpMask bit_of(const Context& context) { return isa::WarpMask{1} << context.wave_index; }

void describe_run(const Wave& wave, isa::Step& step) {
  step.begin = wave.next->timing;
  step.source_instructions = wave.next->run_length;
  step.end = step.begin + step.source_instructions;
  step.lanes = wave.exec();
}

void count_as_earlier(isa::Step& step) {
  const unsigned lanes = std::popcount(step.lanes);
  ++step.earlier.runs;
  step.earlier.accesses += step.begin->action >= isa::Action::load ? 1 : 0;
  step.earlier.instructions += step.source_instructions;
  step.earlier.source_instructions += step.source_instructions;
  step.earlier_thread_instructions += step.source_instructions * lanes;
  if (step.tally != nullptr) step.tally->add(step.begin, step.end, 1, lanes);
}

std::string message_of(const Context& context, const Op& op, unsigned lane, std::string_view what) {
  const Launch& launch = context.group.launch;
  const std::string thread = isa::describe_thread(launch.program.info.name, context.group.position,
                                                  launch.thread_index(context.wave_index, lane));
  return fmt::format("{}: {} {}", thread, launch.program.describe(op), what);
}

/// In the innermost loop around `op` that has one; or null.
const Op* poll_around(const Op& op, std::span<const Op> code) {
  for (const Op& branch : code.subspan(&op - code.data())) {
    if (branch.target == nullptr || branch.target > &op) continue;
    const Op* poll = std::find_if(branch.target, &branch, [](const Op& other) { return isa::may_poll(*other.timing); });
    if (poll != &branch) return poll;
  }
  return nullptr;
}

}  // namespace

WorkGroup::WorkGroup(Launch& of, GroupStorage storage, const std::array<U32, 3>& group_position, unsigned sm_index)
    : launch(of),
      position(group_position),
      sm(sm_index),
      storage_(std::move(storage)),
      live_(lanes::low_ones<isa::WarpMask>(storage_.waves.size())) {}

void WorkGroup::step(unsigned wave_index, isa::Step& step) {
  Wave& wave = storage_.waves[wave_index];
  Context context{wave, *this, wave_index, step};
  step.exited = false;
  step.released = 0;
  for (U32 runs_left = step.wants_addresses ? 1 : step.most_runs;; --runs_left) {
    describe_run(wave, step);
    const std::span run(wave.next, wave.next->run_length);
    context.next = run.data() + run.size();
    for (const Op& op : run) op.execute(op, context);
    wave.next = context.next;
    if (runs_left <= 1 || context.waits || step.released != 0 || step.begin->ordered) break;
    count_as_earlier(step);
  }
  step.next = context.waits ? nullptr : wave.next->timing;
}

bool WorkGroup::foresee(unsigned wave_index, isa::Step& step) {
  Wave& wave = storage_.waves[wave_index];
  const Op& op = *wave.next;
  describe_run(wave, step);
  if (step.begin->action < isa::Action::load) return op.opcode->has(kCallsHost);
  if (step.begin->category == isa::Category::lds) return false;
  Context context{.wave = wave, .group = *this, .wave_index = wave_index, .step = step, .only_locates = true};
  op.execute(op, context);
  return step.access.lanes_in(isa::Space::global) != 0;
}

std::vector<isa::Glimpse> WorkGroup::glimpse() const {
  isa::Digest common;
  common.add(clock_uses_).add_bytes(std::as_bytes(std::span(storage_.rows)).first(launch.lds_bytes()));
  std::vector<isa::Glimpse> glimpses;
  for (const Wave& wave : storage_.waves) {
    const isa::WarpMask own = isa::WarpMask{1} << glimpses.size();
    isa::Digest digest = common;
    digest.add(wave.scalars, wave.scc, wave.mode, wave.next).add_bytes(std::as_bytes(wave.vectors));
    digest.add_bytes(std::as_bytes(std::span(storage_.own[glimpses.size()].scratch)));
    glimpses.push_back({digest.value(), (live_ & ~at_barrier_ & own) != 0, (live_ & own) == 0});
  }
  return glimpses;
}

isa::Whereabouts WorkGroup::whereabouts(unsigned wave_index) const {
  const Wave& wave = storage_.waves[wave_index];
  const Program& program = launch.program;
  const std::string thread =
      isa::describe_thread(program.info.name, position, launch.thread_index(wave_index, first_lane(wave.exec())));
  if ((at_barrier_ >> wave_index & 1) != 0)
    return {thread, "waits at the barrier before " + program.describe(*wave.next)};
  if (const Op* poll = poll_around(*wave.next, program.ops())) return {thread, "polls with " + program.describe(*poll)};
  return {thread, "loops through " + program.describe(*wave.next)};
}

Hostcall& WorkGroup::hostcall(unsigned wave) {
  std::unique_ptr<Hostcall>& own = storage_.own[wave].hostcall;
  if (own == nullptr) own = std::make_unique<Hostcall>();
  return *own;
}

void WorkGroup::arrive_at_barrier(Context& context) {
  at_barrier_ |= bit_of(context);
  release_if_complete(context);
  context.waits = at_barrier_ != 0;
}

void WorkGroup::exit(Context& context) {
  live_ &= ~bit_of(context);
  context.waits = context.step.exited = true;
  release_if_complete(context);
}

// A barrier does not wait for wavefronts that have ended.
void WorkGroup::release_if_complete(Context& context) {
  if (at_barrier_ == live_) context.step.released = std::exchange(at_barrier_, 0) & ~bit_of(context);
}

const isa::Timepiece& time_of(const Context& context) {
  context.group.note_use_of_clock();
  return context.step.timepiece != nullptr ? *context.step.timepiece : context.group.launch.environment;
}

void Context::warn(const Op& op, unsigned lane, std::string_view what) const {
  const auto tell = [&launch = group.launch, message = message_of(*this, op, lane, what)] {
    if (!std::exchange(launch.program.has_warned, true)) launch.environment.warn(message);
  };
  step.stores != nullptr ? step.stores->defer(tell) : tell();
}

void Context::fault(isa::FaultKind kind, const Op& op, unsigned lane, std::string_view what) const {
  throw isa::Fault(kind, message_of(*this, op, lane, what));
}

}  // namespace warpline::gcn
