#include "warpline/command/spin_watch.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "warpline/command/command_processor.h"
#include "warpline/core/address_space.h"
#include "warpline/core/bits.h"
#include "warpline/isa/stuck_warps.h"

namespace warpline {
namespace {

using Verdict = Suspicion::Verdict;

constexpr std::size_t kMostStates = 512;  // Of one warp's loop.
constexpr unsigned kQuietLooks = 8;
constexpr unsigned kLeastRepeats = 2;

}  // namespace

Suspicion SpinWatch::look(bool afresh) {
  Dispatcher& dispatcher = command_.dispatcher();
  const bool has_moved = std::exchange(milestones_, dispatcher.milestones()) != dispatcher.milestones();
  std::vector<SeenBlock> blocks;
  if (!afresh && !has_moved && command_.is_waiting()) blocks = dispatcher.lasting_blocks();
  if (blocks.empty()) {
    forget();
    return {};
  }
  if (const Verdict verdict = judge(blocks); verdict != Verdict::spins) return {verdict};
  std::vector<const isa::Block*> stuck;
  std::ranges::transform(blocks, std::back_inserter(stuck), &SeenBlock::code);
  return {Verdict::spins, isa::describe_stuck_warps(stuck)};
}

void SpinWatch::forget() {
  if (!histories_.empty()) histories_.clear();
  memory_before_.reset();
  worker_ = nullptr;
  reach_ = patience_ = 1;
  quiet_looks_ = 0;
}

Verdict SpinWatch::judge(std::span<const SeenBlock> blocks) {
  if (const auto worker = std::ranges::find(blocks, worker_, &SeenBlock::code); worker != blocks.end()) {
    if (examine(*worker).has_worker) return Verdict::works;
    worker_ = nullptr;
  }
  bool has_news = reach_ < blocks.size();
  bool has_idler = false;
  for (const SeenBlock& block : blocks.first(std::min(reach_, blocks.size()))) {
    const bool is_known = histories_.contains(block.code);
    const Findings found = examine(block);
    if (found.has_worker && is_known) worker_ = block.code;
    has_news = has_news || found.has_news;
    has_idler = has_idler || found.has_idler;
  }
  if (worker_ == nullptr) reach_ = std::min(2 * reach_, blocks.size());
  if (has_news) {
    end_quiet_stretch();
    return Verdict::unsure;
  }
  return ++quiet_looks_ < kQuietLooks * patience_ || has_idler ? Verdict::unsure : conclude();
}

SpinWatch::Findings SpinWatch::examine(const SeenBlock& block) {
  auto& [warps, histories] = histories_[block.code];
  const isa::WarpMask stepped = std::exchange(*block.stepped, 0);
  if (stepped != 0 || warps.empty()) warps = block.code->glimpse();
  if (warps.empty()) return {.has_worker = true, .has_news = true};
  histories.resize(warps.size());
  Findings found;
  for (unsigned warp = 0; warp < warps.size(); ++warp) {
    WarpHistory& history = histories[warp];
    if (std::ranges::find(history.states, warps[warp].digest) == history.states.end()) {
      if (history.states.size() == kMostStates) history = {};
      history.states.push_back(warps[warp].digest);
      found.has_news = true;
      found.has_worker = found.has_worker || !history.has_repeated;
    } else if ((stepped & bit(warp)) != 0) {
      history.has_repeated = true;
      ++history.repeats;
    }
    found.has_idler = found.has_idler || (warps[warp].can_run && history.repeats < kLeastRepeats);
  }
  return found;
}

// A circle proves nothing if memory has changed since it began, so each warp must go round once more.
Verdict SpinWatch::conclude() {
  const std::optional<std::uint64_t> before = std::exchange(memory_before_, memory_.digest());
  if (before == memory_before_) return Verdict::spins;
  if (before) patience_ *= 2;
  quiet_looks_ = 0;
  for (auto& [block, history] : histories_) std::ranges::fill(history.warps, WarpHistory{{}, /*has_repeated=*/true});
  return Verdict::unsure;
}

void SpinWatch::end_quiet_stretch() {
  if (std::exchange(quiet_looks_, 0) == 0) return;
  for (auto& [block, history] : histories_) {
    for (WarpHistory& warp : history.warps) warp.repeats = 0;
  }
}

}  // namespace warpline
