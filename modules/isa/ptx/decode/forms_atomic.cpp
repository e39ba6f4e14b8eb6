// The operations of atom and red.
#include "warpline/ptx/decode/semantics.h"
#include "warpline/ptx/execute/atomic.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <auto kUpdate, auto kSharedUpdate = kUpdate>
constexpr Semantics atomic = semantics_of(kUpdate, &kVectorised<Atomic<kUpdate, kSharedUpdate>>);

/// L2 prefers the new NaN, and does not make it quiet.
double add_in_l2(double old, double b) { return std::isnan(b) ? b : (std::isnan(old) ? old : float_add(old, b)); }

constexpr Form kForms[] = {
    {"atom.add.u32|s32", atomic<add<U32>>, "m"},
    {"atom.add.u64", atomic<add<U64>>, "m"},
    {"atom.add.f32", atomic<add_flushing, float_add<float>>, "m"},
    {"atom.add.f64", atomic<add_in_l2, float_add<double>>, "m"},
    {"atom.add.noftz.f16", atomic<add_halves>, "m"},
    {"atom.add.noftz.f16x2", atomic<add_pairs>, "m"},
    {"atom.inc.u32", atomic<increment_wrapping>, "m"},
    {"atom.dec.u32", atomic<decrement_wrapping>, "m"},
    {"atom.min.s32", atomic<minimum<S32>>, "m"},
    {"atom.min.u32", atomic<minimum<U32>>, "m"},
    {"atom.min.s64", atomic<minimum<S64>>, "m"},
    {"atom.min.u64", atomic<minimum<U64>>, "m"},
    {"atom.max.s32", atomic<maximum<S32>>, "m"},
    {"atom.max.u32", atomic<maximum<U32>>, "m"},
    {"atom.max.s64", atomic<maximum<S64>>, "m"},
    {"atom.max.u64", atomic<maximum<U64>>, "m"},
    {"atom.and.b32", atomic<bit_and<U32>>, "m"},
    {"atom.and.b64", atomic<bit_and<U64>>, "m"},
    {"atom.or.b32", atomic<bit_or<U32>>, "m"},
    {"atom.or.b64", atomic<bit_or<U64>>, "m"},
    {"atom.xor.b32", atomic<bit_xor<U32>>, "m"},
    {"atom.xor.b64", atomic<bit_xor<U64>>, "m"},
    {"atom.exch.b32", atomic<second<U32>>, "m"},
    {"atom.exch.b64", atomic<second<U64>>, "m"},
    {"atom.cas.b16", atomic<compare_and_swap<U16>>, "m"},
    {"atom.cas.b32", atomic<compare_and_swap<U32>>, "m"},
    {"atom.cas.b64", atomic<compare_and_swap<U64>>, "m"},
};

}  // namespace

std::span<const Form> atomic_forms() { return kForms; }

}  // namespace warpline::ptx
