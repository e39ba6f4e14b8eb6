// What the tables of forms are written with.
#pragma once

#include "warpline/ptx/decode/forms.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {

template <typename T>
constexpr Type type_of() {
  if (std::is_same_v<T, Flag>) return kPredicate;
  if (std::is_floating_point_v<T> || std::is_same_v<T, lanes::Half>) return {Type::floating, sizeof(T)};
  return {std::is_signed_v<T> ? Type::signed_integer : Type::bits, sizeof(T)};
}

template <typename Result, typename... Arguments>
constexpr Semantics semantics_of(Result (* /*function*/)(Arguments...), const Handlers* plain,
                                 const Handlers* adjusting = nullptr) {
  return {plain, adjusting, type_of<Result>(), {type_of<Arguments>()...}, ((kSlots<Arguments> != 0 ? 1U : 0U) + ...)};
}

/// A lane function, compiled for every SIMD path.
template <auto kFunction>
inline constexpr Semantics fast = semantics_of(kFunction, &kVectorised<Lanewise<kFunction>>);

/// One that is compiled once, because it is rare or does not vectorise.
template <auto kFunction>
inline constexpr Semantics rare = semantics_of(kFunction, &kPortableOnly<Lanewise<kFunction>>);

/// Like `fast`, for a form that may have .ftz or .sat.
template <auto kFunction>
inline constexpr Semantics adjustable = semantics_of(kFunction, &kVectorised<Lanewise<kFunction>>,
                                                     &kVectorised<Lanewise<kFunction, true>>);

/// Like `adjustable`, where one handler for both cases is fast enough.
template <auto kFunction>
inline constexpr Semantics adjusting = semantics_of(kFunction, &kVectorised<Lanewise<kFunction, true>>);

/// Like `rare`, for a form that may have .ftz or .sat.
template <auto kFunction>
inline constexpr Semantics rare_adjusting = semantics_of(kFunction, &kPortableOnly<Lanewise<kFunction, true>>);

/// The low four bits of the detail are the relations that give true if `c` is false; the next four, if it is true.
template <typename T>
Flag compare(T a, T b, Flag c, Mode mode) {
  const std::uint32_t relations = detail_of(static_cast<std::uint32_t>(mode));
  return Flag{lanes::relation(a, b) & (c == Flag{0} ? relations : relations >> 4)};
}

template <typename T>
T select(T a, T b, Flag c) {
  return c != Flag{0} ? a : b;
}

/// `a` if `c` is not negative, else `b`.
template <typename T, typename Condition>
T select_by_sign(T a, T b, Condition c) {
  return c >= 0 ? a : b;
}

}  // namespace warpline::ptx
