// Which lanes of a warp run next, and from where.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "warpline/ptx/execute/program.h"

namespace warpline::isa {
class Digest;
}

namespace warpline::ptx {

/// Lanes that are at the same place.
struct Path {
  enum State : std::uint8_t {
    granted,  // Its collective operation has all its lanes. Such paths run before any other.
    ready,
    yielded,     // Runs again when no other path is ready.
    gathering,   // At a collective operation that lacks some lanes.
    at_barrier,  // Has executed the barrier that `run` holds.
  };

  Path(const Run* its_run, Mask its_lanes, std::uint32_t rank = 0, State state = ready, std::uint32_t depth = 0)
      : run(its_run), lanes(its_lanes), turn_(std::uint64_t{kDeepest - depth} << 32 | rank) {
    set(state);
  }

  [[nodiscard]] State state() const { return static_cast<State>(turn_ >> kStateShift); }
  void set(State state) { turn_ = turn_ % (std::uint64_t{1} << kStateShift) | std::uint64_t{state} << kStateShift; }
  /// Of calls.
  [[nodiscard]] std::uint32_t depth() const { return ~turn_ >> 32 & kDeepest; }
  /// The lowest goes first: by state, then the deepest, then by rank.
  [[nodiscard]] std::uint64_t turn() const { return turn_; }

  const Run* run;
  Mask lanes;

 private:
  static constexpr unsigned kStateShift = 60;
  static constexpr std::uint32_t kDeepest = (1U << (kStateShift - 32)) - 1;

  std::uint64_t turn_;
};

/// What lanes on different paths gave to a collective operation, taken before any of them went on.
struct Exchange {
  std::array<Row, 2> offered;
  Mask lanes = 0;
};

/// A converged warp is just `run` and `lanes`. A diverged one runs its paths, the deepest in calls first and then in
/// the order of their ranks, and lets a path that spins yield, so that every lane makes progress.
class Warp {
 public:
  const Run* run = nullptr;  // Null if the warp has exited or must wait.
  Mask lanes = 0;            // Those that execute `run`.
  Mask live = 0;
  std::byte* registers = nullptr;  // Those of the current depth.
  bool exchanging = false;         // `run` starts with a collective operation that other paths take part in.

  void start(const Run& entry, Mask threads, std::byte* register_bank);

  [[nodiscard]] bool converged() const { return lanes == live; }
  /// Whether any other lanes wait for the current ones, or for other warps.
  [[nodiscard]] bool runs_alone() const {
    return std::all_of(paths_.begin(), paths_.end(), [](const Path& path) { return path.state() >= Path::gathering; });
  }
  [[nodiscard]] const Exchange& exchange() const { return *exchange_; }
  /// One of the paths of a warp that must wait.
  [[nodiscard]] Path waiting_path() const { return paths_.empty() ? Path{barrier_, live} : paths_.front(); }
  void add_to(isa::Digest& digest, const Program& program) const;

  /// Where a call or a return leaves what it passes. The lanes of other paths keep theirs.
  [[nodiscard]] Row* passed(const Program& program) {
    if (!stack_) start_stack(program);
    return stack_->passed.data();
  }

  /// What a call from here would add to the host's memory.
  [[nodiscard]] std::size_t bytes_for_call() const {
    return depth_ == stack_->frames.size() ? sizeof(Row) * (stack_->frame_rows + 1) : 0;
  }

  // Each of these ends the current run and chooses the next. `constants` is the bank of that name.
  void branch(Mask taken, std::byte* constants);
  /// Calls or returns. `edge_for(lanes)` gives where the first of `lanes` goes, and leaves those that go there too.
  template <typename EdgeFor>
  void change_depth(bool deeper, std::byte* constants, EdgeFor edge_for) {
    if (deeper && depth_ == stack_->frames.size()) stack_->frames.emplace_back(stack_->frame_rows);
    depth_ += deeper ? 1 : -1;
    for (Mask rest = lanes; rest != 0;) {
      Mask together = rest;
      const Edge& edge = edge_for(together);
      if (together == lanes && !exchanging && (deeper || converged())) {
        run = edge.run;
        registers = bank_at(depth_);
        return;
      }
      follow(edge, together);
      rest &= ~together;
    }
    choose(constants);
  }
  void exit(std::byte* constants);
  void wait_at_barrier(std::byte* constants);
  /// Lets go of the paths that wait at a barrier, and first calls `visit` with the run, lanes and registers of each.
  template <typename Visit>
  void leave_barrier(std::byte* constants, Visit visit) {
    if (paths_.empty()) {
      visit(*barrier_, live, registers);
      run = barrier_->next.run;
      return;
    }
    for (Path& path : paths_) {
      visit(*path.run, path.lanes, bank_at(path.depth()));
      path = {path.run->next.run, path.lanes, path.run->next.rank, Path::ready, path.depth()};
    }
    choose(constants);
  }

 private:
  struct Operands;
  /// Registers for each depth of calls. They stay with the warp from block to block.
  struct Stack {
    std::byte* kernel_registers;
    std::size_t frame_rows;
    std::vector<Row> passed;
    std::vector<std::vector<Row>> frames;
  };

  void add_steering_registers(isa::Digest& digest, const Program& program) const;
  void start_stack(const Program& program);
  [[nodiscard]] std::byte* bank_at(std::uint32_t depth) const {
    if (!stack_) return registers;
    return depth == 0 ? stack_->kernel_registers : reinterpret_cast<std::byte*>(stack_->frames[depth - 1].data());
  }
  Path path_along(const Edge& edge, Mask which);
  void follow(const Edge& edge, Mask which);
  Path* first_path();
  void choose(std::byte* constants);
  void choose_with(const Path& newcomer, std::byte* constants);
  bool enter(Path chosen, std::byte* constants);
  bool grant(const Operands& operands);
  void offer(const Path& path, const Operands& operands);

  std::uint32_t patience_used_ = 0;
  std::uint32_t patience_forgiven_ = 0;  // When lanes parted while other paths were waiting.
  std::uint32_t depth_ = 0;
  const Run* barrier_ = nullptr;  // Where a converged warp waits.
  std::vector<Path> paths_;       // All but the current one.
  std::unique_ptr<Exchange> exchange_;
  std::unique_ptr<Stack> stack_;  // Null until the first call.
};

}  // namespace warpline::ptx
