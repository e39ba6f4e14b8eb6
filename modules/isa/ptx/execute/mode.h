#pragma once

#include <cstdint>

#include "warpline/isa/lanes/floating.h"

namespace warpline::ptx {

/// An operation's modifiers: flags, a rounding mode, and 24 bits whose meaning is the operation's own.
enum class Mode : std::uint32_t {};

inline constexpr std::uint32_t kFlushSingles = 1;
inline constexpr std::uint32_t kFlushHalves = 2;
inline constexpr std::uint32_t kSaturate = 4;
inline constexpr std::uint32_t kAdjustments = kFlushSingles | kFlushHalves | kSaturate;
inline constexpr std::uint32_t kRectify = 8;
inline constexpr std::uint32_t kStayFinite = 0x40;
inline constexpr std::uint32_t kKeepNan = 0x80;

constexpr std::uint32_t rounding_bits(lanes::Rounding rounding) { return static_cast<std::uint32_t>(rounding) << 4; }
constexpr lanes::Rounding rounding_of(std::uint32_t mode) { return static_cast<lanes::Rounding>(mode >> 4 & 3); }
constexpr std::uint32_t detail_bits(std::uint32_t detail) { return detail << 8; }
constexpr std::uint32_t detail_of(std::uint32_t mode) { return mode >> 8; }
constexpr bool has_flag(Mode mode, std::uint32_t flag) { return (static_cast<std::uint32_t>(mode) & flag) != 0; }

// The detail of a multiplication and an addition that were contracted.
inline constexpr std::uint32_t kNegateProduct = detail_bits(1);
inline constexpr std::uint32_t kNegateAddend = detail_bits(2);

}  // namespace warpline::ptx
