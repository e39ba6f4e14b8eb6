// What single instructions compute. Expected values follow from the PTX manual's definitions.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "ptx_bench.h"

namespace warpline::test {
namespace {

struct Example {
  const char* code;  // Leaves its result in %r0 or %rd0.
  std::uint64_t expected;
};

void check(const std::string& result, std::initializer_list<Example> examples) {
  const std::string store = std::string(result == "%rd0" ? "st.b64" : "st.b32") + " [%base], " + result + ";";
  for (const auto& [code, expected] : examples) {
    const Words words = run_every_way(code + store, 32, Words(2));
    EXPECT_EQ(std::uint64_t{words[1]} << 32 | words[0], expected) << code;
  }
}

TEST(Arithmetic, Integers) {
  check("%r0", {
                   {"add.s32 %r0, 0x7FFFFFFF, 1;", 0x80000000},
                   {"add.sat.s32 %r0, 0x7FFFFFFF, 1;", 0x7FFFFFFF},
                   {"sub.sat.s32 %r0, -2147483648, 1;", 0x80000000},
                   {"mul.hi.s32 %r0, -2, 3;", 0xFFFFFFFF},
                   {"mul.hi.u32 %r0, -2, 3;", 2},
                   {"mad.hi.u32 %r0, -1, -1, 5;", 3},
                   {"mul.wide.s16 %r0, -3, 1000;", 0xFFFFF448},
                   {"mul.wide.u16 %r0, 0xFFFF, 0xFFFF;", 0xFFFE0001},
                   {"mul24.lo.s32 %r0, 0x01FFFFFF, 7;", 0xFFFFFFF9},
                   {"mul24.hi.u32 %r0, 0x800000, 0x800000;", 0x40000000},
                   {"div.s32 %r0, -7, 2;", 0xFFFFFFFD},
                   {"rem.s32 %r0, -7, 2;", 0xFFFFFFFF},
                   {"div.s32 %r0, -2147483648, -1;", 0x80000000},
                   {"div.u32 %r0, 0xFFFFFFFE, 0xFFFFFFFF;", 0},
                   {"div.u32 %r0, 0xFFFFFFFF, 3;", 0x55555555},
                   {"abs.s32 %r0, -5;", 5},
                   {"min.s32 %r0, -1, 1;", 0xFFFFFFFF},
                   {"min.u32 %r0, -1, 1;", 1},
                   {"sad.s32 %r0, -3, 4, 10;", 17},
                   {"dp4a.s32.u32 %r0, 0x010203FF, 0xFF010102, 1;", 259},
                   {"add.s16 %h0, 0x7FFF, 1; cvt.s32.s16 %r0, %h0;", 0xFFFF8000},
                   {"add.u16 %h0, 0xFFFF, 3; shr.u16 %h0, %h0, 1; cvt.u32.u16 %r0, %h0;", 1},
                   {"add.cc.u32 %r1, -1, 1; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 5, 0;", 6},
                   {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 2;", 2},
                   {"mad.lo.cc.u32 %r1, -1, -1, -1; madc.hi.u32 %r0, -1, -1, 0;", 0xFFFFFFFF},
                   {"add.s32 %r0, (1 << 4) + 2 * 3, 010;", 30},
               });
  check("%rd0", {
                    {"add.s64 %rd0, 0xFFFFFFFF, 1;", 0x1'0000'0000},
                    {"mul.wide.s32 %rd0, -2, 0x7FFFFFFF;", 0xFFFFFFFF'00000002},
                    {"mul.lo.s64 %rd0, 0x100000001, 0x100000001;", 0x2'0000'0001},
                    {"mul.hi.u64 %rd0, -1, -1;", 0xFFFFFFFF'FFFFFFFE},
                    {"mul.hi.s64 %rd0, -1, -1;", 0},
                    {"div.s64 %rd0, -0x500000000, 0x200000000;", 0xFFFFFFFF'FFFFFFFE},
                    {"rem.u64 %rd0, 0x500000003, 0x200000000;", 0x1'0000'0003},
                    {"add.cc.u64 %rd1, -1, 1; addc.u64 %rd0, 7, 0;", 8},
                });
}

TEST(Arithmetic, Bits) {
  check(
      "%r0",
      {
          {"shl.b32 %r0, 1, 32;", 0},
          {"shr.s32 %r0, -8, 100;", 0xFFFFFFFF},
          {"shr.u32 %r0, -8, 32;", 0},
          {"shf.l.wrap.b32 %r0, 0x89ABCDEF, 0x01234567, 40;", 0x23456789},
          {"shf.r.wrap.b32 %r0, 0x89ABCDEF, 0x01234567, 32;", 0x89ABCDEF},
          {"shf.r.clamp.b32 %r0, 0x89ABCDEF, 0x01234567, 40;", 0x01234567},
          {"bfe.u32 %r0, 0x12345678, 8, 12;", 0x456},
          {"bfe.s32 %r0, 0x00000F00, 8, 4;", 0xFFFFFFFF},
          {"bfe.s32 %r0, 0x80000000, 28, 8;", 0xFFFFFFF8},
          {"bfe.s32 %r0, -1, 4, 0;", 0},
          {"bfi.b32 %r0, 0xABC, 0x11111111, 28, 8;", 0xC1111111},
          {"bmsk.clamp.b32 %r0, 4, 40;", 0xFFFFFFF0},
          {"bmsk.wrap.b32 %r0, 33, 2;", 6},
          {"prmt.b32 %r0, 0x33221100, 0x77665584, 0xC703;", 0xFF770033},
          {"prmt.b32.f4e %r0, 0x33221100, 0x77665544, 1;", 0x44332211},
          {"prmt.b32.b4e %r0, 0x33221100, 0x77665544, 1;", 0x66770011},
          {"lop3.b32 %r0, 0xF0F0, 0xCCCC, 0xAAAA, 0x68;", 0x6868},
          {"popc.b64 %r0, 0xF0000000F;", 8},
          {"clz.b32 %r0, 0;", 32},
          {"clz.b64 %r0, 0x100000000;", 31},
          {"brev.b32 %r0, 0x00000013;", 0xC8000000},
          {"bfind.s32 %r0, -2;", 0},
          {"bfind.u32 %r0, 0;", 0xFFFFFFFF},
          {"bfind.shiftamt.u32 %r0, 0x100;", 23},
          {"fns.b32 %r0, 0xAAAAAAAA, 2, 1;", 3},
          {"fns.b32 %r0, 0xAAAAAAAA, 2, -1;", 1},
          {"mov.b16 %h0, 0x1234; mov.b16 %h1, -2; mov.b32 %r0, {%h0, %h1};", 0xFFFE1234},
          {"mov.b64 {_, %r0}, 0x1122334455667788;", 0x11223344},
          {"{ .reg .v2 .b32 v; mov.b32 v.x, 3; mov.b32 v.y, 4; mov.v2.b32 v, {v.y, v.x}; sub.s32 %r0, v.x, v.y; }", 1},
      });
  check("%rd0",
        {{"shl.b64 %rd0, 3, 63;", 0x80000000'00000000}, {"shr.s64 %rd0, -0x100000000, 4;", 0xFFFFFFFF'F0000000}});
}

TEST(Arithmetic, Comparisons) {
  check("%r0",
        {
            {"setp.lt.s32 %p0, -1, 1; selp.b32 %r0, 1, 2, %p0;", 1},
            {"setp.lo.u32 %p0, -1, 1; selp.b32 %r0, 1, 2, %p0;", 2},
            {"setp.gt.u64 %p0, 0x100000000, 0xFFFFFFFF; selp.b32 %r0, 1, 2, !%p0;", 2},
            {"setp.ne.f32 %p0, 0f7FC00000, 1.0; selp.b32 %r0, 1, 2, %p0;", 2},
            {"setp.neu.f32 %p0, 0f7FC00000, 1.0; selp.b32 %r0, 1, 2, %p0;", 1},
            {"setp.eq.ftz.f32 %p0, 0f00000001, 0f80000000; selp.b32 %r0, 1, 2, %p0;", 1},
            {"mov.pred %p0, 1; setp.eq.and.s32 %p0|%p1, 1, 2, %p0; selp.b32 %r0, 1, 2, %p0; @%p1 add.s32 %r0, %r0, 10;",
             12},
            {"set.lt.f32.s32 %r0, 1, 2;", 0x3F800000},
            {"set.ge.u32.f64 %r0, 2.5, 2.5;", 0xFFFFFFFF},
            {"set.gt.f16x2.f16x2 %r0, 0x40003C00, 0x3C004000;", 0x3C000000},
            {"slct.b32.f32 %r0, 1, 2, 0f80000000;", 1},
            {"testp.subnormal.f32 %p0, 0f00000001; selp.b32 %r0, 1, 2, %p0;", 1},
        });
}

TEST(Arithmetic, FloatsRoundAsAsked) {
  check("%r0", {
                   {"add.rn.f32 %r0, 1.0, 0f33800000;", 0x3F800000},  // A tie: 1 + 2^-24.
                   {"add.rp.f32 %r0, 1.0, 0f33800000;", 0x3F800001},
                   {"sub.rz.f32 %r0, 1.0, 0f2F800000;", 0x3F7FFFFF},
                   {"sub.rm.f32 %r0, 1.0, 1.0;", 0x80000000},
                   {"mul.rz.f32 %r0, 0f7F7FFFFF, 2.0;", 0x7F7FFFFF},
                   {"fma.rn.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002;", 0x28800000},  // Only 2^-46 is left.
                   {"div.rn.f32 %r0, 1.0, 3.0;", 0x3EAAAAAB},
                   {"div.rm.f32 %r0, 1.0, 3.0;", 0x3EAAAAAA},
                   {"sqrt.rp.f32 %r0, 2.0;", 0x3FB504F4},
                   {"mul.f32 %r0, 0f00800000, 0.5;", 0x00400000},
                   {"mul.ftz.f32 %r0, 0f80800000, 0.5;", 0x80000000},
                   {"add.sat.f32 %r0, 0.75, 0.5;", 0x3F800000},
                   {"add.sat.f32 %r0, 0f7FC00000, 0.5;", 0},
                   {"add.f32 %r0, 0f7F800000, 0fFF800000;", 0x7FFFFFFF},
                   {"min.f32 %r0, 0f7FC00000, 2.0;", 0x40000000},
                   {"min.f32 %r0, 0f00000000, 0f80000000;", 0x80000000},
                   {"max.NaN.f32 %r0, 0f7FC00000, 2.0;", 0x7FFFFFFF},
                   {"copysign.f32 %r0, -1.0, 2.0;", 0xC0000000},
                   {"div.approx.f32 %r0, 0f7F000000, 0f7F000000;", 0},
                   {"lg2.approx.f32 %r0, 0f00000001;", 0xC3150000},  // -149
                   {"lg2.approx.ftz.f32 %r0, 0f00000001;", 0xFF800000},
                   {"ex2.approx.f32 %r0, 0fFF800000;", 0},
                   {"add.f16x2 %r0, 0x7BFF3C00, 0x7BFF1000;", 0x7C003C00},  // Overflow, and a tie.
                   {"fma.rn.f16x2 %r0, 0x00014000, 0x40004200, 0x00013C00;", 0x00034700},
                   {"mul.sat.f16 %h0, 0x4000, 0x4000; cvt.u32.u16 %r0, %h0;", 0x3C00},
               });
  check("%rd0", {
                    {"div.rn.f64 %rd0, 1.0, 3.0;", 0x3FD55555'55555555},
                    {"div.rp.f64 %rd0, 1.0, 3.0;", 0x3FD55555'55555556},
                    {"sqrt.rn.f64 %rd0, 2.0;", 0x3FF6A09E'667F3BCD},
                    {"add.f64 %rd0, 0d7FF0000000000123, 1.0;", 0x7FF80000'00000123},
                    {"rcp.approx.ftz.f64 %rd0, 3.0;", 0x3FD55555'00000000},
                });
}

TEST(Arithmetic, Conversions) {
  check("%r0", {
                   {"cvt.rni.s32.f32 %r0, 2.5;", 2},
                   {"cvt.rzi.s32.f32 %r0, -2.9;", 0xFFFFFFFE},
                   {"cvt.rmi.s32.f64 %r0, -2.1;", 0xFFFFFFFD},
                   {"cvt.rpi.u32.f32 %r0, 2.1;", 3},
                   {"cvt.rzi.s32.f32 %r0, 3e9;", 0x7FFFFFFF},
                   {"cvt.rzi.u32.f32 %r0, 3e9;", 3000000000},
                   {"cvt.rzi.u32.f32 %r0, -1.0;", 0},
                   {"cvt.rzi.s32.f32 %r0, 0f7FC00000;", 0},
                   {"cvt.rzi.u8.f32 %r0, 300.0;", 255},
                   {"cvt.rzi.s8.f32 %r0, -300.0;", 0xFFFFFF80},
                   {"cvt.rn.f32.s32 %r0, 16777217;", 0x4B800000},
                   {"cvt.rp.f32.u32 %r0, 16777217;", 0x4B800001},
                   {"cvt.rm.f32.u32 %r0, 0;", 0},
                   {"cvt.rz.f32.u64 %r0, -1;", 0x5F7FFFFF},
                   {"cvt.rn.f32.s8 %r0, 0x1FF;", 0xBF800000},
                   {"cvt.rni.f32.f32 %r0, -0.25;", 0x80000000},
                   {"cvt.sat.f32.f32 %r0, 7.0;", 0x3F800000},
                   {"cvt.rz.f32.f64 %r0, 0.1;", 0x3DCCCCCC},
                   {"cvt.s8.s32 %r0, 0x180;", 0xFFFFFF80},
                   {"cvt.u16.s8 %r0, 0x80;", 0xFF80},
                   {"cvt.sat.u8.s32 %r0, -5;", 0},
                   {"cvt.sat.s32.u32 %r0, -5;", 0x7FFFFFFF},
                   {"cvt.sat.s32.s64 %r0, -0x100000000;", 0x80000000},
                   {"cvt.rn.f16x2.f32 %r0, 65519.0, 65520.0;", 0x7BFF7C00},
                   {"cvt.rz.f16x2.f32 %r0, 1e9, -0.1;", 0x7BFFAE66},
                   {"cvt.rp.f16.f32 %h0, 1e-20; cvt.u32.u16 %r0, %h0;", 1},
                   {"mov.b16 %h0, 0x8001; cvt.f32.f16 %r0, %h0;", 0xB3800000},
               });
  check("%rd0", {
                    {"cvt.s64.s32 %rd0, -2;", 0xFFFFFFFF'FFFFFFFE},
                    {"cvt.u64.u32 %rd0, -2;", 0xFFFFFFFE},
                    {"cvt.s32.s64 %rd0, 0x180000000;", 0xFFFFFFFF'80000000},
                    {"cvt.rzi.u64.f64 %rd0, 1e30;", 0xFFFFFFFF'FFFFFFFF},
                    {"cvt.f64.f32 %rd0, 0f3FC00000;", 0x3FF80000'00000000},
                });
}

TEST(Arithmetic, ApproximationsStayWithinTheManualsBounds) {
  struct Function {
    const char* opcode;
    double (*exact)(double);
    double low, high, absolute_error, relative_error;
  };
  for (const Function& function :
       {Function{"ex2", std::exp2, -120, 120, 0, 0x1p-22}, Function{"lg2", std::log2, 1e-3, 9, 0x1p-22, 0x1p-22},
        Function{"sin", std::sin, -6.3, 6.3, 0x1p-21, 0}, Function{"cos", std::cos, -6.3, 6.3, 0x1p-21, 0},
        Function{"tanh", std::tanh, -9, 9, 0, 0x1p-11}}) {
    const auto input = [&](unsigned index) {
      return static_cast<float>(std::lerp(function.low, function.high, index / 1023.0));
    };
    const Words results = run_every_way(
        std::string("ld.f32 %f0, [%mine];") + function.opcode + ".approx.f32 %f0, %f0; st.f32 [%mine], %f0;", 1024,
        tabulate(1024, [&](unsigned index) { return std::bit_cast<std::uint32_t>(input(index)); }));
    for (unsigned index = 0; index < results.size(); ++index) {
      const double exact = function.exact(input(index));
      ASSERT_NEAR(std::bit_cast<float>(results[index]), exact,
                  function.absolute_error + std::fabs(exact) * function.relative_error)
          << function.opcode << " of " << input(index);
    }
  }
}

// run_every_way compares the paths. Each thread has three 64-bit inputs, and then room for a result.
TEST(Arithmetic, EveryPathGivesTheSameBitsForAwkwardInputs) {
  const Words awkward{0,          1,          31,         32,         0x80000000, 0xFFFFFFFF, 0x7FFFFFFF,
                      0x7F800000, 0xFF800000, 0x7FA00001, 0xFFC12345, 0x00800000, 0x3F800000, 0xBF000000,
                      0x4F000000, 0x7FF00000, 0xFFF40000, 0x41E00000, 0x7C01FC00, 0x3C000001};
  std::mt19937 random(1);
  constexpr unsigned kThreads = 1000;
  const Words inputs = tabulate(
      8 * kThreads, [&](unsigned) { return random() % 3 == 0 ? random() : awkward[random() % awkward.size()]; });
  const auto each = [](std::initializer_list<const char*> opcodes, const std::string& operands) {
    std::vector<std::string> lines;
    for (const char* opcode : opcodes) lines.push_back(opcode + (" " + operands));
    return lines;
  };
  for (const auto& group : {
           each({"add.f32", "sub.rm.ftz.f32", "mul.sat.f32", "div.rn.f32", "div.approx.f32", "min.f32", "max.ftz.f32",
                 "copysign.f32", "add.f16x2", "mul.ftz.sat.f16x2", "cvt.rn.f16x2.f32", "div.s32", "rem.u32",
                 "mul.hi.s32", "shl.b32", "shr.s32", "set.ltu.u32.f32", "set.le.f16x2.f16x2"},
                "%r0, %r1, %r2;"),
           each({"fma.rn.f32", "fma.rz.ftz.f32", "fma.rn.f16x2", "bfe.s32", "prmt.b32", "shf.l.wrap.b32",
                 "dp4a.s32.s32"},
                "%r0, %r1, %r2, %r3;"),
           each({"sqrt.rn.f32", "rsqrt.approx.f32", "rcp.rn.f32", "ex2.approx.f32", "lg2.approx.f32", "sin.approx.f32",
                 "cos.approx.ftz.f32", "tanh.approx.f32", "neg.f32", "cvt.rni.s32.f32", "cvt.rzi.u32.f32",
                 "cvt.rm.f32.u32", "cvt.rpi.f32.f32", "cvt.f32.f16", "cvt.rm.f16.f32", "cvt.sat.f32.f32", "brev.b32"},
                "%r0, %r1;"),
           each({"add.f64", "mul.rp.f64", "div.rn.f64", "min.f64", "max.f64", "mul.lo.s64"}, "%rd0, %rd1, %rd2;"),
           each({"fma.rn.f64", "mad.lo.u64"}, "%rd0, %rd1, %rd2, %rd3;"),
           each({"sqrt.rn.f64", "rcp.approx.ftz.f64", "rsqrt.approx.f64", "cvt.rni.f64.f64", "cvt.rzi.s32.f64",
                 "cvt.rn.f32.f64", "cvt.f64.f32", "cvt.rm.f64.u32"},
                "%rd0, %rd1;"),
           each({"mul.f32 %r4, %r1, %r2; add.f32", "mul.ftz.f32 %r4, %r1, %r2; sub.ftz.f32"}, "%r0, %r3, %r4;"),
           each({"mul.f64 %rd4, %rd1, %rd2; add.f64", "mul.f64 %rd4, %rd1, %rd2; sub.f64"}, "%rd0, %rd3, %rd4;"),
       }) {
    for (const std::string& line : group) {
      const Words outputs = run_every_way(
          "mad.wide.u32 %rd9, %t, 32, %base; ld.v2.b64 {%rd1, %rd2}, [%rd9]; ld.b64 %rd3, [%rd9+16];"
          "cvt.u32.u64 %r1, %rd1; cvt.u32.u64 %r2, %rd2; cvt.u32.u64 %r3, %rd3;" +
              line + "st.b64 [%rd9+24], %rd0; st.b32 [%rd9], %r0;",
          kThreads, inputs);
      EXPECT_NE(outputs, inputs) << line;
    }
  }
}

}  // namespace
}  // namespace warpline::test
