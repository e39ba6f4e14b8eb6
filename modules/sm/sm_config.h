#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "warpline/core/occupancy.h"
#include "warpline/core/parameters.h"
#include "warpline/core/types.h"
#include "warpline/isa/instruction.h"

namespace warpline {

struct UnitConfig {
  double lanes = 16;  // For each sub-core: a warp holds the unit for warp_width / lanes cycles.
  std::uint32_t latency = 4;
};

struct MatrixConfig {
  double rate = 0;  // Multiply-adds a cycle, for each sub-core.
  std::uint32_t latency = 8;
};

/// Of isa::Instruction::is_swap_loop.
struct SwapLoopConfig {
  std::uint32_t latency = 94;
  std::uint32_t interval = 44;
  std::uint32_t wide_cycles = 20;
};

struct SmConfig {
  static constexpr unsigned kMaxWarpsPerSubCore = 32;
  static constexpr unsigned kMaxTagBanks = 8;

  std::uint32_t count = 80;
  std::uint32_t shader_engines = 1;
  SmResources resources;
  std::string scheduler = "greedy_then_oldest";
  std::uint32_t scheduler_group = 4;
  /// By isa::Unit. The load/store unit's latency is that of shared memory.
  std::array<UnitConfig, isa::kUnitCount> units{
      {{16, 4}, {16, 4}, {8, 8}, {16, 6}, {4, 17}, {8, 24}, {32, 2}, {8, 23}}};
  /// By isa::MatrixFormat.
  std::array<MatrixConfig, isa::kMatrixFormatCount> tensor{
      {{128}, {128}, {128}, {64}, {8}, {256}, {256}, {512}, {2048}}};
  UnitConfig texture{4, 35};  // One for the whole SM.
  std::uint32_t branch_latency = 5;
  std::uint32_t jump_latency = 5;
  std::uint32_t barrier_latency = 20;
  std::uint32_t fence_latency = 500;
  std::uint32_t block_start_latency = 24;
  std::uint32_t warp_start_cycles = 2;
  std::uint32_t block_exit_latency = 265;
  std::uint32_t write_back_latency = 20;
  std::uint32_t pass_latency = 2;
  std::uint32_t tag_banks = 4;
  std::uint32_t shared_banks = 32;
  SwapLoopConfig swap_loop;
  std::vector<std::uint32_t> shared_carveouts_kib{0, 8, 16, 32, 64, 96};
  std::uint32_t load_store_queue = 16;
  std::uint32_t constant_cache_bytes = 2048;
  std::uint32_t constant_line_bytes = 64;
  std::uint32_t constant_latency = 30;
  std::uint32_t constant_address_cycles = 2;

  [[nodiscard]] const UnitConfig& unit(isa::Unit which) const { return units[static_cast<std::size_t>(which)]; }
  [[nodiscard]] const MatrixConfig& matrix(isa::MatrixFormat format) const {
    return tensor[static_cast<std::size_t>(format)];
  }
  /// Why this SM cannot multiply such matrices. Empty if it can.
  [[nodiscard]] std::string objection_to(isa::MatrixFormat format) const;
  /// Nothing from outside affects an SM sooner, so it can be simulated this many cycles ahead.
  [[nodiscard]] Cycle lookahead() const { return std::min(block_start_latency, write_back_latency) - 2; }
  /// What shared memory takes from the L1 in order to hold `bytes`.
  [[nodiscard]] std::uint32_t carveout_kib(std::uint64_t bytes) const;

  void declare(Parameters parameters);
  void validate() const;
};

}  // namespace warpline
