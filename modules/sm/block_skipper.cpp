#include "warpline/sm/block_skipper.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "warpline/sm/shared_banks.h"

namespace warpline {
namespace {

using isa::Action;
using isa::Space;

constexpr std::size_t kLinesPerWarming = 32;
constexpr unsigned kPollsOfWait = 40;  // More than a block has warps.
// Primes, so that every warp and phase is seen. A block that follows unwatched ones has to speak for them.
constexpr unsigned kRunsPerObservation = 61;
constexpr unsigned kRunsPerObservationOfSample = 5;

AccessTag global_tag(const Launch& launch, const isa::Instruction& access) {
  return {.kernel = launch.id, .kind = access_kind(access.action, Space::global), .operation = access.operation};
}

}  // namespace

BlockSkipper::BlockSkipper(const SmConfig& config, unsigned line_bytes, CacheWarmer warm, const Launch& launch,
                           CodeProfile& code)
    : config_(config),
      warm_(std::move(warm)),
      launch_(launch),
      account_(&code, /*by_instance=*/false),
      earlier_runs_(code.counts.size()),
      last_runs_(code.counts.size()),
      sites_(code.counts.size()),
      coalescer_(line_bytes) {
  step_.tally = &earlier_runs_;
}

void BlockSkipper::start(std::uint64_t index, bool is_watched) {
  block_.code = launch_.grid->start_block(index, index % config_.count);
  block_.runnable = low_bits(launch_.footprint.warps);
  runs_per_observation_ = std::exchange(is_watched_, is_watched) ? kRunsPerObservation : kRunsPerObservationOfSample;
  issues_at_start_ = issues();
  Counters& counters = account_.whole_gpu();
  ++counters[Counter::blocks_launched];
  counters[Counter::warps_launched] += launch_.footprint.warps;
  counters[Counter::threads_launched] += launch_.footprint.threads;
}

UntimedBlocks::Outcome BlockSkipper::execute(std::uint64_t length) {
  block_.runnable |= block_.awaited.take_arrived();
  for (polls_ = 0; block_.runnable != 0 && block_length() < length && polls_ < kPollsOfWait;) {
    for_each_bit(block_.runnable, [this](unsigned warp) { run_warp(warp); });
  }
  longest_ = std::max(longest_, block_length());
  if (block_.runnable == 0 && block_.awaited.waiting() == 0) {
    block_.code.reset();
    return Outcome::finished;
  }
  is_watched_ = true;  // Only its addresses can tell whether it polls.
  return block_.runnable != 0 && polls_ < kPollsOfWait ? Outcome::is_longer : Outcome::waits;
}

void BlockSkipper::run_warp(unsigned warp) {
  const auto prepare = [this] {
    if (!is_watched_) return;
    step_.most_runs = 1;
    step_.wants_addresses = step_.next->action >= Action::load && sites_[step_.next->number].until_observed == 0;
  };
  const auto follow = [this](const isa::RunCounts& /*earlier*/, bool has_run) {
    if (!has_run) return;
    last_runs_.add(step_.begin, step_.end, 1, std::popcount(step_.lanes));
    if (is_watched_ && step_.begin->action >= Action::load) observe(sites_[step_.begin->number]);
  };
  step_.wants_addresses = false;
  if (is_watched_) step_.next = &block_.code->next(warp);
  block_.take_turn(warp, step_, account_.whole_gpu(), prepare, follow, [] {});
}

void BlockSkipper::observe(Site& site) {
  if (site.until_observed != 0) {
    --site.until_observed;
    return;
  }
  const isa::MemoryAccess& access = step_.access;
  ++site.observed;
  if (access.lanes_in(Space::shared) != 0) {
    site.observed_passes += shared_passes(step_.begin->action, access, config_.shared_banks) * step_.begin->passes;
  }
  if (access.lanes_in(Space::global) != 0) {
    site.observed_lines += note_lines();
  } else if (std::ranges::any_of(access.lanes, [](isa::LaneMask lanes) { return lanes != 0; })) {
    site.until_observed = runs_per_observation_ - 1;
  }
}

std::size_t BlockSkipper::note_lines() {
  const isa::Instruction& instruction = *step_.begin;
  const AccessTag tag = global_tag(launch_, instruction);
  const auto lines = coalescer_.lines(step_.access, step_.access.lanes_in(Space::global));
  const bool is_same = std::exchange(poll_, &instruction) == &instruction &&
                       std::exchange(polled_line_, lines.front().address) == lines.front().address;
  polls_ = is_same && tag.type() == AccessType::global_atomic ? polls_ + 1 : 0;
  for (const Coalescer::Line& line : lines) {
    const ByteMask bytes = line.bytes.mask();
    if (tag.kind == AccessKind::read && l1_.use(line.address, sectors_touched(bytes)) == 0) continue;
    Request& request = requests_.make(tag, line.address, bytes);
    if (tag.kind == AccessKind::atomic)
      request.tag.atomic_rounds = coalescer_.most_lanes_on_one_address(step_.access, line);
    if (tag.kind == AccessKind::write) account_.whole_gpu()[Counter::l2_write_sectors] += request.sector_count();
    noted_.push_back(&request);
    if (noted_.size() == kLinesPerWarming) warm_noted_lines();
  }
  return lines.size();
}

void BlockSkipper::warm_noted_lines() {
  warm_(noted_, traffic_);
  for (Request* request : noted_) requests_.retire(*request);
  noted_.clear();
}

UntimedWork BlockSkipper::take_work() {
  warm_noted_lines();
  for (isa::RunTally* tally : {&earlier_runs_, &last_runs_}) {
    tally->take([this](const isa::Instruction& instruction, isa::RunTally::Count count) {
      Site& site = sites_[instruction.number];
      site.instruction = &instruction;
      site.count = {site.count.times + count.times, site.count.lanes + count.lanes};
    });
  }
  for (Site& site : sites_) {
    if (site.count.times != 0) count(site);
  }
  UntimedWork work{account_.total(), std::exchange(traffic_.write_backs, {}), std::exchange(longest_, 0)};
  account_.whole_gpu() = {};
  work.counters[Counter::l2_fill_sectors] = std::exchange(traffic_.fills, 0);
  for (const auto& [writer, sectors] : work.write_backs) work.counters[Counter::l2_eviction_sectors] += sectors;
  if (!traffic_.atomic_cycles.empty()) {
    work.counters[Counter::l2_busiest_atomic_cycles] = std::ranges::max(std::exchange(traffic_.atomic_cycles, {}));
  }
  return work;
}

void BlockSkipper::count(Site& site) {
  const auto [times, lanes] = std::exchange(site.count, {});
  account_.count_issues(*site.instruction, times, lanes);
  if (const auto observed = static_cast<double>(std::exchange(site.observed, 0)); observed != 0) {
    site.passes = static_cast<double>(std::exchange(site.observed_passes, 0)) / observed;
    site.lines = static_cast<double>(std::exchange(site.observed_lines, 0)) / observed;
  }
  Counters& counters = account_.whole_gpu();
  counters[Counter::shared_wavefronts] += std::llround(site.passes * static_cast<double>(times));
  if (site.lines == 0) return;
  counters[kL1Counters(global_tag(launch_, *site.instruction).type(), CacheCount::requests)] +=
      std::llround(site.lines * static_cast<double>(times));
}

}  // namespace warpline
