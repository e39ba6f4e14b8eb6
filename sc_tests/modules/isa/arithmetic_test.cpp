// What instructions compute from literals, by the PTX manual's definitions. arithmetic/ tries every form on many
// values.
#include <gmock/gmock.h>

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
                   {"mov.u32 %r1, 2; mul.lo.u32 %r0, %r1 + 5, %r1 + -4;", 0xFFFFFFF2},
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
                    {"mov.b64 %rd1, 0xFFFFFFFF; mov.b64 %rd0, %rd1 + 1;", 0x1'0000'0000},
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
                   {"mad.f32 %r0, 0f3F800001, 0f3F800001, 0fBF800002;", 0x28800000},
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

TEST(Arithmetic, MovesPackAndUnpack128Bits) {
  check("%rd0", {{"{ .reg .b128 v; mov.b128 v, {1, 2, 3, 4}; mov.b128 {_, %rd0}, v; }", 0x4'0000'0003},
                 {"{ .reg .b128 v; mov.b128 v, {5, 0x700000006}; mov.b128 {%r0, %r1, %r2, %r3}, v;"
                  "mov.b64 %rd0, {%r3, %r0}; }",
                  0x5'0000'0007}});
}

// (1 + u)^2 and 1 + 2u differ by u^2, which a rounded product loses.
TEST(Arithmetic, AProductIsFusedIntoTheSumsThatUseIt) {
  check("%r0", {
                   {"mul.f32 %f0, 0f3F800100, 0f3F800100; sub.f32 %r0, %f0, 0f3F800200;", 0x30800000},
                   {"mul.ftz.f32 %f0, 0f3F800100, 0f3F800100; sub.ftz.f32 %r0, 0f3F800200, %f0;", 0xB0800000},
                   {"mov.f32 %f0, 0f3F800100; mul.f32 %f0, %f0, %f0; add.f32 %r0, %f0, 0fBF800200;", 0x30800000},
                   {"mul.rn.f32 %f0, 0f3F800100, 0f3F800100; sub.f32 %r0, %f0, 0f3F800200;", 0},
                   {"mul.f16x2 %r1, 0x3C083C10, 0x3C083C10; sub.f16x2 %r0, 0x3C103C20, %r1;", 0x84008C00},
               });
  check("%rd0", {{"mul.f64 %fd0, 0d3FF0000000400000, 0d3FF0000000400000; neg.f64 %fd1, %fd0; mov.f64 %fd2, %fd1;"
                  "add.f64 %rd0, 0d3FF0000000800000, %fd2;",
                  0xBC300000'00000000}});
}

TEST(Arithmetic, NothingIsFusedInADebugBuild) {
  std::string text =
      kernel_around("mul.f32 %f0, 0f3F800100, 0f3F800100; sub.f32 %r0, %f0, 0f3F800200; st.b32 [%base], %r0;");
  text.insert(text.find(" .address_size"), ", debug");
  EXPECT_EQ(PtxBench(text).run(1, {1}), Words{0});
}

std::string refusal_of(const std::string& code) {
  try {
    PtxBench(kernel_around(code)).run(1, Words(2));
  } catch (const isa::CodeError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Arithmetic, FormsOfLaterGpusAreRefusedByName) {
  for (const std::string code :
       {"add.rn.bf16 %h0, %h1, %h2;", "mul.bf16x2 %r0, %r1, %r2;", "fma.rn.oob.f16 %h0, %h1, %h2, %h3;",
        "add.s16x2 %r0, %r1, %r2;", "max.relu.s32 %r0, %r1, %r2;", "min.f32 %f0, %f1, %f2, %f3;",
        "add.f32x2 %rd0, %rd1, %rd2;", "add.f32.f16 %f0, %h0, %f1;", "tanh.approx.bf16 %h0, %h1;",
        "setp.lt.bf16 %p0, %h0, %h1;", "set.lt.bf16.f32 %h0, %f0, %f1;", "cvt.rn.bf16.s32 %h0, %r0;",
        "cvt.rzi.s16.bf16 %h0, %h1;", "cvt.ftz.f32.bf16 %f0, %h0;", "cvt.rn.tf32.f32 %r0, %f0;",
        "cvt.rn.satfinite.e2m3x2.f32 %h0, %f0, %f1;", "atom.add.noftz.bf16 %h0, [%base], %h1;",
        "atom.add.v2.f32 {%f0, %f1}, [%base], {%f2, %f3};", "redux.sync.min.f32 %f0, %f1, -1;"}) {
    EXPECT_THAT(refusal_of(code), testing::HasSubstr("'" + code.substr(0, code.find(' ')) + "'"));
  }
}

TEST(Arithmetic, VideoSelectorsAreChecked) {
  for (const char* code :
       {"vadd.s32.s32.s32 %r0, %r1.b4, %r2;", "vadd.s32.s32.s32 %r0, %r1.h10, %r2;", "vadd.s32.s32.s32 %r0, -%r1, %r2;",
        "vadd.s32.s32.s32.add %r0.b0, %r1, %r2, %r3;", "vadd2.s32.s32.s32 %r0, %r1.b3210, %r2, %r3;",
        "vadd4.s32.s32.s32 %r0.b4, %r1, %r2, %r3;", "vadd4.s32.s32.s32 %r0, %r1.b8000, %r2, %r3;"}) {
    EXPECT_THAT(refusal_of(code), testing::HasSubstr("cannot have this sign or selector")) << code;
  }
}

}  // namespace
}  // namespace warpline::test
