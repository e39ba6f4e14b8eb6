// Operations across the lanes of a warp. Their first three operands are as Collective describes.
#pragma once

#include "warpline/ptx/execute/context.h"

namespace warpline::ptx {

// Each of these enumerations is an operation's detail, and is in the order of the modifiers that choose it.
enum class ShuffleKind : std::uint8_t { up, down, butterfly, index };
enum class VoteKind : std::uint8_t { all, any, uniform, ballot };
enum class MatchKind : std::uint8_t { any, all };
enum class ReduceKind : std::uint8_t { add, min, max, bit_and, bit_or, bit_xor, signed_min, signed_max };

/// Takes a lane or a distance, then the clamp and segment mask. Gives the value, and whether its lane was in range.
extern const Handlers kShuffle;
extern const Handlers kVote;
/// Gives a mask, and whether all members agree.
extern const Handlers kMatch;
extern const Handlers kReduce;

}  // namespace warpline::ptx
