#include "warpline/texture/detail.h"

#include "warpline/texture/cube.h"

namespace warpline::texture {
namespace {

using Vector = std::array<float, 3>;

constexpr float kMaxBias = 15;
constexpr float kFarLevel = 128;

S32 in_256ths(float level, float limit) { return static_cast<S32>(bounded(level, limit) * kOne); }

/// In 256ths, from the first eight bits of the fraction.
S32 logarithm(float value) {
  static const std::array<std::uint8_t, 256> table = [] {
    std::array<std::uint8_t, 256> entries{};
    for (unsigned index = 1; index < entries.size(); ++index) {
      entries[index] = std::min(kOne * std::log2(1 + (index + 0.5) / 256) + 0.47, 255.0);
    }
    return entries;
  }();
  const U32 bits = as_word(value) & 0x7FFFFFFF;
  return (static_cast<S32>(bits >> 23) - 127) * kOne + table[bits >> 15 & 255];
}

float in_ten_bits(float value) { return as_float(as_word(value) & 0xFFFFC000); }

/// Hardware's estimate, which needs no root.
float length_of(const Vector& vector) {
  const float x = std::fabs(vector[0]), y = std::fabs(vector[1]), z = std::fabs(vector[2]);
  const float middle = std::max(std::min(x, y), std::min(std::max(x, y), z));
  return std::max({x, y, z}) + middle * (11 / 32.0F) + std::min({x, y, z}) / 4;
}

/// The patch of texture that one pixel covers. Both sides are in texels of level 0.
struct Patch {
  Vector along_x, along_y;

  [[nodiscard]] float diameter() const {
    const auto diagonal = [&](float sign) {
      Vector sum;
      for (unsigned axis = 0; axis < 3; ++axis) sum[axis] = in_ten_bits(along_x[axis] + sign * along_y[axis]);
      return length_of(sum) * (11 / 16.0F);
    };
    return std::max({length_of(along_x), length_of(along_y), diagonal(1), diagonal(-1)});
  }
};

Vector vector_of(const Vectors& rows, unsigned lane) {
  return {as_float((*rows[0])[lane]), as_float((*rows[1])[lane]), as_float((*rows[2])[lane])};
}

/// How far a step moves a direction's point on its face, in normalised coordinates.
Vector step_on_cube(const Vector& from, const Vector& step) {
  const U32 face = face_of(from[0], from[1], from[2]);
  const OnFace<float> start = seen_from(face, from[0], from[1], from[2]);
  const OnFace<float> end = seen_from(face, from[0] + step[0], from[1] + step[1], from[2] + step[2]);
  const float reach = std::max({std::fabs(end.across), std::fabs(end.down), std::fabs(end.outward)});
  return {(end.across / reach - start.across / start.outward) / 2, (end.down / reach - start.down / start.outward) / 2};
}

Patch patch_of(const Texture& texture, const Fetch& fetch, unsigned lane) {
  const auto in_texels = [&](const Vectors& gradient) {
    Vector step = vector_of(gradient, lane);
    if (texture.is_cube()) step = step_on_cube(vector_of(fetch.position, lane), step);
    for (unsigned axis = 0; axis < 3; ++axis) {
      const U32 size = texture.has(WL_TEXTURE_NORMALISED) ? texture.descriptor.size[axis] : 1;
      step[axis] = in_ten_bits(bounded(step[axis], 0x1p64F) * static_cast<float>(size));
    }
    return step;
  };
  return {in_texels(fetch.along_x), in_texels(fetch.along_y)};
}

/// Covers a long patch with several samples from a finer level, and gives the size of each.
float plan_anisotropy(const Texture& texture, const Fetch& fetch, const Patch& patch, unsigned lane,
                      SamplingPlan& plan) {
  const float length = patch.diameter();
  const float area = std::fabs(patch.along_x[0] * patch.along_y[1] - patch.along_x[1] * patch.along_y[0]);
  const auto most = static_cast<float>(texture.descriptor.max_anisotropy);
  const float width = length > 0 ? std::min(std::max(area / length, length / most), length) : 0;
  const float samples = std::clamp(std::ceil(length / std::max(width, 1.0F)), 1.0F, most);
  const Vectors& longer = length_of(patch.along_x) >= length_of(patch.along_y) ? fetch.along_x : fetch.along_y;
  for (unsigned axis = 0; axis < 2; ++axis) plan.extent[axis][lane] = (*longer[axis])[lane];
  plan.samples[lane] = static_cast<U32>(samples);
  plan.most_samples = std::max(plan.most_samples, plan.samples[lane]);
  return width;
}

}  // namespace

void plan_sampling(const Texture& texture, const Fetch& fetch, Mask lanes, SamplingPlan& plan) {
  const wl_texture& descriptor = texture.descriptor;
  plan.level = {};
  if (fetch.detail == Fetch::given_level) {
    plan.level = make_row([&](unsigned lane) { return in_256ths(as_float((*fetch.level)[lane]), kFarLevel); });
  } else if (fetch.detail == Fetch::gradients) {
    const bool is_anisotropic = descriptor.max_anisotropy > 1 && texture.has(WL_TEXTURE_LINEAR) &&
                                !texture.channels[0].is_integer() &&
                                can_fetch(WL_SHAPE_2D, fetch.kind, texture.shape());
    plan.samples = {};
    plan.extent = {};
    for (const unsigned lane : LanesOf{lanes}) {
      const Patch patch = patch_of(texture, fetch, lane);
      plan.level[lane] =
          logarithm(is_anisotropic ? plan_anisotropy(texture, fetch, patch, lane, plan) : patch.diameter());
    }
  }

  const S32 bias = fetch.detail == Fetch::base ? 0 : in_256ths(descriptor.level_bias, kMaxBias);
  const S32 last = (descriptor.level_count - 1) * kOne;
  const S32 lowest = std::clamp(in_256ths(descriptor.min_level, kFarLevel), 0, last);
  const S32 highest = std::clamp(in_256ths(descriptor.max_level, kFarLevel), lowest, last);
  const bool blends = blends_levels(texture);
  for (U32& level : plan.level) {
    const S32 clamped = std::clamp(static_cast<S32>(level) + bias, lowest, highest);
    level = blends ? clamped : (clamped + kOne / 2) / kOne * kOne;
  }
}

}  // namespace warpline::texture
