// What the PTX manual says that instructions give, worked out without any of Warpline's code.
// Each function throws std::out_of_range for an instruction that it does not know.
#pragma once

#include <span>

#include "trial.h"

namespace warpline::test {

using Integer = __int128_t;

/// Nothing where the manual leaves the outcome open.
std::optional<Outcome> expected_outcome(const Trial& trial, const Sample& sample);
Outcome collective_outcome(const Trial& trial, std::span<const Sample> warp, unsigned lane);
/// Whether an approximation is within its error bound.
bool is_close_enough(const Trial& trial, const Sample& sample, Bits result);

// The parts of expected_outcome. Results may have stray bits above their width.
std::optional<Outcome> integer_outcome(const Trial& trial, const Sample& sample);
Bits float_result(const Trial& trial, const Sample& sample);
Bits converted(const Trial& trial, const Sample& sample);
Bits video_result(const Trial& trial, const Sample& sample);

/// The low bits of `bits`, as a number.
Integer integer_of(const Format& format, Bits bits);
Integer clamped(const Format& format, Integer value);
/// An element, flushed to zero if it is subnormal.
Bits flushed(const Format& format, Bits bits);
/// Whether two values in that order (negative for less; nothing for unordered) meet the trial's comparison.
bool meets_comparison(const Trial& trial, std::optional<int> order);

}  // namespace warpline::test
