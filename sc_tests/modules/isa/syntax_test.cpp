#include <gmock/gmock.h>

#include <random>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// What loading `text` and decoding its kernel complains of.
std::string error_in(const std::string& text) {
  try {
    static_cast<void>(PtxBench(text).module().kernel("k"));
  } catch (const isa::CodeError& error) {
    return error.what();
  }
  return "";
}

const std::string kDecorated = R"(// A comment
.version 8.0
.target sm_75, debug
.address_size 64
.file 1 "a // b.cu", 1700000000, 120
/* Another,
   on two lines */
.visible .entry k(.param .u64 .ptr .global .align 16 out)
.maxntid 64, 2, 1
.minnctapersm 2
{
  .reg .b64 base;
  .reg .b32 x;
  .loc 1 10 3, function_name $L__info_string0, inlined_at 1 20 5
  ld.param.u64 base, [out];
  mov.u32 x, 0b11;
  { .reg .b32 x; mov.u32 x, 100; bra over; trap; over: }
  { .pragma "nounroll"; bra over; trap; over: add.s32 x, x, 0x10U; }
  st.global.L1::no_allocate.u32 [base + 2 * 2 + -4], x;
  ret;
}
.section .debug_str { $L__info_string0: .b8 95, 90, 0 }
)";

TEST(Syntax, CommentsScopesAndDebugDirectivesChangeNothing) {
  PtxBench bench(kDecorated);
  EXPECT_THAT(bench.run(1, Words(1)), ElementsAre(19));
  EXPECT_EQ(bench.module().kernel("k")->info().max_block_threads, 128U);
  EXPECT_EQ(bench.module().kernel("other"), nullptr);
}

TEST(Syntax, ConstantExpressionsFollowTheManualsRules) {
  for (const auto& [expression, value] : std::vector<std::pair<std::string, std::uint32_t>>{
           {"1 + 2 * 3 << 1 | 1", 15},
           {"-7 / 2", -3},
           {"-8 / 2U >> 32", 0x7FFFFFFF},
           {"-1 % 10", 5},  // Of 2^64 - 1.
           {"-16 >> 62", -1},
           {"~15 >> 62", 3},
           {"(.s64) ~15 >> 62", -1},
           {"(-1 < 1) + 2 * (-1 < 1U) + 4 * (0xFFFFFFFFFFFFFFFF >= 1)", 5},
           {"3 != 3 || 2 == 2 && !0", 1},
           {"0 ? 1 : 4 <= 3 ? 2 : 3", 3},
           {"1.5 * 2.0 - 1.0 / 4.0 > 2.7 ? WARP_SZ : 0", 32},
       }) {
    EXPECT_THAT(PtxBench(kernel_around("mov.b32 %r0, " + expression + "; st.b32 [%base], %r0;")).run(1, Words(1)),
                ElementsAre(value))
        << expression;
  }
}

TEST(Syntax, ArraysAreIndexedByElementAndSpecialRegistersAreVectors) {
  const std::string body =
      "ld.global.u32 %r0, a[3]; mov.v4.u32 {%r1, %r2, %r3, %r4}, %ntid; ld.global.u32 %r5, a[%r1+1];"
      "mov.u64 %rd0, a[1]; ld.global.u32 %r6, [%rd0]; st.v4.u32 [%base], {%r0, %r5, %r6, %r4};";
  EXPECT_THAT(run_every_way(body, 1, Words(4), ".global .u32 a[4] = {10, 11, 12, 13};"), ElementsAre(13, 12, 11, 0));
}

TEST(Syntax, AFileSavedOnWindowsIsTheSameFile) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : kDecorated) saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_THAT(PtxBench(saved).run(1, Words(1)), ElementsAre(19));
  saved.replace(saved.find("0b11"), 4, "0b12");
  EXPECT_EQ(error_in(saved), "test.ptx:16: '0b12' is not a valid number");
}

TEST(Syntax, ErrorsNameTheLineAndTheCause) {
  for (const auto& [body, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"mov.b32 %r0, 1\nret;", "expected ';'"},
           {"add.s32 %r0, , 1;", "expected an operand"},
           {"/* no end", "comment never ends"},
           {"add.s32 %r0, %r32, 1;", "'%r32' is neither declared"},
           {"bra nowhere;", "'nowhere' is not declared"},
           {"a: a:", "'a' is declared twice"},
           {"add.s32 %r0, 1;", "too few operands"},
           {"add.s32 %r0, 1, 2, 3;", "too many operands"},
           {"add.s64 %rd0, %r0, 1;", "needs a 64-bit register"},
           {"@%r0 ret;", "needs a predicate"},
           {"ld.v2.b32 {%r0}, [%base];", "expected 2 values"},
           {"ld.param.b64 %rd0, [data+8];", "outside 'data'"},
           {"st.const.b32 [%r0], 1;", "cannot be written"},
           {"frobnicate.b32 %r0;", "'frobnicate.b32' is not supported"},
           {"add.rn.s32 %r0, 1, 2;", "'add.rn.s32' is not supported"},
           {"ld.global.quickly.b32 %r0, [%base];", "'.quickly' of 'ld.global.quickly.b32' is not supported"},
       }) {
    EXPECT_THAT(error_in(kernel_around(body)), testing::AllOf(StartsWith("test.ptx:2: "), HasSubstr(message))) << body;
  }
  EXPECT_THAT(error_in(""), StartsWith("test.ptx:1: expected '.version'"));
  EXPECT_THAT(error_in("\177ELF"), HasSubstr("not PTX text"));
  EXPECT_THAT(error_in(kernel_around(std::string(100000, '{'))), HasSubstr("nested too deeply"));
  EXPECT_THAT(error_in(kernel_around("call f;", ".extern .func f;")), HasSubstr("'f' is called, but nothing"));
}

TEST(Syntax, OnlyAKernelThatUsesSomethingUnsupportedIsRefused) {
  PtxBench bench(kernel_around("st.b32 [%base], 5;", ".entry other() { wgmma.fence.sync.aligned; }"));
  EXPECT_THAT(bench.run(1, Words(1)), ElementsAre(5));
  for (int attempt = 0; attempt < 2; ++attempt)
    EXPECT_THROW(static_cast<void>(bench.module().kernel("other")), isa::CodeError);
}

TEST(Syntax, DamagedTextIsRefusedWithItsPlaceOrAccepted) {
  std::mt19937 random(1);
  unsigned refused = 0;
  for (std::size_t at = 0; at < kDecorated.size(); ++at) {
    std::string damaged = kDecorated;
    damaged[at] = "{}[](),;.%@|-0x \n"[random() % 17];
    for (const std::string& error : {error_in(kDecorated.substr(0, at)), error_in(damaged)}) {
      EXPECT_THAT(error, testing::AnyOf("", StartsWith("test.ptx:")));
      refused += error.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, kDecorated.size() / 2);
}

}  // namespace
}  // namespace warpline::test
