#include "warpline/sm/trace.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <random>
#include <vector>

namespace warpline {
namespace {

constexpr std::uint64_t kAddressLimit = std::uint64_t{1} << 52;

TracedLine line_of(std::uint64_t address, ByteMask bytes) {
  return {address, 1, isa::Space::global, false, LineBytes::of(bytes)};
}

/// Every range of bytes, alone and with a second one at random.
std::vector<TracedLine> lines_to_trace(unsigned line_bytes) {
  std::mt19937_64 random(line_bytes);
  std::vector<TracedLine> lines{line_of(0, 1), line_of(kAddressLimit - line_bytes, byte_range(line_bytes - 1, 1))};
  for (unsigned first = 0; first < line_bytes; ++first) {
    for (unsigned count = 1; first + count <= line_bytes; ++count) {
      for (const ByteMask other : {ByteMask{0}, byte_range(random() % line_bytes, 1)}) {
        TracedLine line = line_of(random() % kAddressLimit / line_bytes * line_bytes, byte_range(first, count) | other);
        line.turns = 1 + random() % isa::kMaxLanes;
        line.space = static_cast<isa::Space>(random() % isa::kSpaceCount);
        line.bypasses_l1 = random() % 2 != 0;
        lines.push_back(line);
      }
    }
  }
  return lines;
}

TEST(Trace, GivesBackEveryRunAndLine) {
  for (const unsigned line_bytes : {32, 64, 128}) {
    const std::vector<TracedLine> lines = lines_to_trace(line_bytes);
    TracePool pool;
    Trace trace;
    trace.open(pool);
    for (std::uint32_t i = 0; i < lines.size(); ++i) {
      if (i % 3 == 0) trace.put(TracedRun{}, pool).length = i;
      trace.put(lines[i], pool);
    }
    for (std::uint32_t i = 0; i < lines.size(); ++i) {
      if (i % 3 == 0) {
        ASSERT_EQ(trace.take_run(pool).length, i);
      }
      const TracedLine line = trace.take_line(line_bytes, pool);
      ASSERT_EQ(line.address, lines[i].address) << i;
      ASSERT_EQ(line.bytes.halves, lines[i].bytes.halves) << i;
      ASSERT_EQ(line.turns, lines[i].turns) << i;
      ASSERT_EQ(line.space, lines[i].space) << i;
      ASSERT_EQ(line.bypasses_l1, lines[i].bypasses_l1) << i;
    }
    EXPECT_TRUE(trace.empty());
  }
}

TEST(Trace, NeedsOneWordForTheBytesOfALaneOrALine) {
  EXPECT_EQ(sizeof(PackedLine), sizeof(std::uint64_t));
  EXPECT_TRUE(PackedLine(line_of(4096, byte_range(68, 4))).tells_bytes());
  EXPECT_TRUE(PackedLine(line_of(4096, byte_range(0, 128))).tells_bytes());
  EXPECT_FALSE(PackedLine(line_of(4096, byte_range(4, 8))).tells_bytes());
}

}  // namespace
}  // namespace warpline
