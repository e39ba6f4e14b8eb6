// From a coordinate to the two texels around it, in hardware's fixed point.
#pragma once

#include <cmath>

#include "warpline/isa/lanes/simd.h"
#include "warpline/texture/channel.h"

namespace warpline::texture {

/// Weights, and places between texels or levels, count 256ths.
inline constexpr S32 kOne = 256;

inline S32 floor_of(float value) { return static_cast<S32>(std::floor(value)); }

inline constexpr Row kZeros{};

/// Plain assignment would become a string instruction, which is slow to start.
template <typename Path>
void clear(Row& row) {
  Path::store(&row, kZeros, lanes::kAllLanes);
}

/// NaNs and subnormals count as zero.
inline float bounded(float value, float limit) {
  return std::fabs(value) >= 0x1p-126F ? std::clamp(value, -limit, limit) : 0;
}

/// Of a normalised coordinate.
constexpr int fraction_bits_for(U32 size) { return size <= 8192 ? 21 : (size <= 65536 ? 22 : 23); }

struct AxisRule {
  S32 size;
  unsigned mode;  // A wl_address_mode.
  bool normalised;
  bool linear;
  int fraction_bits;
};

struct Axis {
  std::array<Row, 2> index;     // Without filtering, only the first is set.
  std::array<Mask, 2> outside;  // The lanes that get the border. Their indices may be anything.
  Row fraction;                 // The weight of the second texel.
};

/// In 512ths of a texel, rounded down. Far coordinates come nearer, to a place that no offset can tell from theirs.
inline Row fixed_point(const Row& coordinates, const AxisRule& rule) {
  if (!rule.normalised) {
    return make_row([&](unsigned lane) { return floor_of(bounded(as_float(coordinates[lane]), 0x1p18F) * 512); });
  }
  const bool repeats = rule.mode == WL_ADDRESS_WRAP || rule.mode == WL_ADDRESS_MIRROR;
  const S32 reach = 2 + 64 / rule.size;
  const float limit = repeats ? 0x1p24F : static_cast<float>(reach);
  const S32 wholes_kept = repeats ? 1 : -1;
  const auto scale = static_cast<float>(1 << rule.fraction_bits);
  const double step = 512.0 * rule.size / scale;
  return make_row([&, period = 512 * rule.size](unsigned lane) {
    const float coordinate = bounded(as_float(coordinates[lane]), limit);
    const float whole = std::floor(coordinate);
    const float fraction = std::floor(coordinate * scale) - whole * scale;
    return (static_cast<S32>(whole) & wholes_kept) * period + static_cast<S32>(fraction * step);
  });
}

template <typename Path>
Mask lanes_outside(const Row& indices, U32 size) {
  return lanes::lanes_where<Path>([&](unsigned lane) { return indices[lane] >= size ? 1 : 0; });
}

inline void clamp_indices(Row& indices, U32 size) {
  for (U32& index : indices) index = std::min<U32>(std::max(static_cast<S32>(index), 0), size - 1);
}

/// Brings indices into the texture, or gives the lanes that have left it.
template <typename Path>
Mask apply_address_mode(Row& indices, S32 size, unsigned mode) {
  if (mode == WL_ADDRESS_BORDER) return lanes_outside<Path>(indices, size);
  if (mode == WL_ADDRESS_CLAMP) {
    clamp_indices(indices, size);
    return 0;
  }
  const S32 period = mode == WL_ADDRESS_MIRROR ? 2 * size : size;
  const float inverse = 1.0F / static_cast<float>(period);
  for (U32& index : indices) {
    const auto unwrapped = static_cast<S32>(index);
    const S32 wrapped = unwrapped - period * floor_of((static_cast<float>(unwrapped) + 0.5F) * inverse);
    index = std::min(wrapped, 2 * size - 1 - wrapped);
  }
  return 0;
}

struct PlaceOnAxis {
  /// `offsets` are in texels.
  template <typename Path>
  static void run(const Row& coordinates, const Row& offsets, AxisRule rule, Axis& axis) {
    const Row fixed = fixed_point(coordinates, rule);
    if (!rule.linear) {
      axis.index[0] = make_row([&](unsigned lane) { return (static_cast<S32>(fixed[lane]) >> 9) + offsets[lane]; });
      clear<Path>(axis.fraction);
      axis.outside[0] = apply_address_mode<Path>(axis.index[0], rule.size, rule.mode);
      return;
    }
    // Where both texels are clamped to the same one, the second has no weight.
    const U32 fraction_at_edge = rule.mode == WL_ADDRESS_CLAMP ? 0 : kOne - 1;
    const U32 last = rule.size - 1;
    const Row places = make_row(
        [&](unsigned lane) { return ((static_cast<S32>(fixed[lane]) + 1) >> 1) - kOne / 2 + offsets[lane] * kOne; });
    for (unsigned lane = 0; lane < kWidth; ++lane) {
      const U32 index = static_cast<S32>(places[lane]) >> 8;
      axis.index[0][lane] = index;
      axis.index[1][lane] = index + 1;
      axis.fraction[lane] = places[lane] & (index < last ? kOne - 1 : fraction_at_edge);
    }
    for (unsigned side = 0; side < 2; ++side) {
      axis.outside[side] = apply_address_mode<Path>(axis.index[side], rule.size, rule.mode);
    }
  }
};

}  // namespace warpline::texture
