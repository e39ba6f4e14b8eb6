#include "warpline/sm/pace.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "warpline/sm/shared_banks.h"

namespace warpline {

using isa::Action;
using isa::Space;

Pace::Pace(const SmConfig& sm, const MemorySketch& memory, const Launch& launch)
    : sm_(sm),
      memory_(memory),
      busy_sms_(std::min<std::uint64_t>(launch.blocks, sm.count)),
      warps_per_sm_(launch.footprint.warps *
                    std::min<std::uint64_t>(divide_up(launch.blocks, sm.count), launch.blocks_per_sm)) {}

void Pace::observe(const isa::Step& step) {
  const std::span run(step.begin, step.end);
  instructions_ += run.size();
  for (const isa::Instruction& instruction : run) {
    const UnitConfig& unit = sm_.unit(instruction.unit);
    unit_cycles_[static_cast<std::size_t>(instruction.unit)] += sm_.resources.warp_width / unit.lanes;
    chain_cycles_ += instruction.unit == isa::Unit::load_store ? 1 : unit.latency;
  }
  if (step.begin->action >= Action::load)
    open_latency_ = std::max(open_latency_, observe_access(*step.begin, step.access));
  if (run.size() > 1) chain_cycles_ += std::exchange(open_latency_, 0);
}

double Pace::observe_access(const isa::Instruction& instruction, const isa::MemoryAccess& access) {
  if (access.lanes_in(Space::shared) != 0) {
    const bool is_atomic = instruction.action == Action::atomic;
    passes_ += (is_atomic ? shared_atomic_wavefronts : shared_wavefronts)(access, sm_.shared_banks);
  }
  const bool misses = access.lanes_in(Space::global) != 0 && (observe_sectors(access) || access.bypasses_l1);
  if (!instruction.has_result()) return 0;
  return misses ? memory_.miss_cycles : memory_.hit_cycles;
}

bool Pace::observe_sectors(const isa::MemoryAccess& access) {
  const std::uint64_t bytes_before = dram_bytes_;
  for (const Coalescer::Line& line : coalescer_.lines(access, access.lanes_in(Space::global))) {
    ++passes_;
    const SectorMask sectors = sectors_touched(line.bytes.mask());
    dram_bytes_ += std::uint64_t{kSectorBytes} * std::popcount(caches_.use(line.address, sectors));
  }
  return dram_bytes_ != bytes_before;
}

Cycle Pace::cycles_for(std::uint64_t instructions) const {
  const double observed = std::max<std::uint64_t>(instructions_, 1);
  const double issue = std::max(observed, std::ranges::max(unit_cycles_)) / sm_.resources.sub_cores;
  const double dram = dram_bytes_ * busy_sms_ / memory_.bytes_per_cycle;
  const double slowest = std::max({issue, static_cast<double>(passes_), dram, chain_cycles_ / warps_per_sm_});
  return std::llround(slowest / observed * instructions);
}

}  // namespace warpline
