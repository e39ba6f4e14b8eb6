#pragma once

#include <cstdint>

#include "warpline/isa/lanes/floating.h"

namespace warpline::ptx {

/// An operation's modifiers: flags, a rounding mode, and eight bits whose meaning is the operation's own.
enum class Mode : std::uint32_t {};

inline constexpr std::uint32_t kFlushSingles = 1;
inline constexpr std::uint32_t kFlushHalves = 2;
inline constexpr std::uint32_t kSaturate = 4;
inline constexpr std::uint32_t kAdjustments = kFlushSingles | kFlushHalves | kSaturate;

constexpr std::uint32_t rounding_bits(lanes::Rounding rounding) { return static_cast<std::uint32_t>(rounding) << 4; }
constexpr lanes::Rounding rounding_of(std::uint32_t mode) { return static_cast<lanes::Rounding>(mode >> 4 & 3); }
constexpr std::uint32_t detail_bits(std::uint32_t detail) { return detail << 8; }
constexpr std::uint32_t detail_of(std::uint32_t mode) { return mode >> 8; }

}  // namespace warpline::ptx
