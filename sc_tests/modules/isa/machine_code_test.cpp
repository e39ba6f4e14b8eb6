// The expected instructions are those that ptxas 12.1 makes for sm_70.
#include <gmock/gmock.h>

#include <algorithm>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using isa::Operation;
using Instructions = std::vector<isa::Instruction>;

struct Issued {
  Instructions all;
  unsigned divergent_branches = 0;
  unsigned additions_off = 0;  // Lanes.

  [[nodiscard]] std::size_t count(Operation operation) const {
    return std::ranges::count(all, operation, &isa::Instruction::operation);
  }
};

/// What one warp issues for `code`, which finds loaded values in %r0 and %r1 and leaves one to be stored in %r0.
Issued issued_for(const std::string& code) {
  PtxBench bench(
      kernel_around("ld.global.b32 %r1, [%mine]; ld.global.b32 %r0, [%mine];" + code + "st.global.b32 [%mine], %r0;",
                    ".const .align 4 .b32 table[32];"));
  Issued issued;
  bench.on_step = [&](const isa::Step& step) {
    issued.all.insert(issued.all.end(), step.begin, step.end);
    issued.divergent_branches = step.rare.diverged ? 1 : 0;
    issued.additions_off = step.rare.predicated_off[static_cast<std::size_t>(Operation::fadd)];
  };
  bench.run(32, Words(32));
  return issued;
}

std::size_t extra_for(const std::string& code) { return issued_for(code).all.size() - issued_for("").all.size(); }

std::string repeated(const std::string& code, unsigned times) {
  std::string text;
  while (times-- > 0) text += code;
  return text;
}

/// The lanes whose `index` is below `limit` do so many additions.
Issued conditional(const std::string& index, unsigned limit, unsigned additions) {
  return issued_for("mov.u32 %r2, " + index + "; setp.ge.u32 %p0, %r2, " + std::to_string(limit) + "; @%p0 bra JOIN;" +
                    repeated("add.f32 %r0, %r0, %r1;", additions) + "JOIN: not.b32 %r0, %r0;");
}

TEST(MachineCode, AShortArmIssuesWhicheverLanesTakeIt) {
  const std::size_t whole = conditional("%t", 32, 8).all.size();
  for (const unsigned lanes : {0, 5, 32}) {
    const Issued issued = conditional("%t", lanes, 8);
    EXPECT_EQ(issued.count(Operation::fadd), 8U);
    EXPECT_EQ(issued.count(Operation::branch), 0U);
    EXPECT_EQ(issued.divergent_branches, 0U);
    EXPECT_EQ(issued.all.size(), whole);
  }
  EXPECT_EQ(conditional("%t", 0, 8).additions_off, 8U * 32);
}

TEST(MachineCode, ALongArmIsJumpedOverAndLanesThatMayPartMeetAgain) {
  const Issued divergent = conditional("%t", 0, 10);
  const Issued uniform = conditional("%ctaid.x", 0, 7);
  for (const Issued& issued : {divergent, uniform}) {
    EXPECT_EQ(issued.count(Operation::fadd), 0U);
    EXPECT_EQ(issued.count(Operation::branch), 1U);
  }
  EXPECT_EQ(divergent.count(Operation::control), uniform.count(Operation::control) + 3);  // BMOV, BSSY and BSYNC.
  EXPECT_EQ(conditional("%t", 5, 10).divergent_branches, 1U);
}

TEST(MachineCode, BothArmsOfAChoiceIssue) {
  for (const std::string limit : {"0", "5", "32"}) {
    const Issued issued = issued_for("setp.ge.u32 %p0, %t, " + limit +
                                     "; @%p0 bra ELSE; add.f32 %r0, %r0, %r1; bra JOIN;"
                                     "ELSE: mul.f32 %r0, %r0, %r1; JOIN: not.b32 %r0, %r0;");
    EXPECT_EQ(issued.count(Operation::fadd) + issued.count(Operation::fmul), 2U) << limit;
    EXPECT_EQ(issued.count(Operation::branch), 0U) << limit;
  }
}

TEST(MachineCode, InstructionsTakeTheOperandsThatTheyHaveRoomFor) {
  EXPECT_EQ(extra_for("and.b32 %r2, %r1, 60; xor.b32 %r0, %r2, %t;"), 1U);
  EXPECT_EQ(extra_for("and.b32 %r2, %r1, 60; xor.b32 %r0, %r2, 5;"), 2U);
  EXPECT_EQ(extra_for("sub.s32 %r2, %r1, %t; add.s32 %r0, %r2, 9;"), 1U);
  EXPECT_EQ(extra_for("abs.f32 %r2, %r1; neg.f32 %r3, %r2; fma.rn.f32 %r0, %r3, %r1, %r1;"), 1U);
  EXPECT_EQ(extra_for("and.b32 %r2, %r1, 6; setp.ne.u32 %p0, %r2, 0; not.pred %p1, %p0; selp.b32 %r0, %t, 2, %p1;"),
            2U);
  EXPECT_EQ(extra_for("fma.rn.f32 %r0, %r1, 3.0, 5.0;"), 2U);
  EXPECT_EQ(extra_for("ld.const.b32 %r2, [table+8]; add.f32 %r0, %r1, %r2;"), 1U);
}

TEST(MachineCode, WorkOnLiteralsIsDoneByTheAssembler) {
  EXPECT_EQ(extra_for("mov.f32 %f0, 6.0; cvt.rzi.s32.f32 %r2, %f0; shr.s32 %r3, %r2, 1; xor.b32 %r0, %r1, %r3;"), 1U);
  EXPECT_EQ(extra_for("mov.f32 %f0, 6.0; fma.rn.f32 %r2, %f0, %f0, %f0; xor.b32 %r0, %r1, %r2;"), 3U);
  EXPECT_EQ(extra_for("div.u32 %r0, %r1, 7;"), 14U);
  EXPECT_EQ(extra_for("rem.s32 %r0, %r1, 7;"), 16U);
}

TEST(MachineCode, OneInstructionTestsTheBitsOfAByte) {
  const auto tests_of = [](const std::vector<std::string>& masks) {
    std::string code;
    for (const std::string& mask : masks) {
      code += "{ .reg .b32 bit; .reg .pred is_set; and.b32 bit, %r1, " + mask +
              "; setp.ne.u32 is_set, bit, 0; @is_set add.f32 %r0, %r0, 1.0; }";
    }
    return extra_for(code);
  };
  EXPECT_EQ(tests_of({"2", "4", "8"}) + 2, tests_of({"2", "0x400", "0x80000"}));
}

TEST(MachineCode, IndependentChainsAreInterleaved) {
  const Instructions all = issued_for("mov.b32 %r2, %r1;" + repeated("add.f32 %r0, %r0, %r1;", 6) +
                                      repeated("mul.rn.f32 %r2, %r2, %r1;", 6) + "xor.b32 %r0, %r0, %r2;")
                               .all;
  const auto repeats = [](const isa::Instruction& a, const isa::Instruction& b) {
    return a.operation == b.operation && (a.operation == Operation::fadd || a.operation == Operation::fmul);
  };
  EXPECT_TRUE(std::ranges::adjacent_find(all, repeats) == all.end());
}

TEST(MachineCode, NothingCrossesAReadOfTheClock) {
  const Instructions all =
      issued_for("mov.u32 %r2, %clock; add.f32 %r4, %t, %t; mov.u32 %r3, %clock; lop3.b32 %r0, %r2, %r3, %r4, 150;")
          .all;
  const auto sum = std::ranges::find(all, Operation::fadd, &isa::Instruction::operation);
  ASSERT_TRUE(sum != all.end());
  const auto is_ordered = [](const isa::Instruction& instruction) { return instruction.ordered; };
  EXPECT_EQ(std::count_if(all.begin(), sum, is_ordered), 1);
  EXPECT_EQ(std::count_if(sum, all.end(), is_ordered), 1);
}

// Where ptxas 12.9 gives a loop around ATOMS.CAST.SPIN.
TEST(MachineCode, FloatingAndWideAtomicsAreSwapLoopsUnlessTheySwap) {
  const auto loops = [](const std::string& atomic) {
    const Issued issued =
        issued_for("{ .shared .align 8 .b64 cell; .reg .b64 wide; mov.b64 wide, {%r0, %r1};" + atomic + "}");
    return std::ranges::any_of(issued.all, [](const isa::Instruction& each) { return each.is_swap_loop; });
  };
  EXPECT_TRUE(loops("red.shared.add.f32 [cell], %r0;"));
  EXPECT_TRUE(loops("atom.shared.add.noftz.f16x2 %r0, [cell], %r0;"));
  EXPECT_TRUE(loops("atom.shared.max.s64 wide, [cell], wide;"));
  EXPECT_FALSE(loops("red.shared.add.u32 [cell], %r0;"));
  EXPECT_FALSE(loops("atom.shared.exch.b64 wide, [cell], wide;"));
  EXPECT_FALSE(loops("atom.shared.cas.b64 wide, [cell], wide, wide;"));
}

TEST(MachineCode, AdditionsGoToTheLessBusyPipe) {
  const auto on_integer_pipe = [](const std::string& other) {
    const Issued issued = issued_for(repeated("add.s32 %r0, %r0, %r1;" + other, 20));
    return std::ranges::count(issued.all, isa::Unit::integer, &isa::Instruction::unit);
  };
  EXPECT_NEAR(on_integer_pipe("shf.l.wrap.b32 %r0, %r0, %r1, 3;"), 20, 3);
  EXPECT_NEAR(on_integer_pipe("add.f32 %r0, %r0, %r1;"), 20, 3);
}

TEST(MachineCode, OnlyAPredicateThatGuardsComesLate) {
  const auto longest_delay = [](const std::string& use) {
    return std::ranges::max(issued_for("setp.ne.u32 %p0, %r1, 7;" + use).all, {}, &isa::Instruction::delay).delay;
  };
  EXPECT_EQ(4 + longest_delay("@%p0 add.f32 %r0, %r0, %r1;"), 13);
  EXPECT_LE(longest_delay("selp.b32 %r0, %t, 2, %p0;"), 1);
}

}  // namespace
}  // namespace warpline::test
