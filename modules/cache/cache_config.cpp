#include "warpline/cache/cache_config.h"

#include <fmt/core.h>

#include <bit>

#include "warpline/cache/replacement.h"
#include "warpline/core/address_hashes.h"
#include "warpline/core/types.h"

namespace warpline {
namespace {

/// The keys that mean the same at both levels.
template <typename Config>
void declare_common(Parameters& parameters, Config& config) {
  parameters.add("ways", config.ways, "", {1, kMaxWays}, "Lines in each set.");
  parameters.add_policy("replacement", config.replacement, replacement_policies(), "Which line of a set makes room.");
  parameters.add_policy("set_hash", config.set_hash, address_hashes(), "Which set a line goes to.");
  parameters.add("latency", config.latency, "cycles", {kLeastCacheLatency, 10000},
                 "From the arrival of a request that hits to its answer.");
  parameters.add("queue_depth", config.queue_depth, "requests", {1, 4096},
                 "How many can wait to be taken before the sender is held back.");
  parameters.add("pending_reads", config.pending_reads, "requests", {1, 32768},
                 "How many can wait for data from the next level, merged ones included.");
}

}  // namespace

void L1Config::declare(Parameters parameters) {
  parameters.add("size_kib", size_kib, "KiB", {0, 16384},
                 "For each SM. Shared memory takes its share of this. With 0 there is only shared memory.");
  parameters.add("bytes_per_cycle", bytes_per_cycle, "B", {1, 4096},
                 "Bandwidth, spent on the bytes that are asked for.");
  parameters.add("write", write, {"through", "evict"},
                 "Whether a store, which goes on to the L2, updates or drops its line.");
  parameters.add("write_miss", write_miss, {"allocate", "no_allocate"},
                 "Whether a store that misses takes a line, if stores update.");
  declare_common(parameters, *this);
}

void L1Config::validate(std::uint32_t shared_kib) const {
  if (size_kib != 0 && size_kib <= shared_kib) {
    throw ConfigError(fmt::format(
        "l1.size_kib is {}, but must be more than the {} KiB that shared memory can take, or 0", size_kib, shared_kib));
  }
}

void L2Config::declare(Parameters parameters) {
  parameters.add("size_kib", size_kib, "KiB", {0, 1 << 20},
                 "Of all slices. Each rounds its share down to whole sets. With 0, every access goes to DRAM.");
  parameters.add("slices_per_channel", slices_per_channel, "", {1, 16}, "Slices in front of each DRAM channel.");
  parameters.add_policy("slice_hash", slice_hash, address_hashes(),
                        "Which slice, and so which channel, a line goes to.");
  parameters.add("write", write, {"back", "through"}, "Whether written sectors go to DRAM when they must, or at once.");
  parameters.add("write_miss", write_miss, {"allocate", "fetch", "no_allocate"},
                 "Whether a write that misses takes a line, also fetches the rest of a sector, or goes past to DRAM.");
  parameters.add("bytes_per_cycle", bytes_per_cycle, "B", {1, 4096},
                 "Bandwidth of a slice, spent in whole sectors, fills and write-backs included.");
  parameters.add("fill_bytes", fill_bytes, "B", {kSectorBytes, kMaxLineBytes},
                 "A miss fetches aligned pieces of this size, or the line if that is smaller. A power of two.");
  parameters.add("atomic_latency", atomic_latency, "cycles", {0, 10000}, "What an atomic takes beyond a read.");
  parameters.add("atomic_round_cycles", atomic_round_cycles, "cycles", {0, 1000},
                 "How long each further lane that updates the same address holds the slice.");
  parameters.add("dirty_share", dirty_share, "", {0.01, 1},
                 "How much of a set may be dirty. Beyond it, the line written longest ago is written back, and stays.");
  parameters.add("partitions", partitions, "", {1, 2},
                 "With 2, half of the SMs and of the memory are near each. A line that is read from afar is in both.");
  parameters.add("far_latency", far_latency, "cycles", {0, 10000}, "What an access to the other partition takes more.");
  parameters.add("far_share", far_share, "", {0.01, 1}, "The bandwidth between the partitions over that of the banks.");
  parameters.add("multicast_lines", multicast_lines, "lines", {0, 4096},
                 "How many of the lines that it has just read a slice can send again without using its banks.");
  parameters.add("keeps_copies", keeps_copies, "Whether what a copy or fill wrote last is in the L2 afterwards.");
  parameters.add("flush_before_kernel", flush_before_kernel,
                 "Whether each kernel finds the L2 empty, as under Nsight Compute.");
  declare_common(parameters, *this);
}

void L2Config::validate(std::uint32_t channels, std::uint32_t line_bytes) const {
  if (!std::has_single_bit(fill_bytes)) {
    throw ConfigError(fmt::format("l2.fill_bytes is {}, but must be 32, 64 or 128", fill_bytes));
  }
  const std::uint64_t slices = std::uint64_t{channels} * slices_per_channel;
  const std::uint64_t least_kib = divide_up(slices * partitions * ways * line_bytes, kKiB);
  if (size_kib != 0 && size_kib < least_kib) {
    throw ConfigError(fmt::format(
        "l2.size_kib is {}, but must be at least {} to give each of {} slices (dram.channels x l2.slices_per_channel) "
        "one set of {} lines (l2.ways){}, or 0",
        size_kib, least_kib, slices, ways, partitions == 1 ? "" : " in each partition"));
  }
}

}  // namespace warpline
