#include "warpline/cache/l2_slice.h"

#include <map>

#include "warpline/test_support/bench.h"
#include "warpline/test_support/config_error.h"
#include "warpline/test_support/traffic.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pair;

/// One of three slices, with 24 sets of 4 lines.
struct L2Bench : Bench {
  struct Transfer {
    std::uint64_t line;
    SectorMask sectors;
    KernelId kernel;
  };

  explicit L2Bench(const L2Config& l2_config = {.size_kib = 36, .ways = 4, .latency = 30}) : config(l2_config) {
    link(noc.port, slice.from_noc);
    link(slice.to_dram, dram.port);
  }

  [[nodiscard]] Cycle miss_latency() const { return 1 + dram.latency + config.latency; }
  [[nodiscard]] std::uint64_t line(unsigned index) const { return map.line_at({1, index}); }

  [[nodiscard]] std::vector<Transfer> transfers(AccessKind kind) const {
    std::vector<Transfer> result;
    for (const auto& record : dram.records()) {
      const auto& [address, bytes, tag] = record.access;
      if (tag.kind == kind) result.push_back({address, sectors_touched(bytes), tag.kernel});
    }
    return result;
  }

  void displace_everything() {
    for (unsigned i = 0; i < 96; ++i) noc.add(read(line(960 + i)));
    sc_core::sc_start();
  }

  KernelRun start_kernel() {
    KernelRun run;
    run.id = chip.ledger.open();
    slice.kernel_started(run);
    return run;
  }
  bool hits(std::uint64_t address, const KernelRun& run) {
    return noc.time(read(address, 1, run.id)) == config.latency;
  }

  const L2Config config;
  const AddressMap map{128, 3, 1};
  Requester noc{"noc", chip, Domain::l2};
  L2Slice slice{"slice", chip, config, map};
  Responder dram{"dram", chip, Domain::l2};
};

TEST(L2Slice, MissFetchesItsGranule) {
  L2Bench bench;
  EXPECT_EQ(bench.noc.time(read(0x400, 0b1000)), bench.miss_latency());
  EXPECT_EQ(bench.noc.time(read(0x400, 0b0100)), bench.config.latency);
  EXPECT_THAT(bench.transfers(AccessKind::read), ElementsAre(FieldsAre(0x400, 0b1100, kNoKernel)));
  EXPECT_EQ(bench.count(Counter::l2_read_sectors), 2);
  EXPECT_EQ(bench.count(Counter::l2_read_hits), 1);
  EXPECT_EQ(bench.count(Counter::l2_fill_sectors), 2);
}

constexpr Cycle kFar = 50;
L2Config in_two_partitions() {
  return {.size_kib = 36, .ways = 4, .latency = 30, .partitions = 2, .far_latency = kFar};
}

/// How many of the first `lines` took each time. The requester is an SM of partition 0.
std::map<Cycle, unsigned> time_lines(L2Bench& bench, unsigned lines, bool writes = false) {
  std::map<Cycle, unsigned> times;
  for (unsigned i = 0; i < lines; ++i) ++times[bench.noc.time(writes ? write(bench.line(i)) : read(bench.line(i), 1))];
  return times;
}

TEST(L2Slice, HalfOfTheLinesAreFarUntilTheyHaveBeenCopied) {
  L2Bench bench(in_two_partitions());
  const Cycle miss = bench.miss_latency();
  EXPECT_THAT(time_lines(bench, 24), ElementsAre(Pair(miss, 12), Pair(miss + kFar, 12)));
  EXPECT_THAT(time_lines(bench, 24), ElementsAre(Pair(30, 24)));
}

TEST(L2Slice, AWriteGoesHomeAndDropsTheCopy) {
  L2Bench bench(in_two_partitions());
  time_lines(bench, 24);
  EXPECT_THAT(time_lines(bench, 24, /*writes=*/true), ElementsAre(Pair(30, 12), Pair(30 + kFar, 12)));
  EXPECT_THAT(time_lines(bench, 24), ElementsAre(Pair(30, 12), Pair(30 + kFar, 12)));
  EXPECT_EQ(bench.transfers(AccessKind::read).size(), 24);
}

TEST(L2Slice, AFootprintThatOutgrowsOnePartitionStillHitsInTheOther) {
  L2Bench bench(in_two_partitions());
  time_lines(bench, 72);  // Each partition holds 48.
  EXPECT_THAT(time_lines(bench, 72), ElementsAre(Pair(30 + kFar, 36), Pair(bench.miss_latency(), 36)));
}

TEST(L2Slice, AReadOfACopyThatIsOnItsWayWaitsForTheSameFill) {
  L2Bench bench(in_two_partitions());
  for (unsigned i = 0; i < 2 * 24; ++i) bench.noc.add(read(bench.line(i / 2), 1));
  sc_core::sc_start();
  EXPECT_EQ(bench.dram.records().size(), 24);
  const auto& records = bench.noc.records();
  for (unsigned i = 0; i < 24; ++i) EXPECT_EQ(records[2 * i + 1].answered, records[2 * i].answered);
}

TEST(L2Slice, FarAccessesShareALinkThatIsSlowerThanTheBanks) {
  L2Config config = in_two_partitions();
  config.bytes_per_cycle = 32;
  L2Bench bench(config);
  constexpr unsigned kWrites = 2400;
  for (unsigned i = 0; i < kWrites; ++i) bench.noc.add(write(bench.line(i % 8)));
  sc_core::sc_start();
  EXPECT_NEAR(bench.noc.span_from(0), 0.5 * kWrites * 128 * 3 / 32, 2 * kFar);

  time_lines(bench, 8);
  for (unsigned i = 0; i <= 200; ++i) bench.noc.add(read(bench.line(i % 8), 1));
  sc_core::sc_start();
  EXPECT_EQ(bench.noc.span_from(kWrites + 8), 200);  // Copies spare the link.
}

TEST(L2Slice, AMulticastLineTakesTheBanksOnce) {
  L2Bench bench({.size_kib = 36, .ways = 4, .bytes_per_cycle = 16, .multicast_lines = 4});
  time_lines(bench, 8, /*writes=*/true);
  const auto span_of_reads = [&](unsigned distinct) {
    const std::size_t first = bench.noc.records().size();
    for (unsigned i = 0; i <= 200; ++i) bench.noc.add(read(bench.line(i % distinct)));
    sc_core::sc_start();
    return bench.noc.span_from(first);
  };
  EXPECT_EQ(span_of_reads(8), 200 * 128 / 16);
  EXPECT_NEAR(span_of_reads(4), 200, 3 * 128 / 16.0);  // As fast as they are sent.
}

TEST(L2Slice, HoldsWhatACopyWroteAndNeverWritesItBack) {
  L2Bench bench;
  bench.slice.keep_clean(bench.line(0), 0b0011);
  EXPECT_EQ(bench.noc.time(read(bench.line(0), 0b0011)), bench.config.latency);
  EXPECT_EQ(bench.noc.time(read(bench.line(0), 0b0100)), bench.miss_latency());
  bench.displace_everything();
  EXPECT_THAT(bench.transfers(AccessKind::write), testing::IsEmpty());
}

TEST(L2Slice, GranuleIsConfigurable) {
  L2Bench bench({.fill_bytes = 32});
  bench.noc.time(read(0, 0b1001));
  EXPECT_EQ(bench.transfers(AccessKind::read).at(0).sectors, 0b1001);
}

TEST(L2Slice, SectorOnItsWayIsAHitThatWaits) {
  L2Bench bench;
  bench.noc.add(read(0, 0b01));
  bench.noc.time(read(0, 0b10));
  EXPECT_EQ(bench.noc.records()[1].answered, bench.noc.records()[0].answered);
  EXPECT_EQ(bench.dram.records().size(), 1);
  EXPECT_EQ(bench.count(Counter::l2_read_hits), 1);
}

TEST(L2Slice, HoldsItsShareOfTheCapacityAtItsBandwidth) {
  L2Bench bench({.size_kib = 36, .ways = 4, .bytes_per_cycle = 28});
  for (unsigned pass = 0; pass < 2; ++pass) {
    for (unsigned i = 0; i < 96; ++i) bench.noc.add(read(bench.line(i)));
    sc_core::sc_start();
  }
  EXPECT_EQ(bench.count(Counter::l2_read_hits), 96 * 4);
  EXPECT_NEAR(bench.noc.span_from(96), 95.0 * 128 / 28, 1);
  bench.noc.time(read(bench.line(96)));
  for (unsigned i = 0; i < 96; ++i) bench.noc.time(read(bench.line(i)));
  EXPECT_LT(bench.count(Counter::l2_read_hits), 2 * 96 * 4);
}

TEST(L2Slice, ASectorThatStreamsToOrFromDramPassesTheBanksTwice) {
  L2Bench bench({.size_kib = 36, .ways = 4, .bytes_per_cycle = 32});
  constexpr unsigned kLines = 2000;
  for (unsigned i = 0; i < kLines; ++i) bench.noc.add(read(bench.line(i)));
  sc_core::sc_start();
  EXPECT_NEAR(bench.noc.span_from(0), kLines * 4 * 2, 0.25 * kLines);
  for (unsigned i = 0; i < kLines; ++i) bench.noc.add(write(bench.line(i)));
  sc_core::sc_start();
  EXPECT_NEAR(bench.noc.span_from(kLines), kLines * 4 * 2, 0.25 * kLines);
}

TEST(L2Slice, LinesOfOtherSlicesAreNotMistakenForItsOwn) {
  L2Bench bench;
  for (const std::uint64_t line : {0, 128, 256}) EXPECT_EQ(bench.noc.time(read(line)), bench.miss_latency());
}

TEST(L2Slice, OnlyWhollyWrittenSectorsNeedNoFill) {
  L2Bench bench;
  for (const ByteMask bytes : {byte_range(0, 44), byte_range(44, 20), byte_range(64, 31)}) {
    EXPECT_EQ(bench.noc.time(write(0, bytes)), bench.config.latency);
  }
  EXPECT_EQ(bench.noc.time(read(0, 0b0011)), bench.config.latency);
  EXPECT_TRUE(bench.dram.records().empty());
  EXPECT_EQ(bench.noc.time(read(0, 0b0100)), bench.miss_latency());
}

TEST(L2Slice, PiecesOfAnEvictedLineAreForgotten) {
  L2Bench bench({.size_kib = 1, .ways = 2});  // One set.
  bench.noc.time(write(0, byte_range(0, 16)));
  bench.noc.time(read(128));
  bench.noc.time(write(256, byte_range(16, 16)));
  EXPECT_EQ(bench.noc.time(read(256, 1)), bench.miss_latency());
}

TEST(L2Slice, WriteBacksAreChargedToTheLastWriterOfEachSector) {
  L2Bench bench;
  const KernelId first = bench.chip.ledger.open();
  const KernelId second = bench.chip.ledger.open();
  const std::uint64_t line = bench.line(12345678);
  bench.noc.time(write(line, bytes_of(0b0111), first));
  bench.noc.time(write(line, bytes_of(0b0010), second));
  bench.displace_everything();

  EXPECT_THAT(bench.transfers(AccessKind::write),
              ElementsAre(FieldsAre(line, 0b0101, first), FieldsAre(line, 0b0010, second)));
  EXPECT_EQ(bench.count(Counter::l2_writeback_sectors, first), 2);
  EXPECT_EQ(bench.count(Counter::l2_writeback_sectors, second), 1);
}

TEST(L2Slice, FlushCountsDirtySectorsOnceAndEmptiesIt) {
  L2Bench bench;
  const KernelId kernel = bench.chip.ledger.open();
  bench.noc.time(write(0, bytes_of(0b0111), kernel));
  bench.slice.flush();
  bench.slice.flush();
  EXPECT_EQ(bench.noc.time(read(0, 1)), bench.miss_latency());
  bench.displace_everything();
  EXPECT_EQ(bench.count(Counter::l2_writeback_sectors, kernel), 3);
  EXPECT_EQ(bench.count(Counter::dram_write_sectors, kernel), 3);
}

TEST(L2Slice, BeyondItsDirtyShareASetWritesBackTheLineWrittenLongestAgoAndKeepsIt) {
  L2Bench bench({.size_kib = 2, .ways = 4, .dirty_share = 0.5});  // One set.
  const KernelId first = bench.chip.ledger.open();
  const KernelId second = bench.chip.ledger.open();
  for (const unsigned index : {0, 1, 0}) bench.noc.time(write(bench.line(index), kWholeLine, first));
  bench.noc.time(read(bench.line(1)));
  EXPECT_TRUE(bench.dram.records().empty());

  bench.noc.time(write(bench.line(2), kWholeLine, second));
  EXPECT_THAT(bench.transfers(AccessKind::write), ElementsAre(FieldsAre(bench.line(1), 0b1111, first)));
  EXPECT_EQ(bench.count(Counter::l2_eviction_sectors, second), 4);
  EXPECT_EQ(bench.noc.time(read(bench.line(1))), bench.config.latency);
  bench.displace_everything();
  EXPECT_EQ(bench.transfers(AccessKind::write).size(), 3);
}

TEST(L2Slice, WithAWholeDirtyShareOnlyEvictionWritesBack) {
  L2Bench bench({.size_kib = 6, .ways = 16, .dirty_share = 1});  // One set.
  for (unsigned index = 0; index < 17; ++index) bench.noc.time(write(bench.line(index)));
  EXPECT_THAT(bench.transfers(AccessKind::write), ElementsAre(FieldsAre(bench.line(0), 0b1111, kNoKernel)));
}

TEST(L2Slice, AKernelThatStartsColdTakesNothingFromOneThatRuns) {
  L2Bench bench({.flush_before_kernel = true});
  const KernelRun lasting = bench.start_kernel();
  bench.noc.time(write(0, kWholeLine, lasting.id));
  EXPECT_FALSE(bench.hits(128, lasting));
  const KernelRun brief = bench.start_kernel();
  bench.noc.time(write(256, kWholeLine, brief.id));
  bench.slice.kernel_finished(brief);

  const KernelRun last = bench.start_kernel();
  EXPECT_EQ(bench.count(Counter::dram_write_sectors, brief.id), 4);
  EXPECT_EQ(bench.count(Counter::dram_write_sectors, lasting.id), 0);
  EXPECT_TRUE(bench.hits(0, lasting));
  EXPECT_TRUE(bench.hits(128, lasting));
  for (const std::uint64_t line : {128, 256}) {
    EXPECT_FALSE(bench.hits(line, last));
    EXPECT_TRUE(bench.hits(line, last));
  }
}

TEST(L2Slice, AtomicsFetchTakeTurnsAndLeaveTheLineDirty) {
  L2Bench bench({.size_kib = 36, .ways = 4, .bytes_per_cycle = 32, .atomic_latency = 9, .atomic_round_cycles = 2});
  EXPECT_EQ(bench.noc.time(atomic(0)), bench.miss_latency() + 9);
  EXPECT_EQ(bench.noc.time(atomic(0)), bench.config.latency + 9);
  EXPECT_EQ(bench.noc.time(atomic(0, 32)), bench.config.latency + 9 + 31 * 2);
  for (unsigned i = 0; i <= 20; ++i) bench.noc.add(atomic(0, 32));
  sc_core::sc_start();
  EXPECT_EQ(bench.noc.span_from(3), 20 * (1 + 31 * 2));

  bench.displace_everything();
  EXPECT_EQ(bench.count(Counter::l2_atomic_sectors), 24);
  EXPECT_EQ(bench.count(Counter::l2_writeback_sectors), 1);
}

TEST(L2Config, RefusesWhatCannotBeBuilt) {
  EXPECT_THAT([] { L2Config{.fill_bytes = 96}.validate(32, 128); }, is_refused_with("l2.fill_bytes is 96"));
  EXPECT_THAT([] { L2Config{.size_kib = 127}.validate(32, 128); },
              is_refused_with("l2.size_kib is 127, but must be at least 128"));
  EXPECT_NO_THROW(L2Config{}.validate(80, 128));
}

TEST(L2Slice, WritingThroughSendsEveryWriteToDramAndKeepsItsLine) {
  L2Bench bench({.size_kib = 36, .ways = 4, .write = "through", .latency = 30});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(bench.noc.time(write(0x400, bytes_of(0b0011))), bench.config.latency);
  EXPECT_EQ(bench.noc.time(read(0x400, 0b0011)), bench.config.latency);
  bench.displace_everything();
  EXPECT_THAT(bench.transfers(AccessKind::write),
              testing::AllOf(testing::SizeIs(3), testing::Each(FieldsAre(0x400, 0b0011, kNoKernel))));
}

TEST(L2Slice, FetchingOnWriteReadsOnlyWhatASectorLacks) {
  L2Bench bench({.size_kib = 36, .ways = 4, .write_miss = "fetch", .latency = 30, .fill_bytes = 32});
  EXPECT_EQ(bench.noc.time(write(0x400, bytes_of(0b0001))), bench.config.latency);
  EXPECT_EQ(bench.noc.time(write(0x400, byte_range(32, 36))), bench.miss_latency());
  EXPECT_EQ(bench.noc.time(read(0x400, 0b0111)), bench.config.latency);
  EXPECT_THAT(bench.transfers(AccessKind::read), ElementsAre(FieldsAre(0x400, 0b0100, kNoKernel)));
}

TEST(L2Slice, WithoutAllocationOnlyAWriteThatHitsStays) {
  L2Bench bench({.size_kib = 36, .ways = 4, .write_miss = "no_allocate", .latency = 30});
  EXPECT_EQ(bench.noc.time(write(0x400)), bench.config.latency);
  EXPECT_EQ(bench.noc.time(read(0x400)), bench.miss_latency());
  bench.noc.time(write(0x400));
  EXPECT_THAT(bench.transfers(AccessKind::write), ElementsAre(FieldsAre(0x400, 0b1111, kNoKernel)));
  bench.displace_everything();
  EXPECT_EQ(bench.count(Counter::l2_eviction_sectors), 8);
}

TEST(L2Slice, OfNoSizeSendsEveryAccessToDram) {
  L2Bench bench({.size_kib = 0});
  for (int i = 0; i < 2; ++i)
    EXPECT_EQ(bench.noc.time(read(0x400, 0b0100)), 1 + bench.dram.latency + kLeastCacheLatency);
  bench.noc.time(write(0x400, byte_range(32, 4)));
  EXPECT_GT(bench.noc.time(atomic(0x400)), bench.dram.latency + bench.config.atomic_latency);

  const auto sectors = [](SectorMask mask) { return FieldsAre(0x400, mask, kNoKernel); };
  EXPECT_THAT(bench.transfers(AccessKind::read), ElementsAre(sectors(0b0100), sectors(0b0100), sectors(0b0001)));
  EXPECT_THAT(bench.transfers(AccessKind::write), ElementsAre(sectors(0b0010), sectors(0b0001)));
  EXPECT_EQ(bench.count(Counter::l2_read_hits), 0);
}

}  // namespace
}  // namespace warpline::test
