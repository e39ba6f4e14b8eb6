// What metrics are computed from.
#pragma once

#include <cstdint>
#include <optional>

#include "warpline/core/counters.h"
#include "warpline/core/kernel_run.h"
#include "warpline/core/types.h"

namespace warpline {

/// Functional mode executes the program's instructions but models no hardware.
constexpr bool mode_counts(Mode mode, Counter counter) {
  return mode == Mode::timed || counter == Counter::warp_instructions || counter == Counter::thread_instructions;
}

struct LaunchFacts {
  isa::Dim3 grid;
  isa::Dim3 block;
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t static_shared_bytes = 0;
  std::uint32_t blocks_per_sm = 0;
};

inline LaunchFacts launch_facts(const KernelRun& run) {
  return {run.grid, run.block, run.registers, run.shared_bytes, run.static_shared_bytes, run.blocks_per_sm};
}

/// What one kernel did, or the sum over several.
struct Activity {
  Counters counters;
  Cycle cycles = 0;
  double time_ns = 0;
  std::optional<LaunchFacts> launch = {};  // A sum has none.
  InstanceCounts instances = {};           // Gathered only if MetricSet::needs_instances().

  Activity& operator+=(const Activity& other) {
    counters += other.counters;
    cycles += other.cycles;
    time_ns += other.time_ns;
    launch.reset();
    instances += other.instances;
    return *this;
  }
};

}  // namespace warpline
