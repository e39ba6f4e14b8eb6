// Which levels of a mipmap a fetch reads.
#pragma once

#include "warpline/texture/fetch.h"

namespace warpline::texture {

/// Where a fetch samples, for each lane.
struct SamplingPlan {
  Row level;  // In 256ths. It is whole unless levels are blended.
  /// Anisotropic filtering averages several samples, spread evenly along a line with this extent.
  Row samples;
  std::array<Row, 2> extent;
  U32 most_samples = 1;  // If it is 1, `samples` and `extent` are not set.
};

void plan_sampling(const Texture& texture, const Fetch& fetch, Mask lanes, SamplingPlan& plan);

inline bool blends_levels(const Texture& texture) {
  return texture.has(WL_TEXTURE_LINEAR_MIPMAP) && texture.levels.size() > 1;
}

}  // namespace warpline::texture
