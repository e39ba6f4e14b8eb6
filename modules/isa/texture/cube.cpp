#include "warpline/texture/cube.h"

#include <utility>

namespace warpline::texture {
namespace {

/// The reverse of seen_from().
std::array<S32, 3> direction_of(U32 face, OnFace<S32> point) {
  const S32 sign = face % 2 == 0 ? 1 : -1;
  if (face / 2 == 0) return {sign * point.outward, -point.down, -sign * point.across};
  if (face / 2 == 1) return {point.across, sign * point.outward, sign * point.down};
  return {sign * point.across, -point.down, sign * point.outward};
}

/// In half texels from the cube's centre, the texel is one beyond an edge. Its neighbour is one short of that edge.
void move_to_next_face(S32 size, U32& column, U32& row, U32& layer) {
  const auto centred = [size](U32 index) { return 2 * static_cast<S32>(index) + 1 - size; };
  const U32 face = layer % kFaces;
  const auto [x, y, z] = direction_of(face, {centred(column), centred(row), size - 1});
  const U32 next_face = face_of(x, y, z);
  const OnFace<S32> point = seen_from(next_face, x, y, z);
  column = (point.across + size - 1) / 2;
  row = (point.down + size - 1) / 2;
  layer += next_face - face;
}

}  // namespace

MissingTexels cross_edges(U32 size, Mask lanes, std::array<Places, 4>& quad, MovedPlaces& moved) {
  MissingTexels missing{};
  for (unsigned corner = 0; corner < 4; ++corner) {
    Places& places = quad[corner];
    if (places.inside == lanes) continue;
    auto& [x, y, z] = moved[corner] = {*places.x, *places.y, *places.z};
    for (const unsigned lane : LanesOf{lanes & ~places.inside}) {
      if (x[lane] >= size && y[lane] >= size) {
        missing[corner] |= lanes::kLaneBit[lane];
      } else {
        move_to_next_face(static_cast<S32>(size), x[lane], y[lane], z[lane]);
      }
    }
    places = {&x, &y, &z, lanes & ~missing[corner]};
  }
  return missing;
}

void share_out(const MissingTexels& missing, QuadWeights& weights) {
  for (unsigned corner = 0; corner < 4; ++corner) {
    for (const unsigned lane : LanesOf{missing[corner]}) {
      const U32 weight = std::exchange(weights.weight[corner][lane], 0);
      const U32 counts = std::exchange(weights.counts[corner][lane], 0);
      const U32 third = (weight + 1) / 3;
      for (unsigned flip = 1; flip < 4; ++flip) {
        weights.weight[corner ^ flip][lane] += flip == 3 ? weight - 2 * third : third;
        weights.counts[corner ^ flip][lane] |= counts;
      }
    }
  }
}

}  // namespace warpline::texture
