// PTX's types, as layouts of bits.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace warpline::test {

using Bits = std::uint64_t;

constexpr Bits ones(unsigned count) { return count >= 64 ? ~Bits{0} : (Bits{1} << count) - 1; }

struct Format {
  unsigned width = 0;  // Of one element.
  unsigned elements = 1;
  unsigned exponent_width = 0;  // 0 for an integer.
  bool is_signed = false;

  bool operator==(const Format&) const = default;
  [[nodiscard]] unsigned total_width() const { return width * elements; }
  [[nodiscard]] Bits element(Bits packed, unsigned index) const { return packed >> (index * width) & ones(width); }

  [[nodiscard]] bool is_float() const { return exponent_width != 0; }
  [[nodiscard]] unsigned fraction_width() const { return width - exponent_width - 1; }
  [[nodiscard]] int bias() const { return static_cast<int>(ones(exponent_width - 1)); }
  [[nodiscard]] Bits sign_bit() const { return Bits{1} << (width - 1); }
  [[nodiscard]] Bits magnitude(Bits bits) const { return bits & ones(width - 1); }
  [[nodiscard]] Bits infinity() const { return ones(exponent_width) << fraction_width(); }
  /// Only e4m3 has none: its highest exponent holds numbers, and one NaN.
  [[nodiscard]] bool has_infinity() const { return exponent_width != 4; }
  [[nodiscard]] Bits highest_finite() const { return (has_infinity() ? infinity() : ones(width - 1)) - 1; }
  [[nodiscard]] bool is_nan(Bits bits) const { return magnitude(bits) > highest_finite() + (has_infinity() ? 1 : 0); }
};

std::optional<Format> format_named(std::string_view name);

}  // namespace warpline::test
