// What the caches count by type of access.
#include "warpline/cache/l1_cache.h"
#include "warpline/cache/l2_slice.h"
#include "warpline/test_support/bench.h"
#include "warpline/test_support/traffic.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;

struct OutcomeBench : Bench {
  /// Requests, hits, pending hits, sector misses and misses.
  [[nodiscard]] std::vector<std::uint64_t> outcomes(const CacheCounters& cache, AccessType type,
                                                    KernelId kernel) const {
    std::vector<std::uint64_t> counts;
    for (const CacheCount column : {CacheCount::requests, CacheCount::hits, CacheCount::pending_hits,
                                    CacheCount::sector_misses, CacheCount::misses}) {
      counts.push_back(count(cache(type, column), kernel));
    }
    return counts;
  }

  const KernelId first = chip.ledger.open();
  const KernelId second = chip.ledger.open();
  Requester above{"above", chip};
  Responder below{"below", chip};
};

struct L1Outcomes : OutcomeBench {
  explicit L1Outcomes(const L1Config& config = {}) : l1("l1", chip, config) {
    link(above.port, l1.from_sm);
    link(l1.to_noc, below.port);
  }
  L1Cache l1;
};

TEST(CacheOutcomes, EachSectorHasOneForItsKernelAndType) {
  L1Outcomes bench;
  bench.above.add(read(0x400, 0b0011, bench.first));
  bench.above.time(read(0x400, 0b0110, bench.second));
  bench.above.time(read(0x400, 0b0111, bench.first));
  bench.above.time({0x400, bytes_of(0b0001), {.kernel = bench.first, .space = isa::Space::local}});
  bench.above.time({0x800, bytes_of(0b0011), {.kernel = bench.first, .operation = isa::Operation::texture}});

  EXPECT_THAT(bench.outcomes(kL1Counters, AccessType::global_load, bench.first), ElementsAre(2, 3, 0, 0, 2));
  EXPECT_THAT(bench.outcomes(kL1Counters, AccessType::global_load, bench.second), ElementsAre(1, 0, 1, 1, 0));
  EXPECT_THAT(bench.outcomes(kL1Counters, AccessType::local_load, bench.first), ElementsAre(1, 1, 0, 0, 0));
  EXPECT_THAT(bench.outcomes(kL1Counters, AccessType::texture, bench.first), ElementsAre(1, 0, 0, 0, 2));
}

TEST(CacheOutcomes, AReservationFailsForTheRequestThatIsHeldUp) {
  L1Outcomes bench({.pending_reads = 1});
  bench.above.add(read(0x400, 1, bench.first));
  bench.above.time(read(0x800, 1, bench.second));
  const auto failures = [&](CacheCount reason, KernelId kernel) {
    return bench.count(kL1Counters(AccessType::global_load, reason), kernel);
  };
  EXPECT_EQ(failures(CacheCount::no_miss_entry, bench.second),
            bench.below.latency);  // It came a cycle after the first.
  EXPECT_EQ(failures(CacheCount::no_miss_entry, bench.first), 0);
  EXPECT_EQ(failures(CacheCount::no_queue_room, bench.second), 0);
}

TEST(CacheOutcomes, AnEvictionCountsForTheEvictorAndItsWriteBackForTheWriter) {
  OutcomeBench bench;
  L2Slice l2("l2", bench.chip, {.size_kib = 2}, AddressMap(128, 1, 1));
  bench.link(bench.above.port, l2.from_noc);
  bench.link(l2.to_dram, bench.below.port);
  bench.above.time(write(0, kWholeLine, bench.first));
  for (std::uint64_t line = 128; line <= 2 * kKiB; line += 128) bench.above.time(read(line, 1, bench.second));

  EXPECT_EQ(bench.count(Counter::l2_eviction_sectors, bench.second), 4);
  EXPECT_EQ(bench.count(Counter::l2_eviction_sectors, bench.first), 0);
  EXPECT_EQ(bench.count(Counter::l2_writeback_sectors, bench.first), 4);
  EXPECT_THAT(bench.outcomes(kL2Counters, AccessType::global_load, bench.second), ElementsAre(16, 0, 0, 0, 16));
}

}  // namespace
}  // namespace warpline::test
