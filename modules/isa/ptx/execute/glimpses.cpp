// What a block shows of itself to someone who looks for a hang.
#include <fmt/core.h>

#include "warpline/isa/digest.h"
#include "warpline/ptx/execute/addressing.h"
#include "warpline/ptx/execute/loop_state.h"

namespace warpline::ptx {

void Warp::add_to(isa::Digest& digest, const Program& program) const {
  digest.add(run, lanes, live, depth_);
  if (run == nullptr) digest.add(waiting_path().run);
  for (const Path& path : paths_) digest.add(path.run, path.lanes, path.turn());
  if (!runs_alone()) digest.add(patience_used_, patience_forgiven_);  // They bring the others' turn nearer.
  if (!stack_) return add_steering_registers(digest, program);
  digest.add_bytes({bank_at(0), program.warp_bytes}).add_bytes(std::as_bytes(std::span(stack_->passed)));
  for (const std::vector<Row>& frame : stack_->frames) digest.add_bytes(std::as_bytes(std::span(frame)));
}

void Warp::add_steering_registers(isa::Digest& digest, const Program& program) const {
  const auto add = [&](const Run& at) {
    const LoopState::Registers& words = loop_state_of(program).steering(at);
    for (std::size_t word = words.find_first(); word != LoopState::Registers::npos; word = words.find_next(word)) {
      const std::size_t offset = word * sizeof(std::uint32_t);
      digest.add_bytes({registers + offset, offset < program.predicate_bytes ? sizeof(Mask) : sizeof(Row)});
    }
  };
  if (live == 0) return;
  add(run != nullptr ? *run : *waiting_path().run);
  for (const Path& path : paths_) add(*path.run);
}

std::vector<isa::Glimpse> ThreadBlock::glimpse() const {
  isa::Digest common;
  common.add(outside_uses_).add_bytes({shared_memory(), launch_.shared_bytes()});
  std::vector<isa::Glimpse> glimpses;
  for (const Warp& warp : storage_.warps) {
    isa::Digest digest = common;
    warp.add_to(digest, launch_.program());
    digest.add_bytes({local_memory(glimpses.size()), std::size_t{kWidth} * launch_.local_bytes()});
    glimpses.push_back({digest.value(), warp.run != nullptr, warp.live == 0});
  }
  return glimpses;
}

isa::Whereabouts ThreadBlock::whereabouts(unsigned warp_index) const {
  const Warp& warp = storage_.warps[warp_index];
  const Program& program = launch_.program();
  const Path path = warp.run != nullptr ? Path{warp.run, warp.lanes} : warp.waiting_path();
  const unsigned lane = lanes::first_lane(path.lanes);
  const auto place = [&](const Run& run) { return program.describe(program.instruction_origins[run.begin->number]); };
  const std::string thread = describe_thread(warp_index, lane);
  if (warp.run == nullptr) return {thread, "waits for other threads in " + place(*path.run)};
  const Run* const poll = loop_state_of(program).poll_from(*path.run);
  if (poll == nullptr) return {thread, "loops through " + place(*path.run)};
  if (poll != path.run) return {thread, "polls with " + place(*poll)};  // Its address may not be in a register yet.
  const Op& op = *path.run->first_op;
  const std::uint64_t address = address_in(op, {{warp.registers, nullptr, constants_}}, lane, op.space);
  return {thread, fmt::format("polls address {:#x} with {}", address, place(*poll))};
}

}  // namespace warpline::ptx
