#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "gcn_bench.h"
#include "warpline/isa/mirror.h"

namespace warpline::test {
namespace {

using testing::AllOf, testing::Each, testing::HasSubstr;

constexpr const char* kGlobalAddress = "v_mad_u64_u32 v[16:17], vcc, v4, 1, s[14:15]\n";  // Of offset v4.

std::string aperture_address(unsigned offset_in_queue) {
  return fmt::format("s_load_dword s20, s[6:7], {}\nv_mov_b32 v16, v4\nv_mov_b32 v17, s20\n", offset_in_queue);
}

/// One way to reach memory at the offset in v4. Each opcode is followed by its size and operands.
struct Route {
  std::string setup;
  std::string store;
  std::string load;
  bool is_private = false;
  bool is_lds = false;
};

const std::vector<Route> kRoutes{
    {kGlobalAddress, "flat_store_{} v[16:17], {}", "flat_load_{} {}, v[16:17]"},
    {"s_mov_b64 s[20:21], s[14:15]\ns_mov_b32 s22, 2048\ns_mov_b32 s23, 0\n",
     "buffer_store_{} {}, v4, s[20:23], 0 offen", "buffer_load_{} {}, v4, s[20:23], 0 offen"},
    {aperture_address(0x40), "flat_store_{} v[16:17], {}", "flat_load_{} {}, v[16:17]", false, true},
    {"", "ds_write_{} v4, {}", "ds_read_{} {}, v4", false, true},
    {aperture_address(0x44), "buffer_store_{} {}, v4, s[0:3], 0 offen", "flat_load_{} {}, v[16:17]", true},
    {aperture_address(0x44), "flat_store_{} v[16:17], {}", "buffer_load_{} {}, v4, s[0:3], 0 offen", true}};

struct Size {
  unsigned bytes;
  bool is_signed;
  const char *store, *load, *lds_store, *lds_load;
};

constexpr std::array<Size, 8> kSizes{{{1, false, "byte", "ubyte", "b8", "u8"},
                                      {1, true, "byte", "sbyte", "b8", "i8"},
                                      {2, false, "short", "ushort", "b16", "u16"},
                                      {2, true, "short", "sshort", "b16", "i16"},
                                      {4, false, "dword", "dword", "b32", "b32"},
                                      {8, false, "dwordx2", "dwordx2", "b64", "b64"},
                                      {12, false, "dwordx3", "dwordx3", "b96", "b96"},
                                      {16, false, "dwordx4", "dwordx4", "b128", "b128"}}};

/// Uniform, consecutive, both of those in rows, and at random; each with all lanes, with a range of them, and with
/// some.
std::vector<Records> patterns(const Route& route, unsigned bytes, std::mt19937& random) {
  const unsigned room = route.is_private ? kScratchBytes : kLdsBytes;
  const unsigned step = route.is_lds ? std::min(bytes, 4U) : 1;
  std::vector<Records> all(15, Records(64));
  for (unsigned pattern = 0; pattern < all.size(); ++pattern) {
    const unsigned origin = random() % 12 * (pattern % 10 == 0 ? 4 : step);
    for (unsigned lane = 0; lane < 64; ++lane) {
      Record& record = all[pattern][lane];
      std::ranges::generate(record, std::ref(random));
      const std::array<unsigned, 5> offsets{origin, origin + lane * bytes, lane / 16 * 400,
                                            lane / 16 * 400 + lane % 16 * bytes, record[0]};
      record[0] = offsets[pattern % 5] % (room - bytes) / step * step;
      record[1] = pattern < 5 || (pattern < 10 ? lane >= 5 && lane < 50 : random() % 2 == 0);
    }
  }
  return all;
}

/// Stores v8 and on, and then loads v12 and on, in the lanes whose v5 is set.
void store_and_load(const Route& route, const Size& size, Records& records, Words& global) {
  std::vector<Words> others(route.is_private ? 64 : 1, Words(kLdsBytes / 4));
  const auto place = [&](unsigned lane) {
    Words& memory = route.is_private ? others[lane] : (route.is_lds ? others[0] : global);
    return reinterpret_cast<char*>(memory.data()) + records[lane][0];
  };
  for (unsigned lane = 0; lane < 64; ++lane) {
    if (records[lane][1] != 0) std::memcpy(place(lane), &records[lane][4], size.bytes);
  }
  for (unsigned lane = 0; lane < 64; ++lane) {
    if (records[lane][1] == 0) continue;
    records[lane][8] = size.is_signed && (place(lane)[size.bytes - 1] & 0x80) != 0 ? ~0U : 0;
    std::memcpy(&records[lane][8], place(lane), size.bytes);
  }
}

TEST(Memory, EveryRouteSizeAndPatternActsAsBytesWould) {
  std::mt19937 random(1);
  for (const Route& route : kRoutes) {
    std::vector<std::string> bodies;
    for (const Size& size : kSizes) {
      const bool is_ds = route.setup.empty();
      const auto data = [&](unsigned first) { return fmt::format("v[{}:{}]", first, first + (size.bytes - 1) / 4); };
      bodies.push_back(route.setup + "v_cmpx_ne_u32 vcc, 0, v5\n" +
                       fmt::format(fmt::runtime(route.store), is_ds ? size.lds_store : size.store, data(8)) + "\n" +
                       fmt::format(fmt::runtime(route.load), is_ds ? size.lds_load : size.load, data(12)));
    }
    for_every_way(code_object_around(bodies), [&](GcnBench& bench) {
      for (unsigned kernel = 0; kernel < kSizes.size(); ++kernel) {
        for (Records& records : patterns(route, kSizes[kernel].bytes, random)) {
          Words global = tabulate(kLdsBytes / 4, [&](unsigned) { return random(); });
          const isa::Region region = bench.allocate(global);
          const Records after = bench.run(records, region.address, kernel);
          store_and_load(route, kSizes[kernel], records, global);
          ASSERT_TRUE(after == records && GcnBench::words_in(region) == global) << bodies[kernel];
        }
      }
    });
  }
}

TEST(Memory, LdsTakesTwoAddressesAtOnce) {
  const Records after = run_every_way(R"(
    v_lshlrev_b32 v4, 2, v0
    v_add_u32 v5, vcc, 100, v0
    ds_write2st64_b32 v4, v0, v5 offset0:1 offset1:2
    v_lshlrev_b32 v6, 3, v0
    ds_read2_b32 v[4:5], v4 offset0:128 offset1:64
    ds_read2_b64 v[6:9], v6 offset0:32 offset1:64)",
                                      Records(32));
  EXPECT_EQ(column(after, 4), tabulate(32, [](unsigned lane) { return 100 + lane; }));
  EXPECT_EQ(column(after, 5), tabulate(32, [](unsigned lane) { return lane; }));
  EXPECT_EQ(column(after, 9), tabulate(32, [](unsigned lane) { return lane < 16 ? 101 + 2 * lane : 0; }));
}

TEST(Memory, TheOffsetsOfAPairedWriteCountElements) {
  const Records after = run_every_way(R"(
    v_mov_b32 v16, 0
    ds_write2_b32 v16, v4, v5 offset0:3 offset1:1
    ds_write2_b64 v16, v[6:7], v[8:9] offset0:5 offset1:3
    ds_read_b128 v[4:7], v16
    ds_read_b128 v[8:11], v16 offset:16
    ds_read_b128 v[12:15], v16 offset:32)",
                                      {{1, 2, 3, 4, 5, 6}});
  EXPECT_EQ(after[0], (Record{0, 2, 0, 1, 0, 0, 5, 6, 0, 0, 3, 4}));
}

TEST(Memory, TheLanesOfOneFlatAccessMayGoToThreeSpaces) {
  Records records(3);
  Words global{7};
  const Records after = run_every_way(std::string(kGlobalAddress) + R"(
    s_load_dwordx2 s[20:21], s[6:7], 0x40
    v_writelane_b32 v17, s20, 1
    v_writelane_b32 v17, s21, 2
    v_writelane_b32 v16, 0, 1
    v_writelane_b32 v16, 8, 2
    v_add_u32 v6, vcc, 10, v0
    flat_atomic_add v7, v[16:17], v6 glc
    ds_read_b32 v8, v4
    s_movk_i32 s22, 4 * 64
    buffer_load_dword v9, off, s[0:3], s22 offset:4)",
                                      records, global);
  EXPECT_EQ(global, Words{17});
  EXPECT_EQ(column(after, 7), (Words{7, 0, 0}));
  EXPECT_THAT(column(after, 8), Each(11));
  EXPECT_EQ(column(after, 9), (Words{0, 0, 12}));
}

TEST(Memory, ABufferGivesZerosAndTakesNothingBeyondItsRecords) {
  Words global{1, 2, 3, 4, 5, 6};
  const Records after = run_every_way(R"(
    s_mov_b32 s20, s14
    s_or_b32 s21, s15, 8 << 16
    s_mov_b64 s[22:23], 16
    buffer_load_dword v4, v0, s[20:23], 0 idxen offset:4
    buffer_store_dword v0, v0, s[20:23], 0 idxen
    s_mov_b32 s21, s15
    s_buffer_load_dwordx2 s[24:25], s[20:23], 12
    v_mov_b32 v5, s24
    v_mov_b32 v6, s25)",
                                      Records(3, {9, 9, 9}), global);
  EXPECT_EQ(column(after, 4), (Words{2, 4, 0}));
  EXPECT_EQ(global, (Words{0, 2, 1, 4, 5, 6}));
  EXPECT_THAT(column(after, 5), Each(4));
  EXPECT_THAT(column(after, 6), Each(0));
}

TEST(Memory, ScalarsLoadAndStore) {
  Words global{1, 2, 3, 4, 5};
  const Records after = run_every_way(R"(
    s_mov_b32 m0, 9
    s_load_dwordx4 s[20:23], s[14:15], m0
    s_store_dwordx2 s[20:21], s[14:15], 0
    v_mov_b32 v4, s22
    v_mov_b32 v5, s23)",
                                      {{9, 9}}, global);
  EXPECT_EQ(global, (Words{3, 4, 3, 4, 5}));
  EXPECT_EQ(after[0][0], 5U);
  EXPECT_EQ(after[0][1], 0U);  // Compilers round a load's size up.
}

struct AtomicCase {
  const char* flat;
  const char* lds;  // Without its width.
  std::int64_t (*update)(std::int64_t old, std::int64_t a, std::int64_t b);
};

bool is_below(std::int64_t a, std::int64_t b) { return static_cast<std::uint64_t>(a) < static_cast<std::uint64_t>(b); }

#define UPDATE(expression)                                                                                 \
  []([[maybe_unused]] std::int64_t old, std::int64_t a, [[maybe_unused]] std::int64_t b) -> std::int64_t { \
    return expression;                                                                                     \
  }

// Numbers that are extended with their signs keep their order both as signed and as unsigned ones.
const std::vector<AtomicCase> kAtomics{{"swap", "wrxchg_rtn_b", UPDATE(a)},
                                       {"add", "add_rtn_u", UPDATE(old + a)},
                                       {"sub", "sub_rtn_u", UPDATE(old - a)},
                                       {"smin", "min_rtn_i", UPDATE(std::min(old, a))},
                                       {"smax", "max_rtn_i", UPDATE(std::max(old, a))},
                                       {"umin", "min_rtn_u", UPDATE(is_below(a, old) ? a : old)},
                                       {"umax", "max_rtn_u", UPDATE(is_below(a, old) ? old : a)},
                                       {"and", "and_rtn_b", UPDATE(old& a)},
                                       {"or", "or_rtn_b", UPDATE(old | a)},
                                       {"xor", "xor_rtn_b", UPDATE(old ^ a)},
                                       {"inc", "inc_rtn_u", UPDATE(is_below(old, a) ? old + 1 : 0)},
                                       {"dec", "dec_rtn_u", UPDATE(old == 0 || is_below(a, old) ? a : old - 1)},
                                       {"cmpswap", nullptr, UPDATE(old == b ? a : old)},
                                       {nullptr, "cmpst_rtn_b", UPDATE(old == a ? b : old)},
                                       {nullptr, "rsub_rtn_u", UPDATE(a - old)},
                                       {nullptr, "mskor_rtn_b", UPDATE((old & ~a) | b)}};

/// Its operands are in v6 and on, and the old value goes to v12.
std::string atomic_text(const AtomicCase& atomic, bool is_lds, unsigned words) {
  const auto registers = [](unsigned first, unsigned count) {
    return fmt::format("v[{}:{}]", first, first + count - 1);
  };
  const std::string name = is_lds ? atomic.lds : atomic.flat;
  const bool has_two = name.starts_with("cmp") || name.starts_with("msk");
  if (is_lds)
    return fmt::format("ds_{}{} {}, v4, {}{}", name, 32 * words, registers(12, words), registers(6, words),
                       has_two ? ", " + registers(6 + words, words) : "");
  return fmt::format("{}flat_atomic_{}{} {}, v[16:17], {} glc", kGlobalAddress, name, words == 2 ? "_x2" : "",
                     registers(12, words), registers(6, has_two ? 2 * words : words));
}

TEST(Memory, TheLanesOfAnAtomicTakeTurnsFromTheLowest) {
  std::mt19937 random(1);
  for (const AtomicCase& atomic : kAtomics) {
    for (const unsigned form : {0, 1, 2, 3}) {
      const bool is_lds = form >= 2;
      const unsigned words = 1 + form % 2;
      if ((is_lds ? atomic.lds : atomic.flat) == nullptr) continue;
      Records records(64), expected(64);
      std::array<std::int64_t, 3> memory{};
      for (unsigned lane = 0; lane < 64; ++lane) {
        const auto small = [&] { return static_cast<std::int64_t>(random() % 7) - 3; };
        const std::int64_t a = small(), b = small();
        records[lane][0] = random() % memory.size() * 8;
        std::memcpy(&records[lane][2], &a, 4 * words);
        std::memcpy(&records[lane][2 + words], &b, 4 * words);
        expected[lane] = records[lane];
        std::int64_t& value = memory[records[lane][0] / 8];
        std::memcpy(&expected[lane][8], &value, 4 * words);
        value = atomic.update(value, a, b);
      }
      Words global(6);
      EXPECT_EQ(run_every_way(atomic_text(atomic, is_lds, words), records, global), expected)
          << atomic_text(atomic, is_lds, words);
    }
  }
}

TEST(Memory, LdsAddsAndComparesFloats) {
  const Records after = run_every_way(R"(
    v_cvt_f32_u32 v5, v0
    ds_add_f32 v4, v5
    ds_max_f32 v4, v5 offset:4
    ds_read_b64 v[6:7], v4
    v_cvt_u32_f32 v6, v6
    v_cvt_u32_f32 v7, v7)");
  EXPECT_THAT(column(after, 6), Each(63 * 32));
  EXPECT_THAT(column(after, 7), Each(63));
}

TEST(Faults, NameTheThreadTheInstructionAndThePlace) {
  const std::string strided = std::string("v_lshlrev_b32 v4, 3, v0\n") + kGlobalAddress;
  const isa::Fault global = fault_of(strided + "flat_store_dword v[16:17], v0");
  EXPECT_EQ(global.kind(), isa::FaultKind::illegal_address);
  EXPECT_THAT(
      global.what(),
      AllOf(HasSubstr("kernel k0, block (0,0,0), thread (32,0,0): 'flat_store_dword v[16:17], v0' at offset 0x"),
            HasSubstr("writes 4 bytes at"), HasSubstr("0 bytes past the end of the 256-byte allocation")));
  EXPECT_THAT(fault_of("ds_read_b64 v[4:5], v4 offset:2044").what(),
              HasSubstr("reads 8 bytes at offset 2044 of the block's shared memory, which has 2048 bytes"));
  EXPECT_THAT(fault_of("buffer_store_byte v4, v0, s[0:3], 0 offen offset:2").what(),
              AllOf(HasSubstr("thread (62,0,0)"), HasSubstr("offset 64 of the thread's local memory")));
  EXPECT_EQ(fault_of("s_load_dword s20, s[14:15], 256").kind(), isa::FaultKind::illegal_address);
  EXPECT_EQ(fault_of("s_store_dword s20, s[8:9], 0").kind(), isa::FaultKind::illegal_address);
  EXPECT_EQ(fault_of("ds_read_b32 v4, v0").kind(), isa::FaultKind::misaligned_address);
  EXPECT_EQ(fault_of(std::string("v_mov_b32 v4, 4\n") + kGlobalAddress + "flat_atomic_add_x2 v[16:17], v[4:5]").kind(),
            isa::FaultKind::misaligned_address);
}

TEST(Faults, AReadWithinTheSlackGivesZerosAndOneWarning) {
  GcnBench bench(
      code_object_around({std::string("v_lshlrev_b32 v4, 2, v0\n") + kGlobalAddress + "flat_load_dword v4, v[16:17]"}));
  bench.slack = 64;
  EXPECT_EQ(column(bench.run(Records(4), bench.allocate(Words{5, 6}).address), 4), (Words{5, 6, 0, 0}));
  EXPECT_THAT(bench.warnings, testing::ElementsAre(HasSubstr("thread (2,0,0)")));
}

/// Every other request finds its data absent.
class SlowMirror final : public isa::Mirror {
 public:
  unsigned requests = 0;
  std::uint64_t changed = 0;

  void want(const std::byte* /*data*/, std::uint64_t /*bytes*/) override {}
  void require_wanted() override {
    if (++requests % 2 == 1) throw isa::Absent{};
  }
  void change(const std::byte* /*data*/, std::uint64_t bytes) override { changed += bytes; }
  void watch(const std::byte* /*data*/, std::uint64_t /*bytes*/, Ordered /*access*/) override {}
};

TEST(Memory, ARunWhoseDataIsAbsentChangesNothingAndIsTriedAgain) {
  GcnBench bench(code_object_around({std::string(kGlobalAddress) + R"(
    s_load_dword s14, s[14:15], 0
    v_add_u32 v5, vcc, s14, v5
    flat_load_dword v6, v[16:17]
    v_add_u32 v5, vcc, v6, v5
    flat_store_dword v[16:17], v5)"}));
  SlowMirror mirror;
  bench.most_runs = 50;
  bench.mirror = &mirror;
  const isa::Region region = bench.allocate(Words{5});
  bench.mirror = nullptr;
  bench.run(Records(1), region.address);
  EXPECT_EQ(GcnBench::words_in(region), Words{10});
  EXPECT_EQ(mirror.requests, 4U);
  EXPECT_EQ(mirror.changed, 4U);
}

TEST(Memory, TheSmLearnsWhereEachLaneWent) {
  for (const unsigned stride : {0, 4, 8}) {
    GcnBench bench(code_object_around({fmt::format(
        "v_mul_u32_u24 v4, {}, v0\n{}s_mov_b64 exec, -4\nflat_load_dword v4, v[16:17] glc", stride, kGlobalAddress)}));
    const isa::Region region = bench.allocate(Words(128));
    isa::MemoryAccess access;
    bench.on_step = [&](const isa::Step& step) {
      if (step.begin->ordered) access = step.access;
    };
    bench.run(Records(64), region.address);
    EXPECT_EQ(access.lanes, (std::array<isa::LaneMask, 4>{~isa::LaneMask{3}}));
    EXPECT_TRUE(access.bytes == 4 && access.bypasses_l1 && access.linear == (stride != 8));
    for (unsigned lane = 2; lane < 64; ++lane) EXPECT_EQ(access.address_of(lane), region.physical + lane * stride);
  }
}

}  // namespace
}  // namespace warpline::test
