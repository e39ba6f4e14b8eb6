// Half precision, singly and in pairs.
#include "warpline/isa/lanes/approximate.h"
#include "warpline/ptx/decode/semantics.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

double multiply_add_or_zero(double a, double b, double c) { return a * b + c < 0 ? 0 : a * b + c; }

template <auto kOperation>
constexpr auto kUnary = on_halves<kOperation, Half>;
template <auto kOperation>
constexpr auto kUnaryPair = on_pairs<kOperation, HalfPair>;
template <auto kOperation>
constexpr auto kBinaryPair = on_pairs<kOperation, HalfPair, HalfPair>;
template <auto kOperation>
constexpr auto kTernaryPair = on_pairs<kOperation, HalfPair, HalfPair, HalfPair>;

// A half is the low side of a pair whose high side may hold anything, so one function serves for both.
constexpr Form kForms[] = {
    {"add.rn?.ftz?.sat?.f16|f16x2", adjusting<kBinaryPair<add<double>>>, "h"},
    {"sub.rn?.ftz?.sat?.f16|f16x2", adjusting<kBinaryPair<subtract<double>>>, "h"},
    {"mul.rn?.ftz?.sat?.f16|f16x2", adjusting<kBinaryPair<multiply<double>>>, "h"},
    {"fma.rn.ftz?.sat?.f16|f16x2", adjusting<kTernaryPair<multiply_add<double>>>, "h"},
    {"fma.rn.ftz?.relu.f16|f16x2", rare_adjusting<kTernaryPair<multiply_add_or_zero>>, "h"},
    {"neg.ftz?.f16|f16x2", rare_adjusting<kUnaryPair<float_negate<double>>>, "h"},
    {"abs.ftz?.f16|f16x2", rare_adjusting<kUnaryPair<float_absolute<double>>>, "h"},
    {"min.ftz?.f16|f16x2", rare_adjusting<kBinaryPair<float_extreme<double, false>>>, "i"},
    {"max.ftz?.f16|f16x2", rare_adjusting<kBinaryPair<float_extreme<double, true>>>, "i"},
    {"min.NaN.ftz?.f16|f16x2", rare_adjusting<kBinaryPair<float_extreme_or_nan<double, false>>>, "i"},
    {"max.NaN.ftz?.f16|f16x2", rare_adjusting<kBinaryPair<float_extreme_or_nan<double, true>>>, "i"},
    {"ex2.approx.f16", rare<kUnary<power_of_two>>, "s"},
    {"ex2.approx.f16x2", rare<kUnaryPair<power_of_two>>, "ssi"},
    {"tanh.approx.f16", rare<kUnary<hyperbolic_tangent>>, "s"},
    {"tanh.approx.f16x2", rare<kUnaryPair<hyperbolic_tangent>>, "ssi"},
    {"setp.ftz?.f16", adjusting<compare<Half>>, "h", Idiom::compare},
};

}  // namespace

std::span<const Form> half_forms() { return kForms; }

}  // namespace warpline::ptx
