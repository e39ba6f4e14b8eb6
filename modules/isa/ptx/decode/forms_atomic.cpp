// The operations of atom and red.
#include "warpline/ptx/decode/semantics.h"
#include "warpline/ptx/execute/atomic.h"

namespace warpline::ptx {
namespace {

using namespace lanes;

template <auto kUpdate>
constexpr Semantics atomic = semantics_of(kUpdate, &kVectorised<Atomic<kUpdate>>);

constexpr Form kForms[] = {
    {"atom.add.u32|s32", atomic<add<U32>>, "m"},
    {"atom.add.u64|s64", atomic<add<U64>>, "m"},
    {"atom.add.f32", atomic<add_flushing>, "m"},
    {"atom.add.noftz.f32", atomic<float_add<float>>, "m"},
    {"atom.add.f64", atomic<float_add<double>>, "m"},
    {"atom.add.noftz.f16", atomic<on_halves<add<double>, Half, Half>>, "m"},
    {"atom.add.noftz.f16x2", atomic<on_pairs<add<double>, HalfPair, HalfPair>>, "m"},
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
