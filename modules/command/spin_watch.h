#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "warpline/command/suspicion.h"
#include "warpline/core/block_link.h"

namespace warpline {

class AddressSpace;
class CommandProcessor;

/// Tells whether kernels only go round in circles: while memory stays as it is, every warp that can run comes back to
/// states that it has been in, and none reaches a new one.
/// Looking changes nothing. While some warp plainly works, it costs a glimpse of that one's block.
class SpinWatch {
 public:
  SpinWatch(CommandProcessor& command, const AddressSpace& memory) : command_(command), memory_(memory) {}

  /// `afresh` says that software may have acted since the last look.
  Suspicion look(bool afresh);

 private:
  struct WarpHistory {
    std::vector<std::uint64_t> states;
    bool has_repeated = false;
    unsigned repeats = 0;  // In this quiet stretch.
  };

  struct BlockHistory {
    std::vector<isa::Glimpse> latest;  // It holds until one of the block's warps takes a step.
    std::vector<WarpHistory> warps;
  };

  struct Findings {
    bool has_worker = false;  // It reached a new state, and has never been seen in one twice.
    bool has_news = false;
    bool has_idler = false;  // It can run, but has hardly done so in this quiet stretch.
  };

  void forget();
  Suspicion::Verdict judge(std::span<const SeenBlock> blocks);
  Findings examine(const SeenBlock& block);
  Suspicion::Verdict conclude();
  void end_quiet_stretch();

  CommandProcessor& command_;
  const AddressSpace& memory_;
  std::uint64_t milestones_ = 0;
  std::unordered_map<const isa::Block*, BlockHistory> histories_;
  std::optional<std::uint64_t> memory_before_;  // Older than all of `histories_`.
  const isa::Block* worker_ = nullptr;
  std::size_t reach_ = 1;  // How many blocks are looked at. It doubles while none of them works.
  unsigned quiet_looks_ = 0;
  unsigned patience_ = 1;  // Doubles whenever only memory has changed, which is dear to find out.
};

}  // namespace warpline
