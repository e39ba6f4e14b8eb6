#pragma once

#include <cstdint>
#include <string>

#include "warpline/core/parameters.h"

namespace warpline {

inline constexpr std::uint32_t kLeastCacheLatency = 3;

/// The L1 data cache of one SM. Cycles are core cycles.
struct L1Config {
  std::uint32_t size_kib = 128;  // Shared memory takes its share of this. 0 if there is no cache.
  std::uint32_t ways = 8;
  std::string replacement = "lru";
  std::string set_hash = "multiplicative";
  std::string write = "through";
  std::string write_miss = "allocate";
  std::uint32_t latency = 7;
  double bytes_per_cycle = 128;
  std::uint32_t queue_depth = 8;
  std::uint32_t pending_reads = 512;

  void declare(Parameters parameters);
  /// `shared_kib` is the most that shared memory can take.
  void validate(std::uint32_t shared_kib) const;
};

/// The whole L2, whose slices are alike. Cycles are L2 cycles.
struct L2Config {
  std::uint32_t size_kib = 6144;  // Of all slices together. 0 if there is no cache.
  std::uint32_t slices_per_channel = 2;
  std::string slice_hash = "multiplicative";
  std::uint32_t ways = 16;
  std::string replacement = "lru";
  std::string set_hash = "multiplicative";
  std::string write = "back";
  std::string write_miss = "allocate";
  std::uint32_t latency = 103;
  double bytes_per_cycle = 28;
  std::uint32_t fill_bytes = 64;
  std::uint32_t queue_depth = 8;
  std::uint32_t pending_reads = 192;
  std::uint32_t atomic_latency = 32;
  std::uint32_t atomic_round_cycles = 1;
  double dirty_share = 0.5;
  std::uint32_t partitions = 1;
  std::uint32_t far_latency = 170;
  double far_share = 1.0 / 3;  // Fitted to the bandwidth of an A100 and an H100.
  std::uint32_t multicast_lines = 0;
  bool keeps_copies = true;
  bool flush_before_kernel = false;

  void declare(Parameters parameters);
  void validate(std::uint32_t channels, std::uint32_t line_bytes) const;
};

}  // namespace warpline
