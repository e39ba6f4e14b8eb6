// Half precision and bfloat16, singly and in pairs.
#include "warpline/isa/lanes/approximate.h"
#include "warpline/ptx/decode/semantics.h"
#include "warpline/ptx/execute/pairwise.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <typename Body>
constexpr Semantics on_words(const Handlers& handlers) {
  return {&handlers, nullptr, kWord, {kWord, kWord, kWord}, Body::kSources};
}

// A scalar is the low side of a pair whose high side may hold anything, so one handler serves for both.
template <typename Element, auto kFunction, typename Body = Pairwise<Element, kFunction>>
constexpr Semantics pairs = on_words<Body>(kVectorised<Body>);
template <typename Element, auto kFunction, typename Body = Pairwise<Element, kFunction>>
constexpr Semantics rare_pairs = on_words<Body>(kPortableOnly<Body>);

float signed_multiply_add(float a, float b, float c, Mode mode) {
  return multiply_add_to_odd(negated_if(a, mode, kNegateProduct), b, negated_if(c, mode, kNegateAddend));
}

constexpr Form kForms[] = {
    {"add.rn?.ftz?.sat?.f16|f16x2", pairs<Half, float_add<float>>, "h", Idiom::float_add},
    {"sub.rn?.ftz?.sat?.f16|f16x2", pairs<Half, float_subtract<float>>, "h", Idiom::float_subtract},
    {"mul.rn?.ftz?.sat?.f16|f16x2", pairs<Half, float_multiply<float>>, "h", Idiom::float_multiply},
    {"fma.rn.ftz?.sat|relu?.f16|f16x2", pairs<Half, multiply_add_to_odd>, "h"},
    {"+fma.f16x2", pairs<Half, signed_multiply_add>, "h"},
    {"neg.ftz?.f16|f16x2", pairs<Half, float_negate<float>>, "h", Idiom::float_negate},
    {"abs.ftz?.f16|f16x2", pairs<Half, float_absolute<float>>, "h"},
    {"min.ftz?.NaN?.f16|f16x2", pairs<Half, extreme<false>>, "i"},
    {"max.ftz?.NaN?.f16|f16x2", pairs<Half, extreme<true>>, "i"},
    {"min.ftz?.NaN?.xorsign.abs.f16|f16x2", rare_pairs<Half, extreme_magnitude<false>>, "i"},
    {"max.ftz?.NaN?.xorsign.abs.f16|f16x2", rare_pairs<Half, extreme_magnitude<true>>, "i"},
    {"ex2.approx.f16", pairs<Half, approximate_exp2>, "s"},
    {"ex2.approx.f16x2", pairs<Half, approximate_exp2>, "ssi"},
    {"tanh.approx.f16", pairs<Half, approximate_tanh>, "s"},
    {"tanh.approx.f16x2", pairs<Half, approximate_tanh>, "ssi"},
    {"setp.ftz?.f16", adjusting<compare<Half>>, "h", Idiom::compare},

    {"fma.rn.relu?.bf16|bf16x2", pairs<BFloat, multiply_add_to_odd>, "h"},
    {"neg.bf16|bf16x2", pairs<BFloat, float_negate<float>>, "h"},
    {"abs.bf16|bf16x2", pairs<BFloat, float_absolute<float>>, "h"},
    {"min.NaN?.bf16|bf16x2", pairs<BFloat, extreme<false>>, "i"},
    {"max.NaN?.bf16|bf16x2", pairs<BFloat, extreme<true>>, "i"},
    {"min.NaN?.xorsign.abs.bf16|bf16x2", rare_pairs<BFloat, extreme_magnitude<false>>, "i"},
    {"max.NaN?.xorsign.abs.bf16|bf16x2", rare_pairs<BFloat, extreme_magnitude<true>>, "i"},
};

}  // namespace

std::span<const Form> half_forms() { return kForms; }

}  // namespace warpline::ptx
