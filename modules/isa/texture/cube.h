// The faces of a cubemap.
#pragma once

#include <cstdlib>

#include "warpline/texture/filter.h"
#include "warpline/texture/texels.h"

namespace warpline::texture {

inline constexpr U32 kFaces = 6;

/// A direction, as a face sees it.
template <typename T>
struct OnFace {
  T across, down, outward;
};

/// Of equal components, z goes first and x last.
template <typename T>
U32 face_of(T x, T y, T z) {
  const bool along_z = (std::abs(z) >= std::abs(x)) & (std::abs(z) >= std::abs(y));
  const bool along_y = std::abs(y) >= std::abs(x);
  return along_z ? 4 + (z < 0 ? 1 : 0) : (along_y ? 2 + (y < 0 ? 1 : 0) : (x < 0 ? 1 : 0));
}

template <typename T>
OnFace<T> seen_from(U32 face, T x, T y, T z) {
  const T sign = face % 2 == 0 ? 1 : -1;
  const U32 axis = face / 2;
  return {axis == 0 ? -sign * z : (axis == 1 ? x : sign * x), axis == 1 ? sign * z : -y,
          sign * (axis == 0 ? x : (axis == 1 ? y : z))};
}

/// Turns directions into a face and normalised coordinates on it.
inline void project_on_cube(const std::array<const Row*, 3>& rows, Row& across, Row& down, Row& faces) {
  const std::array direction{*rows[0], *rows[1], *rows[2]};
  for (unsigned lane = 0; lane < kWidth; ++lane) {
    const auto size = [&](unsigned axis) {
      const U32 magnitude = direction[axis][lane] & 0x7FFFFFFF;
      return magnitude > 0x7F800000 ? 0 : magnitude;
    };
    const float scale = 1 / as_float(std::max(std::max(size(0), size(1)), size(2)));
    const auto scaled = [&](unsigned axis) {
      return bounded(as_float(direction[axis][lane]) * (scale < 0x1p-126F ? 0 : scale), 1);
    };
    const float x = scaled(0), y = scaled(1), z = scaled(2);
    faces[lane] = face_of(x, y, z);
    const OnFace<float> point = seen_from(faces[lane], x, y, z);
    const auto normalised = [](float place) { return as_word(std::floor(place * 0x1p22F) * 0x1p-23F + 0.5F); };
    across[lane] = normalised(point.across);
    down[lane] = normalised(point.down);
  }
}

/// For each texel of a quad, the lanes in which it lies over a corner of the cube, where there is none.
using MissingTexels = std::array<Mask, 4>;

using MovedPlaces = std::array<std::array<Row, 3>, 4>;

/// Moves the texels that lie over an edge of their face onto the next face. `quad` may then point into `moved`.
MissingTexels cross_edges(U32 size, Mask lanes, std::array<Places, 4>& quad, MovedPlaces& moved);
/// The three texels that meet at a corner share the weight of the fourth.
void share_out(const MissingTexels& missing, QuadWeights& weights);

}  // namespace warpline::texture
