// Which lanes of a warp run next, and from where.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "warpline/ptx/execute/program.h"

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
  const Run* run = nullptr;
  Mask lanes = 0;
  std::uint32_t rank = 0;
  State state = ready;
};

/// What lanes on different paths gave to a collective operation, taken before any of them went on.
struct Exchange {
  std::array<Row, 2> offered;
  Mask lanes = 0;
};

/// A converged warp is just `run` and `lanes`. A diverged one runs its paths in the order of their ranks, and lets a
/// path that spins yield, so that every lane makes progress.
class Warp {
 public:
  const Run* run = nullptr;  // Null if the warp has exited or must wait.
  Mask lanes = 0;            // Those that execute `run`.
  Mask live = 0;
  std::byte* registers = nullptr;
  bool exchanging = false;  // `run` starts with a collective operation that other paths take part in.

  void start(const Run& entry, Mask threads, std::byte* register_bank);

  [[nodiscard]] bool converged() const { return lanes == live; }
  [[nodiscard]] const Exchange& exchange() const { return *exchange_; }
  /// One of the paths of a warp that must wait.
  [[nodiscard]] Path waiting_path() const { return paths_.empty() ? Path{barrier_, live} : paths_.front(); }

  // Each of these ends the current run and chooses the next. `constants` is the bank of that name.
  void branch(Mask taken, std::byte* constants);
  void exit(std::byte* constants);
  void wait_at_barrier(std::byte* constants);
  /// Lets go of the paths that wait at a barrier, and calls `visit` for each first.
  template <typename Visit>
  void leave_barrier(std::byte* constants, Visit visit) {
    if (paths_.empty()) {
      visit(*barrier_, live);
      run = barrier_->next.run;
      return;
    }
    for (Path& path : paths_) {
      visit(*path.run, path.lanes);
      path = {path.run->next.run, path.lanes, path.run->next.rank, Path::ready};
    }
    choose(constants);
  }

 private:
  struct Operands;

  void follow(const Edge& edge, Mask which);
  void choose(std::byte* constants);
  bool grant(const Operands& operands);
  void offer(const Path& path, const Operands& operands);

  std::uint32_t patience_used_ = 0;
  const Run* barrier_ = nullptr;  // Where a converged warp waits.
  std::vector<Path> paths_;       // All but the current one.
  std::unique_ptr<Exchange> exchange_;
};

}  // namespace warpline::ptx
