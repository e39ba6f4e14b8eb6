#include "warpline/ptx/execute/loop_state.h"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <boost/range/adaptor/reversed.hpp>
#include <set>
#include <span>
#include <utility>

#include "warpline/isa/stuck_warps.h"

namespace warpline::ptx {
namespace {

/// By run, the runs that it leads to and that can lead back to it.
std::vector<std::vector<std::size_t>> successors_in_loops(const std::vector<Run>& runs) {
  boost::adjacency_list<> flow(runs.size());
  for (const Run& run : runs) {
    for (const Run* to : {run.next.run, run.taken.run}) {
      if (to != nullptr) add_edge(&run - runs.data(), to - runs.data(), flow);
    }
  }
  std::vector<std::size_t> loops(runs.size());
  boost::strong_components(flow, loops.data());
  std::vector<std::vector<std::size_t>> successors(runs.size());
  for (const auto edge : boost::make_iterator_range(edges(flow))) {
    const std::size_t from = source(edge, flow), to = target(edge, flow);
    if (loops[from] == loops[to]) successors[from].push_back(to);
  }
  return successors;
}

/// From what matters after the run to what matters before it.
void trace_back(const Run& run, LoopState::Registers& steering) {
  std::set<std::uint32_t> in_scratch;
  const auto mark = [&](Slot slot) {
    if (Bank(slot.bank) == Bank::warp) steering.set(slot.word);
    if (Bank(slot.bank) == Bank::scratch) in_scratch.insert(slot.word);
  };
  const auto matters = [&](Slot slot) {
    return Bank(slot.bank) == Bank::warp ? steering.test(slot.word) : in_scratch.contains(slot.word);
  };
  mark(run.condition.predicate);
  for (const Op& op : boost::adaptors::reverse(boost::make_iterator_range(run.first_op, run.last_op))) {
    const std::span results(op.operands + op.source_count, op.result_count);
    if (op.only_computes && std::ranges::none_of(results, matters)) continue;
    for (const Slot result : op.guarded == nullptr ? results : results.first(0)) {
      if (Bank(result.bank) == Bank::warp) steering.reset(result.word);
      if (Bank(result.bank) == Bank::scratch) in_scratch.erase(result.word);
    }
    std::ranges::for_each(std::span(op.operands, op.source_count), mark);
    mark(op.guard.predicate);
  }
}

}  // namespace

LoopState::LoopState(const Program& program)
    : first_run_(program.runs.data()), successors_(successors_in_loops(program.runs)), steering_(program.runs.size()) {
  const std::size_t bytes = std::max<std::size_t>(program.warp_bytes, program.frame_rows * sizeof(Row));
  for (std::size_t run = 0; run < steering_.size(); ++run) {
    if (!successors_[run].empty()) steering_[run].resize(bytes / sizeof(std::uint32_t));
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (std::size_t run = steering_.size(); run-- > 0;) {
      if (successors_[run].empty()) continue;
      Registers found(steering_[run].size());
      for (const std::size_t next : successors_[run]) found |= steering_[next];
      trace_back(program.runs[run], found);
      has_grown = has_grown || found != steering_[run];
      steering_[run] = std::move(found);
    }
  }
}

const Run* LoopState::poll_from(const Run& run) const {
  std::vector<std::size_t> reached(1, &run - first_run_);
  for (std::size_t done = 0; done < reached.size(); ++done) {
    if (isa::may_poll(*first_run_[reached[done]].begin)) return &first_run_[reached[done]];
    for (const std::size_t next : successors_[reached[done]]) {
      if (std::ranges::count(reached, next) == 0) reached.push_back(next);
    }
  }
  return nullptr;
}

const LoopState& loop_state_of(const Program& program) {
  if (!program.loop_state) program.loop_state = std::make_shared<const LoopState>(program);
  return *program.loop_state;
}

}  // namespace warpline::ptx
