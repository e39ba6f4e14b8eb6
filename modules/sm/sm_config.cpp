#include "warpline/sm/sm_config.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/core/config_checks.h"
#include "warpline/core/types.h"
#include "warpline/sm/warp_scheduler.h"

namespace warpline {
namespace {

constexpr std::array<const char*, isa::kUnitCount> kUnitNames{"integer", "fp32",   "fp64",    "fp16",
                                                              "special", "tensor", "control", "load_store"};
constexpr std::array<const char*, isa::kMatrixFormatCount> kFormatNames{"f16", "f16_f32", "bf16", "tf32", "f64",
                                                                        "fp8", "int8",    "int4", "b1"};

}  // namespace

std::string SmConfig::objection_to(isa::MatrixFormat format) const {
  if (matrix(format).rate != 0) return "";
  return fmt::format("needs a tensor unit for {0}, which this GPU lacks: sm.tensor.{0}.rate is 0",
                     kFormatNames[static_cast<std::size_t>(format)]);
}

std::uint32_t SmConfig::carveout_kib(std::uint64_t bytes) const {
  std::uint32_t smallest = resources.shared_kib;
  for (const std::uint32_t kib : shared_carveouts_kib) {
    if (kib * kKiB >= bytes) smallest = std::min(smallest, kib);
  }
  return smallest;
}

void SmConfig::declare(Parameters parameters) {
  parameters.add("count", count, "SMs", {1, 1024}, "Streaming multiprocessors.");
  parameters.add("shader_engines", shader_engines, "", {1, 64},
                 "rocprofiler's SE_NUM. SMs belong to them in turn. Only its counters depend on this.");
  resources.declare(parameters);
  parameters.add_policy("scheduler", scheduler, warp_schedulers(), "Which ready warp a sub-core issues.");
  parameters.add("scheduler_group", scheduler_group, "warps", {1, kMaxWarpsPerSubCore},
                 "How many of a sub-core's warps make a group of the two_level scheduler.");
  for (std::size_t i = 0; i < isa::kUnitCount; ++i) {
    Parameters section = parameters.section("units").section(kUnitNames[i]);
    section.add("lanes", units[i].lanes, "lanes", {0.125, 64}, "Lanes that one sub-core's unit starts each cycle.");
    section.add("latency", units[i].latency, "cycles", {1, 10000},
                i == static_cast<std::size_t>(isa::Unit::load_store)
                    ? "From a shared-memory load or a shuffle to its use."
                    : "From an instruction to the first that uses its result.");
  }
  for (std::size_t i = 0; i < isa::kMatrixFormatCount; ++i) {
    Parameters section = parameters.section("tensor").section(kFormatNames[i]);
    section.add("rate", tensor[i].rate, "multiply-adds", {0, 65536},
                "What one sub-core's tensor unit does each cycle. 0 if it lacks this format.");
    section.add("latency", tensor[i].latency, "cycles", {1, 10000},
                "From when a multiply leaves the tensor unit free to the use of its result.");
  }
  Parameters textures = parameters.section("texture");
  textures.add("lanes", texture.lanes, "lanes", {0.125, 64}, "Lanes that the SM's texture unit starts each cycle.");
  textures.add("latency", texture.latency, "cycles", {1, 10000}, "What a texture fetch takes beyond a load.");
  parameters.add("branch_latency", branch_latency, "cycles", {1, 10000},
                 "From a branch to the warp's next instruction.");
  parameters.add("jump_latency", jump_latency, "cycles", {0, 10000}, "What a branch takes more if it is taken.");
  parameters.add("barrier_latency", barrier_latency, "cycles", {1, 10000},
                 "From the last arrival at a barrier until its first warp goes on.");
  parameters.add("fence_latency", fence_latency, "cycles", {1, 100000},
                 "What a fence for more than its block takes, once the warp's accesses have been answered.");
  parameters.add("block_start_latency", block_start_latency, "cycles", {2, 10000},
                 "From a block's arrival to its first instruction.");
  parameters.add("warp_start_cycles", warp_start_cycles, "cycles", {0, 1000},
                 "How much later each warp of a block starts, or leaves a barrier, than the one before.");
  parameters.add("block_exit_latency", block_exit_latency, "cycles", {2, 10000},
                 "From a block's end until the dispatcher hears of it.");
  parameters.add("write_back_latency", write_back_latency, "cycles", {2, 10000},
                 "From the L1's response to its use. A hit takes this, l1.latency and one cycle to send.");
  parameters.add(
      "pass_latency", pass_latency, "cycles", {1, 100},
      "What each further pass through shared memory or the L1 adds to an access. Other warps fill the gaps.");
  parameters.add("tag_banks", tag_banks, "banks", {1, kMaxTagBanks},
                 "Lines that the L1 can look up in one pass. A power of two.");
  parameters.add("shared_banks", shared_banks, "banks", {8, 64}, "4-byte banks of shared memory. A power of two.");
  Parameters loops = parameters.section("swap_loop");
  loops.add("latency", swap_loop.latency, "cycles", {0, 10000},
            "One round of the loop that does a floating-point or 64-bit atomic in shared memory.");
  loops.add("interval", swap_loop.interval, "cycles", {0, 10000},
            "From one lane's success in such a loop to the next on that word, in any warp.");
  loops.add("wide_cycles", swap_loop.wide_cycles, "cycles", {0, 10000}, "What both take more for 64 bits.");
  parameters.add("shared_carveouts_kib", shared_carveouts_kib, "KiB", {0, 16384},
                 "Sizes below sm.shared_kib that shared memory can shrink to, leaving the rest to the L1.");
  parameters.add("load_store_queue", load_store_queue, "passes", {1, 1024},
                 "Work waiting for the load/store pipeline at which memory instructions stop issuing.");
  parameters.add("constant_cache_bytes", constant_cache_bytes, "B", {128, 1 << 20},
                 "The constant cache, which is backed by the L1. A power of two.");
  parameters.add("constant_line_bytes", constant_line_bytes, "B", {kSectorBytes, kMaxLineBytes},
                 "A line of the constant cache. A power of two.");
  parameters.add("constant_latency", constant_latency, "cycles", {1, 10000},
                 "From an indexed constant load that hits to its use.");
  parameters.add("constant_address_cycles", constant_address_cycles, "cycles", {1, 100},
                 "For how long each distinct address of such a load holds the constant cache.");
}

void SmConfig::validate() const {
  require_power_of_two("sm.tag_banks", tag_banks);
  require_power_of_two("sm.shared_banks", shared_banks);
  require_power_of_two("sm.constant_cache_bytes", constant_cache_bytes);
  require_power_of_two("sm.constant_line_bytes", constant_line_bytes);
  if (resources.max_warps > resources.sub_cores * kMaxWarpsPerSubCore) {
    throw ConfigError(fmt::format("sm.max_warps is {}, but must be at most {} with sm.sub_cores = {}",
                                  resources.max_warps, resources.sub_cores * kMaxWarpsPerSubCore, resources.sub_cores));
  }
  if (resources.max_block_threads > resources.warp_width * 64) {
    throw ConfigError(fmt::format("sm.max_block_threads is {}, but must be at most 64 warps of sm.warp_width = {}",
                                  resources.max_block_threads, resources.warp_width));
  }
}

}  // namespace warpline
