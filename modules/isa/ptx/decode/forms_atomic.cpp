// The operations of atom and red.
#include "warpline/ptx/decode/semantics.h"
#include "warpline/ptx/execute/atomic.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <auto kUpdate>
constexpr Semantics fast_atomic = semantics_of(kUpdate, &kVectorised<Atomic<kUpdate>>);
template <auto kUpdate>
constexpr Semantics rare_atomic = semantics_of(kUpdate, &kPortableOnly<Atomic<kUpdate>>);

constexpr Form kForms[] = {
    {"atom.add.u32|s32", fast_atomic<add<U32>>, "m"},
    {"atom.add.u64|s64", rare_atomic<add<U64>>, "m"},
    {"atom.add.f32", fast_atomic<add_flushing>, "m"},
    {"atom.add.noftz.f32", fast_atomic<float_add<float>>, "m"},
    {"atom.add.f64", rare_atomic<float_add<double>>, "m"},
    {"atom.add.noftz.f16", rare_atomic<on_halves<add<double>, Half, Half>>, "m"},
    {"atom.add.noftz.f16x2", rare_atomic<on_pairs<add<double>, HalfPair, HalfPair>>, "m"},
    {"atom.inc.u32", rare_atomic<increment_wrapping>, "m"},
    {"atom.dec.u32", rare_atomic<decrement_wrapping>, "m"},
    {"atom.min.s32", rare_atomic<minimum<S32>>, "m"},
    {"atom.min.u32", rare_atomic<minimum<U32>>, "m"},
    {"atom.min.s64", rare_atomic<minimum<S64>>, "m"},
    {"atom.min.u64", rare_atomic<minimum<U64>>, "m"},
    {"atom.max.s32", rare_atomic<maximum<S32>>, "m"},
    {"atom.max.u32", rare_atomic<maximum<U32>>, "m"},
    {"atom.max.s64", rare_atomic<maximum<S64>>, "m"},
    {"atom.max.u64", rare_atomic<maximum<U64>>, "m"},
    {"atom.and.b32", rare_atomic<bit_and<U32>>, "m"},
    {"atom.and.b64", rare_atomic<bit_and<U64>>, "m"},
    {"atom.or.b32", rare_atomic<bit_or<U32>>, "m"},
    {"atom.or.b64", rare_atomic<bit_or<U64>>, "m"},
    {"atom.xor.b32", rare_atomic<bit_xor<U32>>, "m"},
    {"atom.xor.b64", rare_atomic<bit_xor<U64>>, "m"},
    {"atom.exch.b32", rare_atomic<second<U32>>, "m"},
    {"atom.exch.b64", rare_atomic<second<U64>>, "m"},
    {"atom.cas.b16", rare_atomic<compare_and_swap<U16>>, "m"},
    {"atom.cas.b32", rare_atomic<compare_and_swap<U32>>, "m"},
    {"atom.cas.b64", rare_atomic<compare_and_swap<U64>>, "m"},
};

}  // namespace

std::span<const Form> atomic_forms() { return kForms; }

}  // namespace warpline::ptx
