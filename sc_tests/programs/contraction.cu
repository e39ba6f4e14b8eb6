// Which multiplications the assembler fuses into additions, seen from how often the results are rounded.
#include <cmath>

#include "check.h"

struct Inputs {
  float a, b, c, d, e;
};

// Each case is PTX that computes x and y from a to e, with the registers p, q and r and the true predicate g.
#define CASE(name, code)                                                                                \
  __global__ void name(const Inputs* in, float2* out) {                                                 \
    const Inputs v = in[threadIdx.x];                                                                   \
    asm volatile(                                                                                       \
        "{ .reg .f32 a, b, c, d, e, p, q, r, x, y; .reg .pred g; mov.f32 a, %2; mov.f32 b, %3;"         \
        "mov.f32 c, %4; mov.f32 d, %5; mov.f32 e, %6; mov.f32 y, 0f00000000; setp.gt.f32 g, e, y;" code \
        "mov.f32 %0, x; mov.f32 %1, y; }"                                                               \
        : "=f"(out[threadIdx.x].x), "=f"(out[threadIdx.x].y)                                            \
        : "f"(v.a), "f"(v.b), "f"(v.c), "f"(v.d), "f"(v.e));                                            \
  }

CASE(plain, "mul.f32 p, a, b; add.f32 x, c, p;")
CASE(in_place, "mul.f32 a, a, b; mov.f32 b, d; sub.f32 x, a, b;")
CASE(negated, "mul.f32 p, a, b; neg.f32 q, p; mov.f32 r, q; add.f32 x, r, c;")
CASE(two_sums, "mul.f32 p, a, b; add.f32 x, p, c; sub.f32 y, d, p;")
CASE(first_of_two, "mul.f32 p, a, b; mul.f32 q, c, d; sub.f32 x, q, p;")
CASE(less_used_of_two, "mul.f32 p, a, b; mul.f32 q, c, d; add.f32 y, p, e; sub.f32 x, p, q;")
CASE(butterfly, "mul.f32 p, a, b; mul.f32 q, c, d; sub.f32 x, p, q; add.f32 y, q, p;")
CASE(flushing, "mul.ftz.f32 p, a, b; sub.ftz.f32 x, c, p;")
CASE(saturating_sum, "mul.f32 p, a, b; sub.sat.f32 x, p, c;")
CASE(guarded_sum, "mul.f32 p, a, b; mov.f32 x, d; @g sub.f32 x, p, c;")
CASE(across_a_barrier, "mul.f32 p, a, b; bar.sync 0; sub.f32 x, p, c;")
CASE(also_stored, "mul.f32 y, a, b; sub.f32 x, y, c;")
CASE(rounding_product, "mul.rn.f32 p, a, b; sub.f32 x, p, c;")
CASE(rounding_sum, "mul.f32 p, a, b; sub.rn.f32 x, p, c;")
CASE(only_one_flushes, "mul.ftz.f32 p, a, b; sub.f32 x, p, c;")
CASE(guarded_product, "mov.f32 p, d; @g mul.f32 p, a, b; sub.f32 x, p, c;")
CASE(across_a_branch, "mul.f32 p, a, b; @!g bra over; div.rn.f32 y, d, e; over: sub.f32 x, p, c;")
CASE(across_a_division, "mul.f32 p, a, b; div.rn.f32 y, d, e; sub.f32 x, p, c;")

__global__ void other_precisions(double* wide, unsigned* halves) {
  asm("{ .reg .f64 p; mul.f64 p, %1, %1; sub.f64 %0, %2, p; }" : "=d"(wide[2]) : "d"(wide[0]), "d"(wide[1]));
  asm("{ .reg .b32 p; mul.f16x2 p, %1, %1; sub.f16x2 %0, p, %2; }" : "=r"(halves[2]) : "r"(halves[0]), "r"(halves[1]));
}

int main() {
  std::vector<Inputs> inputs(256);
  for (Inputs& v : inputs) {
    for (float* value : {&v.a, &v.b, &v.c, &v.d, &v.e}) *value = 1 + std::rand() / float(RAND_MAX);
  }
  const Inputs* in = upload(inputs);
  float2* out = upload(std::vector<float2>(inputs.size()));
  const auto rounded = [](volatile float product) { return product; };

#define GIVES(kernel, want_x, want_y)                             \
  {                                                               \
    kernel<<<1, inputs.size()>>>(in, out);                        \
    const std::vector<float2> got = download(out, inputs.size()); \
    bool kernel = true;                                           \
    for (size_t i = 0; i < got.size(); ++i) {                     \
      const auto [a, b, c, d, e] = inputs[i];                     \
      kernel &= got[i].x == (want_x) && got[i].y == (want_y);     \
    }                                                             \
    EXPECT(kernel);                                               \
  }
  GIVES(plain, fmaf(a, b, c), 0)
  GIVES(in_place, fmaf(a, b, -d), 0)
  GIVES(negated, fmaf(-a, b, c), 0)
  GIVES(two_sums, fmaf(a, b, c), fmaf(-a, b, d))
  GIVES(first_of_two, fmaf(c, d, -a * b), 0)
  GIVES(less_used_of_two, fmaf(-c, d, a * b), rounded(a * b) + e)
  GIVES(butterfly, fmaf(a, b, -c * d), fmaf(a, b, c * d))
  GIVES(flushing, fmaf(-a, b, c), 0)
  GIVES(saturating_sum, fminf(fmaxf(fmaf(a, b, -c), 0), 1), 0)
  GIVES(guarded_sum, fmaf(a, b, -c), 0)
  GIVES(across_a_barrier, fmaf(a, b, -c), 0)
  GIVES(also_stored, rounded(a * b) - c, a * b)
  GIVES(rounding_product, rounded(a * b) - c, 0)
  GIVES(rounding_sum, rounded(a * b) - c, 0)
  GIVES(only_one_flushes, rounded(a * b) - c, 0)
  GIVES(guarded_product, rounded(a * b) - c, 0)
  GIVES(across_a_branch, rounded(a * b) - c, d / e)
  GIVES(across_a_division, rounded(a * b) - c, d / e)

  // (1 + u)^2 and 1 + 2u differ by u^2, which a rounded product loses.
  double* wide = upload<double>({1 + 0x1p-30, 1 + 0x1p-29, 0});
  unsigned* halves = upload<unsigned>({0x3C083C10, 0x3C103C20, 0});
  other_precisions<<<1, 1>>>(wide, halves);
  EXPECT(download(wide, 3)[2] == -0x1p-60);
  EXPECT(download(halves, 3)[2] == 0x04000C00);
  return verdict();
}
