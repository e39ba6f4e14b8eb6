#include "warpline/ptx/execute/warp.h"

#include <algorithm>
#include <span>
#include <utility>

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {
namespace {

// A path yields once it has used up its patience on loop iterations in which none of its lanes left. That costs
// convergence, so it is soon only in a loop that looks as if it waits for another thread.
constexpr std::uint32_t kPatience = 1 << 14;
constexpr std::uint32_t kPollingCost = kPatience / 4;
// Lanes that part may be leaving the loop, so they get their patience back. But they may also meet again within it.
// Once this much has been given back with no yield, no more is for as long as other paths wait.
constexpr std::uint32_t kMostForgiven = 16 * kPatience;

}  // namespace

/// Reads the operands of collective operations that paths are yet to execute.
struct Warp::Operands {
  const Warp& warp;
  std::byte* constants;

  [[nodiscard]] Banks banks(const Path& path) const { return {{warp.bank_at(path.depth()), nullptr, constants}}; }
  [[nodiscard]] Mask members(const Path& path, unsigned lane) const {
    return banks(path).row(path.run->first_op->in[0])[lane] & warp.live;
  }
  [[nodiscard]] bool lacks_lanes(const Path& path) const {
    const Row& masks = banks(path).row(path.run->first_op->in[0]);
    Mask needed = 0;
    for (const unsigned lane : LanesOf{path.lanes}) needed |= masks[lane];
    return (needed & warp.live & ~path.lanes) != 0;
  }
};

void Warp::start(const Run& entry, Mask threads, std::byte* register_bank) {
  run = &entry;
  lanes = live = threads;
  registers = register_bank;
  exchanging = false;
  patience_used_ = patience_forgiven_ = 0;
  depth_ = 0;
  paths_.clear();
}

void Warp::start_stack(const Program& program) {
  stack_ = std::make_unique<Stack>(Stack{registers, program.frame_rows, std::vector<Row>(program.passed_rows), {}});
}

[[gnu::flatten]] void Warp::branch(Mask taken, std::byte* constants) {
  if (taken == 0 || taken == lanes) {
    const Edge& edge = taken == 0 ? run->next : run->taken;
    if (!edge.run->is_skipped) return choose_with(path_along(edge, lanes), constants);
    run = edge.run;  // No other path can tell that this one goes there first.
    return;
  }
  // Both arms have lanes, so neither is skipped.
  const auto direct = [](const Edge& edge) -> const Edge& { return edge.run->is_skipped ? edge.run->next : edge; };
  if (runs_alone()) patience_used_ = patience_forgiven_ = 0;
  if (patience_forgiven_ < kMostForgiven) patience_forgiven_ += std::exchange(patience_used_, 0);
  follow(direct(run->taken), taken);
  choose_with(path_along(direct(run->next), lanes & ~taken), constants);
}

void Warp::exit(std::byte* constants) {
  live &= ~lanes;
  choose(constants);
}

void Warp::wait_at_barrier(std::byte* constants) {
  if (converged()) {
    barrier_ = std::exchange(run, nullptr);
    exchanging = false;
    return;
  }
  paths_.push_back({run, lanes, 0, Path::at_barrier, depth_});
  choose(constants);
}

Path Warp::path_along(const Edge& edge, Mask which) {
  Path::State state = Path::ready;
  if (edge.kind != Edge::forward) {
    patience_used_ += edge.kind == Edge::polling_loop ? kPollingCost : 1;
    // A path that runs only because another has yielded gives way again at its first loop.
    bool on_borrowed_time = false;
    for (const Path& path : paths_) on_borrowed_time |= path.state() == Path::yielded;
    if (patience_used_ >= kPatience || on_borrowed_time) {
      state = Path::yielded;
      patience_used_ = 0;
      if (patience_forgiven_ < kMostForgiven) patience_forgiven_ = 0;
    }
  }
  return {edge.run, which, edge.rank, state, depth_};
}

void Warp::follow(const Edge& edge, Mask which) { paths_.push_back(path_along(edge, which)); }

Path* Warp::first_path() {
  Path* first = paths_.data();
  std::uint64_t turn = first->turn();
  for (Path& path : std::span(paths_).subspan(1)) {
    first = path.turn() < turn ? &path : first;
    turn = std::min(turn, path.turn());
  }
  return first;
}

[[gnu::noinline]] void Warp::choose(std::byte* constants) {
  run = nullptr;
  while (!paths_.empty()) {
    Path* const first = first_path();
    if (first->state() > Path::ready) {
      if (grant({*this, constants})) continue;
      if (first->state() != Path::yielded) return;
      for (Path& path : paths_) {
        if (path.state() == Path::yielded) path.set(Path::ready);
      }
      continue;
    }
    const Path chosen = std::exchange(*first, paths_.back());
    paths_.pop_back();
    if (enter(chosen, constants)) return;
  }
}

/// As if `newcomer` were added last, but mostly without storing it.
void Warp::choose_with(const Path& newcomer, std::byte* constants) {
  if (newcomer.state() != Path::ready) {
    paths_.push_back(newcomer);
    return choose(constants);
  }
  Path chosen = newcomer;
  if (!paths_.empty()) {
    Path& first = *first_path();
    if (first.turn() <= newcomer.turn()) std::swap(first, chosen);
  }
  if (!enter(chosen, constants)) choose(constants);
}

/// Makes `chosen`, and the paths that are at the same place, the current one. False if it must wait for other lanes.
bool Warp::enter(Path chosen, std::byte* constants) {
  exchanging = chosen.state() == Path::granted;
  if (!exchanging) {
    auto kept = paths_.begin();
    for (Path& path : paths_) {
      if (path.run == chosen.run && path.depth() == chosen.depth() && path.state() != Path::at_barrier) {
        chosen.lanes |= path.lanes;
      } else if (&*kept++ != &path) {
        kept[-1] = path;
      }
    }
    paths_.erase(kept, paths_.end());
    if (chosen.run->collective != Collective::none && !paths_.empty() &&
        Operands{*this, constants}.lacks_lanes(chosen)) {
      chosen.set(Path::gathering);
      paths_.push_back(chosen);
      return false;
    }
  }
  run = chosen.run;
  lanes = chosen.lanes;
  depth_ = chosen.depth();
  registers = bank_at(depth_);
  return true;
}

/// Grants the lanes whose members all wait, with the same members, at the same kind of collective operation.
bool Warp::grant(const Operands& operands) {
  std::array<std::pair<Collective, Mask>, kWidth> wanted{};
  Mask gathering = 0;
  for (const Path& path : paths_) {
    if (path.state() != Path::gathering) continue;
    gathering |= path.lanes;
    for (const unsigned lane : LanesOf{path.lanes}) wanted[lane] = {path.run->collective, operands.members(path, lane)};
  }
  if (gathering == 0) return false;
  Mask complete = 0;
  for (const unsigned lane : LanesOf{gathering}) {
    bool agreed = true;
    for (const unsigned member : LanesOf{wanted[lane].second}) agreed = agreed && wanted[member] == wanted[lane];
    if (agreed) complete |= Mask{1} << lane;
  }
  if (complete == 0) return false;

  if (!exchange_) exchange_ = std::make_unique<Exchange>();
  exchange_->lanes = complete;
  for (std::size_t index = paths_.size(); index-- > 0;) {
    Path granted = paths_[index];
    granted.lanes &= complete;
    granted.set(Path::granted);
    if (granted.lanes == 0) continue;
    offer(granted, operands);
    paths_[index].lanes &= ~complete;
    paths_.push_back(granted);
  }
  std::erase_if(paths_, [](const Path& path) { return path.lanes == 0; });
  return true;
}

void Warp::offer(const Path& path, const Operands& operands) {
  const Op& op = *path.run->first_op;
  const Banks banks = operands.banks(path);
  const bool is_predicate = path.run->collective == Collective::vote || path.run->collective == Collective::barrier;
  for (const unsigned lane : LanesOf{path.lanes}) {
    exchange_->offered[0][lane] = is_predicate ? banks.mask(op.in[1]) >> lane & 1 : banks.row(op.in[1])[lane];
    exchange_->offered[1][lane] = banks.row(op.in[2])[lane];
  }
}

}  // namespace warpline::ptx
