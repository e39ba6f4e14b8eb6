#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <fstream>

#include "ptx_bench.h"
#include "recorded/matrix_cases.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Words run_case(const MatrixCase& test, const Words& input, const ptx::Options& options = {}) {
  PtxBench bench(test.ptx(), options);
  const isa::Region data = bench.allocate(input);
  const auto trials = static_cast<std::uint32_t>(input.size() / MatrixCase::kHalfTrial / 2);
  bench.launch({.grid = {trials}, .block = {32}}, {data.address});
  return PtxBench::words_in(data);
}

TEST(Matrix, EveryFormGivesTheBitsOfAnH100) {
  std::ifstream file(RECORDED_FOLDER "/matrix_digests.txt");
  unsigned forms = 0;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with('#')) continue;
    const MatrixCase test(line.substr(line.find(' ') + 1));
    const Words input = test.input(test.trials());
    for (const ptx::Options& options : all_options()) {
      EXPECT_EQ(MatrixCase::digest(run_case(test, input, options)), std::stoull(line, nullptr, 16))
          << line << ", lowering " << options.lower << ", path " << static_cast<int>(options.simd);
    }
    ++forms;
  }
  EXPECT_GT(forms, 300U);
}

/// The first sum of an m16n8k16 whose A has `row` as its first row, and whose B is all ones.
float first_sum(const std::vector<std::uint16_t>& row, float c) {
  Words input(2 * MatrixCase::kHalfTrial);
  for (unsigned k = 0; k < row.size(); ++k) input[k / 8 * 64 + k % 8 / 2] |= std::uint32_t{row[k]} << (k % 2 * 16);
  std::fill_n(&input[256], 64, 0x3C003C00);
  input[512] = std::bit_cast<std::uint32_t>(c);
  const MatrixCase test("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32");
  return std::bit_cast<float>(run_case(test, input)[MatrixCase::kHalfTrial]);
}

TEST(Matrix, TermsAreCutOff25BitsBelowTheLargestAndTheSumIsTruncated) {
  constexpr std::uint16_t kOne = 0x3C00;
  const std::vector<std::uint16_t> ones(16, kOne);
  EXPECT_EQ(first_sum(ones, 0x1p25F), 0x1p25F + 16);
  EXPECT_EQ(first_sum(ones, 0x1p26F), 0x1p26F);
  EXPECT_EQ(first_sum({kOne, kOne, kOne}, 0x1p25F), 0x1p25F);
  EXPECT_EQ(first_sum({0x0001}, 0), 0x1p-24F);
  EXPECT_EQ(std::bit_cast<std::uint32_t>(first_sum({0x7C00, 0xFC00}, 0)), 0x7FFFFFFFU);
}

TEST(Matrix, IntegersFollowTheManualsLayoutAndSaturateOnceAtTheEnd) {
  const MatrixCase test("mma.sync.aligned.m16n8k64.row.col.satfinite.s32.s4.u4.s32");
  const Words input = test.input(test.trials());
  const Words output = run_case(test, input);
  unsigned saturated = 0;
  for (std::size_t trial = 0; trial < input.size(); trial += 2 * MatrixCase::kHalfTrial) {
    for (unsigned at = 0; at < 128; ++at) {
      const unsigned row = at / 64 * 8 + at % 32 / 4;
      const unsigned column = at % 4 * 2 + at / 32 % 2;
      std::int64_t sum = static_cast<std::int32_t>(input[trial + 512 + at]);
      for (unsigned k = 0; k < 64; ++k) {
        const int a = input[trial + (k / 32 * 2 + row / 8) * 32 + row % 8 * 4 + k % 32 / 8] >> (k % 8 * 4) & 15;
        const int b = input[trial + 256 + k / 32 * 32 + column * 4 + k % 32 / 8] >> (k % 8 * 4) & 15;
        sum += (a < 8 ? a : a - 16) * b;
      }
      const std::int64_t clamped = std::clamp<std::int64_t>(sum, INT32_MIN, INT32_MAX);
      saturated += clamped != sum ? 1 : 0;
      ASSERT_EQ(static_cast<std::int32_t>(output[trial + MatrixCase::kHalfTrial + at]), clamped);
    }
  }
  EXPECT_GT(saturated, 0U);
}

TEST(Matrix, WmmaTakesTheDefaultStrideAndAResultInPlace) {
  const Words data = tabulate(128, [](unsigned index) { return index < 64 ? 0x11111111 * (index / 4 % 8) : index; });
  const Words after = run_every_way(R"(
    wmma.load.a.sync.aligned.row.m8n8k32.u4 {%r0}, [%base];
    wmma.load.b.sync.aligned.col.m8n8k32.global.u4 {%r1}, [%base+128];
    wmma.load.c.sync.aligned.row.m8n8k32.s32 {%r2, %r3}, [%base+256];
    wmma.mma.sync.aligned.row.col.m8n8k32.s32.u4.u4.s32 {%r3, %r2}, {%r0}, {%r1}, {%r2, %r3};
    wmma.store.d.sync.aligned.col.m8n8k32.s32 [%base+256], {%r3, %r2};)",
                                    32, data);
  for (unsigned row = 0; row < 8; ++row) {
    for (unsigned column = 0; column < 8; ++column) {
      EXPECT_EQ(after[64 + column * 8 + row], data[64 + row * 8 + column] + 32 * row * column);
    }
  }
}

TEST(Matrix, WaitsForALaneThatSpinsOnItsWay) {
  const Words result = run_every_way(R"(
    mov.b32 %r0, 0x01010101; mov.b32 %r1, 0; mov.b32 %r2, 0;
    setp.ne.u32 %p0, %t, 0; @%p0 bra multiply;
    spin: atom.global.add.u32 %r3, [%base+128], 1; setp.lt.u32 %p1, %r3, 20; @%p1 bra spin;
    mov.b32 %r0, 0x02020202;
    multiply: mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%r1, %r2}, {%r0}, {%r0}, {%r1, %r2};
    st.global.b32 [%mine], %r1;)",
                                     32, Words(33));
  EXPECT_EQ(result[0], 4U * 2 * 2 + 12);
  EXPECT_EQ(result[4], 4U * 1 * 2 + 12);
  EXPECT_EQ(result[5], 16U);
}

TEST(Matrix, TellsTheSmWhatItMultipliesAndWhereItLoads) {
  PtxBench bench(kernel_around(R"(
    mov.u32 %r0, tiles; mad.lo.u32 %r0, %t, 32, %r0;
    ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r1, %r2}, [%r0];
    mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r3, %r4}, {%r1, %r2}, {%r1, %r2}, {%r3, %r4}, %r5, 0;
    st.global.b32 [%mine], %r3;)",
                               ".shared .align 16 .b8 tiles[512];"));
  std::vector<std::string> seen;
  bench.on_step = [&](const isa::Step& step) {
    if (step.begin->action == isa::Action::load_matrix) {
      seen.push_back(fmt::format("{:x} at {}", step.access.lanes_in(isa::Space::shared), step.access.address_of(15)));
    }
    const auto* const multiply = std::find_if(
        step.begin, step.end, [](const isa::Instruction& each) { return each.action == isa::Action::multiply; });
    if (multiply != step.end && multiply->format == isa::MatrixFormat::f16)
      seen.push_back(std::to_string(multiply->multiply_adds));
  };
  bench.run(32, Words(32));
  EXPECT_THAT(seen, testing::ElementsAre("ffff at 480", "1024"));
}

auto running(const std::string& body, const ptx::Options& options = {}) {
  return [=] { PtxBench(kernel_around(body, ".shared .align 16 .b8 tiles[128];"), options).run(32, Words(64)); };
}

TEST(Matrix, RefusesWhatNoGpuUpToAdaHas) {
  for (const char* opcode :
       {"mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64", "mma.sync.aligned.m16n8k8.col.col.f32.f16.f16.f32",
        "mma.sync.aligned.m16n8k8.row.col.f32.f16.bf16.f32", "mma.sync.aligned.m0n8k8.row.col.f32.f16.f16.f32",
        "mma.sync.aligned.m16n8k8.row.col.f16.bf16.bf16.f16", "wmma.load.a.sync.aligned.col.m8n8k32.s4",
        "wmma.load.c.sync.aligned.row.m16n16k8.f16", "ldmatrix.sync.aligned.m16n16.x1.b8"}) {
    EXPECT_THAT(running(fmt::format("{} {{%r0}}, [%base];", opcode)),
                ThrowsMessage<isa::CodeError>(HasSubstr(fmt::format("'{}' is not supported", opcode))));
  }
  EXPECT_THAT(running("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r0}, {%r1}, {%r2}, {%r3, %r4};"),
              ThrowsMessage<isa::CodeError>(HasSubstr("expected 2 registers in operand 1, found 1")));
  EXPECT_THAT(running("mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r0, %r1}, {%r0, %r1}, {%r0, %r1}, {%r0, "
                      "%r1}, %r2, 4;"),
              ThrowsMessage<isa::CodeError>(HasSubstr("sparsity selector")));
}

TEST(Matrix, NamesTheInstructionThatTheGpuObjectsTo) {
  const ptx::Options options{
      .objection_to = [](isa::MatrixFormat format) { return format == isa::MatrixFormat::int8 ? "is too much" : ""; }};
  const auto body = [](const char* form) {
    return fmt::format("mma.sync.aligned.{}.s32 {{%r0, %r1}}, {{%r2}}, {{%r3}}, {{%r0, %r1}}; st.b32 [%mine], %r0;",
                       form);
  };
  EXPECT_THAT(running(body("m8n8k16.row.col.s32.s8.s8"), options),
              ThrowsMessage<isa::CodeError>(
                  HasSubstr("test.ptx:2: 'mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32' is too much")));
  EXPECT_NO_THROW(running(body("m8n8k32.row.col.s32.s4.s4"), options)());
}

TEST(Matrix, LoadsAndStoresAreChecked) {
  EXPECT_THAT(running("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [tiles+8];"),
              ThrowsMessage<isa::Fault>(HasSubstr("is misaligned")));
  EXPECT_THAT(running("wmma.load.a.sync.aligned.row.m16n16k16.shared.s8 {%r0, %r1}, [tiles];"),
              ThrowsMessage<isa::Fault>(HasSubstr("at offset 128 of the block's shared memory")));
  EXPECT_THAT(running("wmma.store.d.sync.aligned.row.m8n8k32.s32 [%base], {%r0, %r1}, 16;"),
              ThrowsMessage<isa::Fault>(HasSubstr("0 bytes past the end of the 256-byte allocation")));
}

}  // namespace
}  // namespace warpline::test
