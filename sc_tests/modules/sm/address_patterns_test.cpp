// The coalescer and the banks, against plain set arithmetic on random accesses.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "warpline/core/bits.h"
#include "warpline/sm/coalescer.h"
#include "warpline/sm/l1_passes.h"
#include "warpline/sm/shared_banks.h"

namespace warpline {
namespace {

isa::MemoryAccess random_access(std::mt19937_64& random, isa::Space space) {
  isa::MemoryAccess access;
  access.bytes = 1 << random() % 5;
  const isa::LaneMask lanes = random() % 2 == 0 ? random() : low_bits(1 + random() % 64) << random() % 8;
  access.lanes[static_cast<std::size_t>(space)] = random() % 4 == 0 ? low_bits(32) : lanes;
  access.linear = random() % 2 == 0;
  access.stride = random() % 4 == 0 ? 0 : access.bytes;
  const std::uint64_t elements = 1 << random() % 14;
  for (std::uint64_t& address : access.address) address = random() % elements * access.bytes;
  return access;
}

TEST(Coalescer, GivesEachTouchedLineOnceWithExactlyItsBytes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 3000; ++trial) {
    const unsigned line_bytes = 32 << random() % 3;
    const isa::MemoryAccess access = random_access(random, isa::Space::global);
    const isa::LaneMask lanes = access.lanes_in(isa::Space::global);
    std::map<std::uint64_t, ByteMask> expected;
    for_each_bit(lanes, [&](unsigned lane) {
      for (std::uint64_t at = access.address_of(lane); at < access.address_of(lane) + access.bytes; ++at) {
        expected[at / line_bytes * line_bytes] |= ByteMask{1} << at % line_bytes;
      }
    });

    Coalescer coalescer(line_bytes);
    const auto lines = coalescer.lines(access, lanes);

    ASSERT_EQ(lines.size(), expected.size());
    for (const Coalescer::Line& line : lines) {
      ASSERT_TRUE(std::exchange(expected[line.address], 0) == line.bytes.mask());
    }
  }
}

TEST(SharedBanks, TakeAsManyPassesAsTheBusiestBankHasWordsForEach32Lanes) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 3000; ++trial) {
    const unsigned banks = 16 << random() % 2;
    const isa::MemoryAccess access = random_access(random, isa::Space::shared);
    std::map<unsigned, std::set<std::uint64_t>> words[2];
    for_each_bit(access.lanes_in(isa::Space::shared), [&](unsigned lane) {
      for (std::uint64_t at = access.address_of(lane); at < access.address_of(lane) + access.bytes; ++at) {
        words[lane / 32][at / 4 % banks].insert(at / 4);
      }
    });
    std::size_t passes = 0;
    for (const auto& half : words) {
      std::size_t most = 0;
      for (const auto& bank : half) most = std::max(most, bank.second.size());
      passes += most;
    }

    ASSERT_EQ(shared_wavefronts(access, banks), passes) << "trial " << trial;
  }
}

TEST(SharedBanks, LanesOfAnAtomicNeverShareAPass) {
  isa::MemoryAccess access;
  access.bytes = 4;
  access.lanes[static_cast<std::size_t>(isa::Space::shared)] = low_bits(5);
  EXPECT_EQ(shared_wavefronts(access, 32), 1U);
  EXPECT_EQ(shared_atomic_wavefronts(access, 32), 2U * 5);
}

// The figures are the wavefronts that an A100 counts for such loads (gpu-benches).
TEST(L1Passes, AreThoseOfTheBusierOfTagsAndData) {
  const L1Passes passes(4, 128);
  Coalescer coalescer(128);
  const auto for_stride = [&](unsigned stride, std::uint8_t bytes = 4) {
    isa::MemoryAccess access{.bytes = bytes};
    for (unsigned lane = 0; lane < 32; ++lane) access.address[lane] = 0x10000 + lane * stride * bytes;
    return passes(coalescer.lines(access, low_bits(32)), 32 * bytes);
  };
  const std::map<unsigned, unsigned> counted{{0, 1},  {1, 1},  {2, 2},  {4, 4},  {8, 8},   {9, 3},   {16, 16},
                                             {17, 5}, {24, 8}, {25, 7}, {29, 8}, {32, 32}, {48, 16}, {64, 32}};
  for (const auto& [stride, wanted] : counted) EXPECT_EQ(for_stride(stride), wanted) << stride;
  EXPECT_EQ(for_stride(1, 8), 2U);
}

}  // namespace
}  // namespace warpline
