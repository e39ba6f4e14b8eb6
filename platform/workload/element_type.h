#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace warpline::workload {

/// Holds any element exactly, 64-bit integers too.
using Number = long double;

/// What a buffer is made of, or a scalar argument is, by its name in PTX.
struct ElementType {
  std::string_view name;
  std::size_t bytes;
  /// False if the type has no such value. Floating-point types round.
  bool (*store)(Number value, std::byte* element);
  Number (*load)(const std::byte* element);
  std::string (*text)(const std::byte* element);
};

std::span<const ElementType> element_types();

}  // namespace warpline::workload
