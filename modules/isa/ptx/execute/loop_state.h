#pragma once

#include <boost/dynamic_bitset.hpp>
#include <vector>

#include "warpline/ptx/execute/program.h"

namespace warpline::ptx {

/// Which registers steer a warp that is in a loop: those that reach a branch or an access before the warp has left for
/// good. A count of its own turns is not among them, and so cannot make a spin look like work.
class LoopState {
 public:
  /// A bit for each word of Bank::warp at which a register begins.
  using Registers = boost::dynamic_bitset<>;

  explicit LoopState(const Program& program);

  /// As `run` begins. It does not follow calls.
  [[nodiscard]] const Registers& steering(const Run& run) const { return steering_[&run - first_run_]; }
  /// The nearest run from there on in its loop that may poll; or null.
  [[nodiscard]] const Run* poll_from(const Run& run) const;

 private:
  const Run* first_run_;
  std::vector<std::vector<std::size_t>> successors_;
  std::vector<Registers> steering_;
};

const LoopState& loop_state_of(const Program& program);

}  // namespace warpline::ptx
