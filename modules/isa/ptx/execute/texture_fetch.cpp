// tex and tld4.
#include <optional>

#include "warpline/ptx/execute/lanewise.h"
#include "warpline/ptx/execute/texture_objects.h"
#include "warpline/texture/sampler.h"

namespace warpline::ptx {
namespace {

using texture::ColourRows, texture::Fetch, texture::Texture;

Fetch fetch_of(const Op& op, const Banks& banks, FetchMode mode) {
  const auto row = [&](unsigned index) { return &banks.row(op.source(index)); };
  const auto vector = [&](unsigned first) { return texture::Vectors{row(first), row(first + 1), row(first + 2)}; };
  Fetch fetch{.kind = static_cast<Fetch::Kind>(mode.kind),
              .detail = static_cast<Fetch::Detail>(mode.detail),
              .channel = mode.channel,
              .position = vector(kPositionSource),
              .offset = vector(kOffsetSource),
              .layer = row(kLayerSource),
              .level = row(kLevelSource)};
  if (fetch.detail != Fetch::gradients) return fetch;
  fetch.along_x = vector(kGradientSource);
  fetch.along_y = vector(kGradientSource + 3);
  return fetch;
}

[[gnu::noinline]] void narrow_to_halves(ColourRows& colour, bool in_pairs) {
  for (Row& row : colour) {
    for (std::uint32_t& word : row) word = static_cast<std::uint16_t>(lanes::to_half(texture::as_float(word)));
  }
  for (unsigned pair = 0; in_pairs && pair < 2; ++pair) {
    colour[pair] =
        lanes::make_row([&](unsigned lane) { return colour[2 * pair][lane] | colour[2 * pair + 1][lane] << 16; });
  }
}

struct FetchTexture {
  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    const auto mode = mode_of<FetchMode>(op);
    const Fetch fetch = fetch_of(op, context, mode);
    std::optional<texture::Footprint> footprint;
    if (context.step.wants_addresses) footprint.emplace(context.step.access);

    // A lane's results can overwrite only its own sources, which no later object's lanes read.
    for_each_texture<Path>(op, context, active, [&](const Texture& texture, Mask lanes) {
      ColourRows colour;
      if (texture::can_fetch(static_cast<wl_texture_shape>(mode.shape), fetch.kind, texture.shape())) {
        texture::Sampler<Path>(texture, fetch, footprint ? &*footprint : nullptr).fetch(lanes, colour);
      } else {
        warn_of_wrong_shape(op, context, lanes, texture);
        colour = {};
      }
      if (mode.result != FetchMode::words) narrow_to_halves(colour, mode.result == FetchMode::half_pairs);
      for (unsigned index = 0; index < op.result_count; ++index) {
        lanes::assign<Path>(context.row(op.out[index]), colour[index], lanes);
      }
    });
  }
};

}  // namespace

const Handlers kFetchTexture = kVectorised<FetchTexture>;

}  // namespace warpline::ptx
