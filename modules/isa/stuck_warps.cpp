#include "warpline/isa/stuck_warps.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "warpline/isa/kernel.h"

namespace warpline::isa {
namespace {

constexpr std::size_t kMostGroups = 32;

struct Group {
  std::string doing;
  std::string first;
  std::size_t others = 0;
};

}  // namespace

bool may_poll(const Instruction& instruction) {
  const Action action = instruction.action;
  return instruction.ordered && (action == Action::load || action == Action::atomic || action == Action::poll);
}

std::string describe_stuck_warps(std::span<const Block* const> blocks) {
  std::vector<Group> groups;
  std::size_t unlisted = 0;
  for (const Block* block : blocks) {
    const std::vector<Glimpse> warps = block->glimpse();
    for (unsigned warp = 0; warp < warps.size(); ++warp) {
      if (warps[warp].has_exited) continue;
      Whereabouts where = block->whereabouts(warp);
      if (const auto group = std::ranges::find(groups, where.doing, &Group::doing); group != groups.end()) {
        ++group->others;
      } else if (groups.size() < kMostGroups) {
        groups.push_back({std::move(where.doing), std::move(where.thread)});
      } else {
        ++unlisted;
      }
    }
  }
  std::string text;
  for (const auto& [doing, first, others] : groups) {
    text += fmt::format("\n  {}: {}", first, doing);
    if (others != 0) text += fmt::format(", like {} more warp{}", others, others == 1 ? "" : "s");
  }
  return unlisted == 0 ? text : fmt::format("{}\n  Warps that are stuck elsewhere: {}", text, unlisted);
}

}  // namespace warpline::isa
