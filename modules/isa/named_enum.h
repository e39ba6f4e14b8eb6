#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#define WARPLINE_ENUMERATOR(name) name,
#define WARPLINE_ENUMERATOR_NAME(name) std::string_view{#name},

/// From a macro that applies its argument to each name: the enum `Type`, and its names in `kTypeNames`.
#define WARPLINE_NAMED_ENUM(Type, LIST)                         \
  enum class Type : std::uint8_t { LIST(WARPLINE_ENUMERATOR) }; \
  inline constexpr std::array k##Type##Names { LIST(WARPLINE_ENUMERATOR_NAME) }
