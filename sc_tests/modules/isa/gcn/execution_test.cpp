// EXEC, modifiers, moves between lanes, control flow, and what the SM is told.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <bit>

#include "gcn_bench.h"

namespace warpline::test {
namespace {

using testing::Each, testing::HasSubstr;

/// What v4 holds after `body`, in a thread that starts with these in v4, v5 and so on.
std::uint32_t result_of(const std::string& body, const Record& record = {}) {
  return run_every_way(body, {record})[0][0];
}
std::uint32_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST(Exec, LeavesIdleLanesAsTheyWereAndTheirMaskBitsClear) {
  const Records after = run_every_way(R"(
    v_cmp_gt_u32 vcc, 40, v0
    s_and_saveexec_b64 s[20:21], vcc
    v_mov_b32 v4, 1
    v_cmpx_le_u32 vcc, 10, v0
    v_mov_b32 v5, 1
    v_add_u32 v16, s[22:23], -1, v0
    s_xor_b64 exec, exec, s[20:21]
    v_mov_b32 v5, 2
    s_mov_b64 exec, s[20:21]
    v_cndmask_b32 v6, 0, 1, s[22:23])",
                                      Records(50));
  EXPECT_EQ(column(after, 4), tabulate(50, [](unsigned lane) { return lane < 40; }));
  EXPECT_EQ(column(after, 5), tabulate(50, [](unsigned lane) { return lane >= 10 && lane < 40 ? 1 : 2; }));
  EXPECT_EQ(column(after, 6), tabulate(50, [](unsigned lane) { return lane >= 10 && lane < 40; }));
}

TEST(Exec, IsSavedAndCombinedByEachOpcode) {
  for (const auto& [name, wanted] : std::vector<std::pair<std::string, unsigned>>{
           {"and", 8}, {"or", 14}, {"xor", 6}, {"andn2", 4}, {"orn2", 13}, {"nand", 7}, {"nor", 1}, {"xnor", 9}}) {
    EXPECT_EQ(result_of(fmt::format("s_mov_b64 exec, 10\ns_{}_saveexec_b64 s[20:21], 12\ns_and_b32 s21, exec_lo, 15\n"
                                    "s_mov_b64 exec, 1\nv_mov_b32 v4, s21\nv_mad_u32_u24 v4, s20, 16, v4",
                                    name)),
              0xA0 + wanted)
        << name;
  }
}

TEST(Operands, ConstantsTakeTheWidthAndKindOfTheirOpcode) {
  EXPECT_EQ(result_of("v_mov_b32 v4, -16"), -16U);
  EXPECT_EQ(result_of("v_mov_b32 v4, 0.15915494"), 0x3E22F983U);
  EXPECT_EQ(result_of("v_add_f16 v4, -4.0, v4"), 0xC400U);
  EXPECT_EQ(result_of("v_cvt_f32_f64 v4, 0.5"), bits(0.5F));
  EXPECT_EQ(result_of("v_cvt_f32_f64 v4, 0x40590000"), bits(100));
  EXPECT_EQ(result_of("s_mov_b64 s[20:21], -2\nv_mov_b32 v4, s21"), ~0U);
  EXPECT_EQ(result_of("s_mov_b64 s[20:21], 0x80000000\nv_mov_b32 v4, s21", {5}), 0U);
  EXPECT_EQ(result_of("s_cmp_eq_u32 0, 0\ns_mov_b64 vcc, 0\ns_add_u32 s20, src_scc, src_vccz\nv_mov_b32 v4, s20"), 2U);
}

TEST(Operands, SixteenBitImmediatesAreExtendedAsTheirTypeSays) {
  const auto scalar = [](const std::string& code) {
    return result_of("s_mov_b32 s20, -3\n" + code + "\nv_mov_b32 v4, s20");
  };
  EXPECT_EQ(scalar("s_movk_i32 s20, 0x8000"), 0xFFFF8000U);
  EXPECT_EQ(scalar("s_addk_i32 s20, 0xfffe"), -5U);
  EXPECT_EQ(scalar("s_mulk_i32 s20, 0xfffe"), 6U);
  EXPECT_EQ(scalar("s_cmpk_eq_i32 s20, 0xfffd\ns_cmovk_i32 s20, 9"), 9U);
  EXPECT_EQ(scalar("s_cmpk_le_u32 s20, 0xfffd\ns_cmovk_i32 s20, 9"), -3U);
}

TEST(Operands, EachComparisonWithAnImmediateSetsScc) {
  // The bits of each are its results for less, equal and greater.
  for (const auto& [test, wanted] : std::vector<std::pair<std::string, unsigned>>{
           {"eq", 0b010}, {"lg", 0b101}, {"gt", 0b001}, {"ge", 0b011}, {"lt", 0b100}, {"le", 0b110}}) {
    for (const auto& [type, values] : {std::pair{"i32", "-4, -3, 5"}, {"u32", "5, 0xfffd, -3"}}) {
      EXPECT_EQ(result_of(fmt::format(R"(
        .irp value, {}
          s_mov_b32 s20, \value
          s_cmpk_{}_{} s20, 0xfffd
          s_addc_u32 s21, s21, s21
        .endr
        v_and_b32 v4, s21, v4)",
                                      values, test, type),
                          {0b111}),
                wanted)
          << test << type;
    }
  }
}

TEST(Modifiers, ApplyToSourcesAndResults) {
  const std::string not_ieee = "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0x10\n";
  EXPECT_EQ(result_of("v_add_f32 v4, -|v4|, |v5|", {bits(-2), bits(-7)}), bits(5));
  EXPECT_EQ(result_of("v_add_f16 v4, -v4, |v5|", {0x3C00, 0xC200}), 0x4000U);
  EXPECT_EQ(result_of("v_cvt_f32_f64 v4, -v[4:5]", {0, 0x40000000}), bits(-2));
  EXPECT_EQ(result_of("v_add_f32 v4, v4, v4 clamp", {bits(3)}), bits(1));
  EXPECT_EQ(result_of("v_add_f32 v4, v4, v4 clamp", {0x7FC00000}), 0U);
  EXPECT_EQ(result_of("v_add_u32 v4, vcc, v4, v4 clamp", {0x90000000}), ~0U);
  EXPECT_EQ(result_of("v_sub_u16 v4, v4, v5 clamp", {1, 2}), 0U);
  EXPECT_EQ(result_of(not_ieee + "v_add_f32 v4, v4, v4 mul:4", {bits(3)}), bits(24));
  EXPECT_EQ(result_of(not_ieee + "v_add_f32 v4, v4, v4 clamp div:2", {bits(0.75)}), bits(0.75));
  EXPECT_EQ(result_of("v_add_f32 v4, v4, v4 mul:4", {bits(3)}), bits(6));
}

TEST(Modifiers, SdwaChoosesBytesAndWords) {
  const Record record{0xAABBCCDD, 0x00F00102, 0x00030000};
  const auto sum = [&](const char* first, const char* placing) {
    return result_of(fmt::format("v_add_u32_sdwa v4, vcc, {}, v6 {} src0_sel:BYTE_2 src1_sel:WORD_1", first, placing),
                     record);
  };
  EXPECT_EQ(sum("v5", "dst_sel:DWORD dst_unused:UNUSED_PAD"), 0xF3U);
  EXPECT_EQ(sum("sext(v5)", "dst_sel:DWORD dst_unused:UNUSED_PAD"), 0xFFFFFFF3U);
  EXPECT_EQ(sum("sext(v5)", "dst_sel:BYTE_1 dst_unused:UNUSED_PAD"), 0x0000F300U);
  EXPECT_EQ(sum("v5", "dst_sel:BYTE_1 dst_unused:UNUSED_SEXT"), 0xFFFFF300U);
  EXPECT_EQ(sum("v5", "dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE"), 0x00F3CCDDU);
  EXPECT_EQ(result_of("v_cvt_f32_f16_sdwa v4, -v4 src0_sel:WORD_1", {0x40003C00}), bits(-2));
}

constexpr unsigned kKept = 99;

void expect_lanes(const std::string& body, const std::function<std::uint32_t(unsigned)>& value) {
  EXPECT_EQ(column(run_every_way(body, Records(64, {kKept})), 4), tabulate(64, value)) << body;
}

TEST(Lanes, DppTakesFromNeighbours) {
  const auto expect = [](const std::string& control, const auto& value) {
    expect_lanes("v_mov_b32_dpp v4, v0 " + control, value);
  };
  expect("quad_perm:[3,3,0,1]", [](unsigned lane) { return lane / 4 * 4 + Words{3, 3, 0, 1}[lane % 4]; });
  expect("row_shl:3", [](unsigned lane) { return lane % 16 < 13 ? lane + 3 : kKept; });
  expect("row_shr:3 bound_ctrl:1", [](unsigned lane) { return lane % 16 >= 3 ? lane - 3 : 0; });
  expect("row_ror:3", [](unsigned lane) { return lane % 16 >= 3 ? lane - 3 : lane + 13; });
  expect("wave_shl:1", [](unsigned lane) { return lane < 63 ? lane + 1 : kKept; });
  expect("wave_rol:1", [](unsigned lane) { return (lane + 1) % 64; });
  expect("wave_shr:1", [](unsigned lane) { return lane > 0 ? lane - 1 : kKept; });
  expect("wave_ror:1", [](unsigned lane) { return (lane + 63) % 64; });
  expect("row_mirror", [](unsigned lane) { return lane / 16 * 16 + 15 - lane % 16; });
  expect("row_half_mirror row_mask:0x2 bank_mask:0x1", [](unsigned lane) { return lane / 4 == 4 ? 39 - lane : kKept; });
}

TEST(Lanes, DppMakesAPrefixSum) {
  expect_lanes(R"(
    v_mov_b32 v4, v0
    .irp control, "row_shr:1 bound_ctrl:1", "row_shr:2 bound_ctrl:1", "row_shr:4 bound_ctrl:1", "row_shr:8 bound_ctrl:1"
      v_add_u32_dpp v4, vcc, v4, v4 \control
    .endr
    v_add_u32_dpp v4, vcc, v4, v4 row_bcast:15 row_mask:0xa
    v_add_u32_dpp v4, vcc, v4, v4 row_bcast:31 row_mask:0xc)",
               [](unsigned lane) { return lane * (lane + 1) / 2; });
}

TEST(Lanes, ExchangeThroughLds) {
  expect_lanes("v_lshlrev_b32 v4, 3, v0\nds_bpermute_b32 v4, v4, v0 offset:4",
               [](unsigned lane) { return (2 * lane + 1) % 64; });
  expect_lanes("v_lshlrev_b32 v4, 3, v0\nds_permute_b32 v4, v4, v0",
               [](unsigned lane) { return lane % 2 == 0 ? 32 + lane / 2 : 0; });
  expect_lanes("ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,4)", [](unsigned lane) { return lane ^ 4; });
  expect_lanes("ds_swizzle_b32 v4, v0 offset:swizzle(BROADCAST,8,3)", [](unsigned lane) { return lane / 8 * 8 + 3; });
  expect_lanes("s_mov_b32 exec_hi, 1\nds_swizzle_b32 v4, v0 offset:swizzle(QUAD_PERM,1,0,3,2)",
               [](unsigned lane) { return lane < 32 ? lane ^ 1 : (lane == 32 ? 0 : kKept); });
  expect_lanes("s_mov_b64 exec, 24\nv_readfirstlane_b32 s20, v0\nv_writelane_b32 v4, s20, 50",
               [](unsigned lane) { return lane == 50 ? 3 : kKept; });
}

TEST(Registers, AreIndexedByM0) {
  EXPECT_EQ(result_of("s_mov_b32 m0, 2\nv_movrels_b32 v4, v5", {1, 2, 3, 4}), 4U);
  EXPECT_EQ(result_of("s_mov_b32 m0, 3\nv_movreld_b32 v1, 7"), 7U);
  EXPECT_EQ(result_of("s_mov_b32 m0, 3\nv_movrelsd_b32 v1, v2", {1, 2}), 2U);
  EXPECT_EQ(result_of("s_mov_b32 m0, -9\nv_movreld_b32 v13, 7\nv_movrels_b32 v4, v14", {1, 2}), 0U);
  EXPECT_EQ(result_of("s_mov_b32 m0, 2\ns_movreld_b64 s[20:21], 9\ns_movrels_b32 s30, s20\nv_mov_b32 v4, s30"), 9U);
}

TEST(Control, BranchesOnAMaskLookAtAllOfIt) {
  for (const char* mask : {"vcc", "exec"}) {
    for (const auto& [low, high] : {std::pair{0, 0}, {1, 0}, {0, 1}}) {
      const std::string body = fmt::format(R"(
        s_mov_b64 vcc, 1
        s_mov_b32 s20, 0
        s_mov_b32 {0}_lo, {1}
        s_mov_b32 {0}_hi, {2}
        s_cbranch_{0}z 1f
        s_or_b32 s20, s20, 1
        1: s_cbranch_{0}nz 2f
        s_or_b32 s20, s20, 2
        2: s_mov_b64 exec, 1
        v_mov_b32 v4, s20)",
                                           mask, low, high);
      EXPECT_EQ(result_of(body), low + high == 0 ? 2U : 1U) << mask << low << high;
    }
  }
}

TEST(Control, CallsAndReturns) {
  Words unused(1);
  const Records after = run_every_way(R"(
    s_getpc_b64 s[20:21]
    s_add_u32 s20, s20, twice@rel32@lo+4
    s_addc_u32 s21, s21, twice@rel32@hi+12
    s_mov_b64 s[22:23], s[20:21]
    s_swappc_b64 s[30:31], s[20:21]
    s_swappc_b64 s[22:23], s[22:23]
    s_branch 1f
    v_mov_b32 v4, 0
    1:)",
                                      {{3}}, unused,
                                      "twice:\nv_lshlrev_b32 v4, 1, v4\ns_cmp_eq_u64 s[20:21], s[22:23]\ns_cselect_b64 "
                                      "s[30:31], s[30:31], s[22:23]\ns_setpc_b64 s[30:31]");
  EXPECT_EQ(after[0][0], 12U);
}

TEST(Control, ABarrierWaitsForAllWavefrontsThatHaveNotEnded) {
  const Records after = run_every_way(R"(
    v_cmp_gt_u32 vcc, 192, v0
    s_cbranch_vccnz 1f
    s_endpgm
    1: v_readfirstlane_b32 s20, v0
    2: s_sub_u32 s20, s20, 1
    s_cbranch_scc0 2b
    v_lshlrev_b32 v16, 2, v0
    ds_write_b32 v16, v0
    s_barrier
    v_sub_u32 v16, vcc, 4 * 191, v16
    ds_read_b32 v4, v16)",
                                      Records(256));
  EXPECT_EQ(column(after, 4), tabulate(256, [](unsigned thread) { return thread < 192 ? 191 - thread : 0; }));
}

TEST(Control, GoingAstrayIsAFault) {
  EXPECT_EQ(fault_of("s_trap 2").kind(), isa::FaultKind::trap);
  EXPECT_THAT(fault_of("s_setpc_b64 s[14:15]").what(), HasSubstr("where its code object has no function"));
  EXPECT_THAT(fault_of("s_branch 2000").what(), HasSubstr("goes where no instruction starts"));
}

TEST(Dispatch, ThePacketHasTheSizesOfTheLaunch) {
  const Records after = run_every_way(
      "s_load_dwordx8 s[20:27], s[4:5], 0\nv_mov_b32 v4, s21\nv_mov_b32 v5, s23\nv_mov_b32 v6, s27", Records(512));
  EXPECT_THAT(column(after, 4), Each(256 | 1 << 16));
  EXPECT_THAT(column(after, 5), Each(512));
  EXPECT_THAT(column(after, 6), Each(kLdsBytes));
}

TEST(Timing, EachInstructionIsOneOfItsCategoryAndRunsEndWhereExecChanges) {
  GcnBench bench(code_object_around({R"(
    s_mov_b64 exec, 15
    v_mul_lo_u32 v4, v4, v4
    v_rcp_f32 v4, v4
    v_fma_f64 v[4:5], v[4:5], v[4:5], v[4:5]
    ds_read2_b32 v[4:5], v8 offset1:1
    s_waitcnt vmcnt(3) lgkmcnt(1)
    flat_atomic_add v[2:3], v4
    s_cbranch_execz 0)"}));
  std::vector<isa::Instruction> seen;
  bench.on_step = [&](const isa::Step& step) {
    if (step.lanes == 15) seen.insert(seen.end(), step.begin, step.end);
  };
  bench.run(Records(64));
  using enum isa::Category;
  std::vector<isa::Category> categories(seen.size());
  std::ranges::transform(seen, categories.begin(), &isa::Instruction::category);
  ASSERT_EQ(categories, (std::vector{vector, vector, vector, lds, internal, flat, branch, scalar}));
  EXPECT_EQ(seen[0].passes, 4);
  EXPECT_EQ(seen[1].unit, isa::Unit::special);
  EXPECT_EQ(seen[2].unit, isa::Unit::fp64);
  EXPECT_EQ(seen[2].operand_words, 8);
  EXPECT_EQ(seen[3].passes, 2);
  EXPECT_EQ(seen[4].wait_limit, isa::count_limits(3, 1));
  EXPECT_TRUE(seen[5].ordered && !seen[5].has_result());
}

}  // namespace
}  // namespace warpline::test
