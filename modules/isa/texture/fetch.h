// What a warp asks of a texture.
#pragma once

#include "warpline/texture/texture.h"

namespace warpline::texture {

using Vectors = std::array<const Row*, 3>;

/// No pointer is null: what a fetch lacks is zeros.
struct Fetch {
  enum Kind : std::uint8_t {
    sample,
    load,    // By whole numbers. What is outside reads as zeros, but within a given level coordinates are clamped.
    gather,  // One channel of the four texels that filtering would use.
  };
  enum Detail : std::uint8_t { base, given_level, gradients };

  Kind kind = sample;
  Detail detail = base;
  unsigned channel = 0;  // Of a gather.
  Vectors position{};
  Vectors offset{};  // In texels.
  const Row* layer = nullptr;
  const Row* level = nullptr;
  Vectors along_x{};  // The gradients.
  Vectors along_y{};
};

/// Whether an instruction for the shape `wanted` gets anything from a texture. If not, hardware gives zeros.
inline bool can_fetch(wl_texture_shape wanted, Fetch::Kind kind, wl_texture_shape actual) {
  if (wanted == WL_SHAPE_1D && kind == Fetch::load) wanted = WL_SHAPE_BUFFER;
  const auto family = [](wl_texture_shape shape) {
    if (shape == WL_SHAPE_1D || shape == WL_SHAPE_2D_LAYERS) return WL_SHAPE_2D;
    return shape == WL_SHAPE_CUBE_LAYERS ? WL_SHAPE_CUBE : shape;
  };
  return family(wanted) == family(actual);
}

}  // namespace warpline::texture
