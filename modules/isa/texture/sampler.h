// Carries out a fetch for all lanes at once.
#pragma once

#include "warpline/texture/cube.h"
#include "warpline/texture/detail.h"

namespace warpline::texture {

template <typename Path>
class Sampler {
 public:
  /// `footprint` may be null.
  Sampler(const Texture& texture, const Fetch& fetch, Footprint* footprint)
      : texture_(texture), fetch_(fetch), footprint_(footprint), position_(fetch.position) {}

  /// Sets all of `colour`, though only `lanes` mean anything. Throws Error.
  void fetch(Mask lanes, ColourRows& colour) {
    for (unsigned channel = 1; channel < 4; ++channel) clear<Path>(colour[channel]);
    if (texture_.has(WL_TEXTURE_OPAQUE)) colour[3] = lanes::broadcast(as_word(1));
    if (fetch_.kind == Fetch::load) return load(lanes, colour);
    choose_layers();
    if (fetch_.kind == Fetch::gather) return gather(lanes, colour);
    const bool has_choice = texture_.levels.size() > 1 || fetch_.detail == Fetch::gradients;
    if (!has_choice) return sample_level(0, lanes, kZeros, colour);
    SamplingPlan plan;
    plan_sampling(texture_, fetch_, lanes, plan);
    if (plan.most_samples > 1) return sample_along_line(plan, lanes, colour);
    sample(plan.level, lanes, colour);
  }

 private:
  /// Calls `visit(key, lanes, colour)` for the lanes of each key, and merges the colours.
  template <typename Visit>
  void for_each_key(const Row& keys, Mask lanes, ColourRows& colour, Visit visit) {
    ColourRows part;
    for (Mask rest = lanes; rest != 0;) {
      const U32 key = keys[lanes::first_lane(rest)];
      const Mask same = rest & ~lanes::lanes_where<Path>([&](unsigned lane) { return keys[lane] ^ key; });
      visit(key, same, rest == lanes ? colour : part);
      for (unsigned channel = 0; rest != lanes && channel < texture_.channel_count; ++channel) {
        lanes::assign<Path>(colour[channel], part[channel], same);
      }
      rest &= ~same;
    }
  }

  void read(const Level& level, const Places& places, Mask needed, ColourRows& texels) {
    Path::template enter<ReadTexels, const Texture&, const Level&, const Places&, ColourRows&>(texture_, level, places,
                                                                                               texels);
    if (footprint_ == nullptr) return;
    Path::template enter<Footprint::Add, Footprint&, const Texture&, const Level&, const Places&, Mask>(
        *footprint_, texture_, level, places, needed);
  }

  void decode_channels(ColourRows& colour) const {
    for (unsigned channel = 0; channel < texture_.channel_count; ++channel) {
      decode(texture_.channels[channel], colour[channel]);
    }
  }

  void load(Mask lanes, ColourRows& colour) {
    for_each_key(*fetch_.level, lanes, colour, [&](U32 index, Mask same, ColourRows& part) {
      Row x, y, z;
      Places places{&x, &y, &z};
      if (index < texture_.levels.size()) {
        const Level& level = texture_.levels[index];
        const auto place = [&](unsigned axis, const Row& coordinates, Row& indices) {
          const Row& offsets = texture_.shape() == WL_SHAPE_BUFFER ? kZeros : *fetch_.offset[axis];
          indices = make_row([&](unsigned lane) { return coordinates[lane] + offsets[lane]; });
          if (fetch_.detail == Fetch::given_level) clamp_indices(indices, level.size[axis]);
          return lanes_outside<Path>(indices, level.size[axis]);
        };
        places.inside = same & ~(place(0, *position_[0], x) | place(1, *position_[1], y) |
                                 place(2, texture_.shape() == WL_SHAPE_3D ? *position_[2] : *fetch_.layer, z));
        read(level, places, same, part);
        decode_channels(part);
      }
      for (unsigned channel = 0; places.inside != lanes::kAllLanes && channel < texture_.channel_count; ++channel) {
        lanes::assign<Path>(part[channel], kZeros, ~places.inside);
      }
    });
  }

  /// The layer is the third axis of all but 3-D textures. A direction on a cube becomes a place on one of its layers.
  void choose_layers() {
    const U32 last = texture_.descriptor.size[2] / (texture_.is_cube() ? kFaces : 1) - 1;
    Row& layers = axes_[2].index[0];
    for (unsigned lane = 0; lane < kWidth; ++lane) layers[lane] = std::min((*fetch_.layer)[lane], last);
    axes_[2].outside = {};
    if (!texture_.is_cube()) return;
    Row faces;
    project_on_cube(fetch_.position, moved_[0], moved_[1], faces);
    for (unsigned lane = 0; lane < kWidth; ++lane) layers[lane] = layers[lane] * kFaces + faces[lane];
    position_ = {&moved_[0], &moved_[1], &kZeros};
  }

  [[nodiscard]] bool is_linear() const { return texture_.has(WL_TEXTURE_LINEAR); }
  [[nodiscard]] bool is_seamless() const { return texture_.is_cube() && texture_.has(WL_TEXTURE_SEAMLESS); }

  void place(const Level& level, bool linear) {
    const wl_texture_shape shape = texture_.shape();
    // Unlike its layered form, a 1-D array is an image of one row, whose second address mode applies.
    const unsigned axes = shape == WL_SHAPE_3D ? 3 : (shape == WL_SHAPE_1D_LAYERS ? 1 : 2);

    for (unsigned axis = 0; axis < axes; ++axis) {
      unsigned mode = texture_.descriptor.address_mode[axis];
      if (is_seamless()) mode = linear ? WL_ADDRESS_BORDER : WL_ADDRESS_CLAMP;
      const AxisRule rule{static_cast<S32>(level.size[axis]), mode, texture_.has(WL_TEXTURE_NORMALISED), linear,
                          fraction_bits_for(texture_.descriptor.size[axis])};
      Path::template enter<PlaceOnAxis, const Row&, const Row&, AxisRule, Axis&>(*position_[axis], *fetch_.offset[axis],
                                                                                 rule, axes_[axis]);
    }
    if (axes > 1) return;
    for (Row* const row : {&axes_[1].index[0], &axes_[1].index[1], &axes_[1].fraction}) clear<Path>(*row);
    axes_[1].outside = {};
  }

  [[nodiscard]] Places places_at(unsigned x, unsigned y, unsigned z, Mask lanes) const {
    return {&axes_[0].index[x], &axes_[1].index[y], &axes_[2].index[z],
            lanes & ~(axes_[0].outside[x] | axes_[1].outside[y] | axes_[2].outside[z])};
  }

  /// The four texels around each lane's place in one slice. Without `linear`, they are all the nearest.
  [[nodiscard]] std::array<Places, 4> quad_at(unsigned slice, bool linear, Mask lanes) const {
    const unsigned far = linear ? 1 : 0;
    return {places_at(0, 0, slice, lanes), places_at(far, 0, slice, lanes), places_at(0, far, slice, lanes),
            places_at(far, far, slice, lanes)};
  }

  void add_quad(Filter& filter, unsigned channel, const QuadWeights& weights) const {
    Path::template enter<Filter::Add, Filter&, Channel, const QuadTexels&, unsigned, const QuadWeights&>(
        filter, texture_.channels[channel], texels_, channel, weights);
  }

  void finish(const Filter& filter, unsigned channel, Row& result) const {
    Path::template enter<Filter::Finish, const Filter&, Channel, Row&>(filter, texture_.channels[channel], result);
  }

  /// Each texel goes through the filter alone, which flushes subnormals and fills in a cube's corners.
  void gather(Mask lanes, ColourRows& colour) {
    if (fetch_.channel >= texture_.channel_count) {
      colour.fill(Row(colour[fetch_.channel]));
      return;
    }
    const Level& level = texture_.levels[0];
    place(level, true);
    std::array quad = quad_at(0, true, lanes);
    const MissingTexels missing =
        is_seamless() ? cross_edges(level.size[0], lanes, quad, over_edges_) : MissingTexels{};
    for (unsigned corner = 0; corner < 4; ++corner) read(level, quad[corner], lanes, texels_[corner]);
    constexpr std::array kAnticlockwise{2, 3, 1, 0};
    for (unsigned index = 0; index < 4; ++index) {
      QuadWeights weights{};
      weights.weight[kAnticlockwise[index]] = weights.counts[kAnticlockwise[index]] = lanes::broadcast(kOne);
      share_out(missing, weights);
      Filter filter;
      add_quad(filter, fetch_.channel, weights);
      finish(filter, fetch_.channel, colour[index]);
    }
  }

  void add_level(const Level& level, Mask lanes, const Row& weight, std::array<Filter, 4>& filters) {
    place(level, is_linear());
    const unsigned slices = texture_.shape() == WL_SHAPE_3D && is_linear() ? 2 : 1;
    for (unsigned slice = 0; slice < slices; ++slice) {
      const Row& depth = slices == 2 ? axes_[2].fraction : kZeros;
      const Row share = make_row([&](unsigned lane) {
        const U32 near = share_of(weight[lane], kOne - depth[lane]);
        return slice == 0 ? near : weight[lane] - near;
      });
      QuadWeights weights(share, axes_[0].fraction, axes_[1].fraction);
      std::array quad = quad_at(slice, is_linear(), lanes);
      if (is_seamless()) share_out(cross_edges(level.size[0], lanes, quad, over_edges_), weights);
      for (unsigned corner = 0; corner < 4; ++corner) {
        read(level, quad[corner], Path::nonzero(weights.counts[corner]), texels_[corner]);
      }
      for (unsigned channel = 0; channel < texture_.channel_count; ++channel)
        add_quad(filters[channel], channel, weights);
    }
  }

  struct SampleLevel {
    template <typename>
    static void run(Sampler& self, unsigned index, Mask lanes, const Row& onward, ColourRows& colour) {
      const Texture& texture = self.texture_;
      if (!self.is_linear() && !blends_levels(texture)) {
        self.place(texture.levels[index], false);
        self.read(texture.levels[index], self.places_at(0, 0, 0, lanes), lanes, colour);
        return self.decode_channels(colour);
      }
      std::array<Filter, 4> filters;
      const unsigned levels = (Path::nonzero(onward) & lanes) != 0 ? 2 : 1;
#pragma GCC unroll 1
      for (unsigned step = 0; step < levels; ++step) {
        const Row weight = make_row([&](unsigned lane) { return step == 0 ? kOne - onward[lane] : onward[lane]; });
        self.add_level(texture.levels[index + step], lanes, weight, filters);
      }
      for (unsigned channel = 0; channel < texture.channel_count; ++channel) {
        self.finish(filters[channel], channel, colour[channel]);
      }
    }
  };

  /// `onward` is the weight of the next level.
  void sample_level(unsigned index, Mask lanes, const Row& onward, ColourRows& colour) {
    Path::template enter<SampleLevel, Sampler&, unsigned, Mask, const Row&, ColourRows&>(*this, index, lanes, onward,
                                                                                         colour);
  }

  void sample(const Row& levels, Mask lanes, ColourRows& colour) {
    const Row onward = make_row([&](unsigned lane) { return levels[lane] % kOne; });
    for_each_key(make_row([&](unsigned lane) { return levels[lane] / kOne; }), lanes, colour,
                 [&](U32 index, Mask same, ColourRows& part) { sample_level(index, same, onward, part); });
  }

  void sample_along_line(const SamplingPlan& plan, Mask lanes, ColourRows& colour) {
    position_ = {&moved_[0], &moved_[1], &kZeros};
    std::fill_n(colour.begin(), texture_.channel_count, kZeros);
    for (U32 index = 0; index < plan.most_samples; ++index) {
      const Mask taking = lanes & lanes::lanes_where<Path>([&](unsigned lane) { return index < plan.samples[lane]; });
      const auto count = [&](unsigned lane) { return static_cast<float>(plan.samples[lane]); };
      for (unsigned axis = 0; axis < 2; ++axis) {
        moved_[axis] = make_row([&](unsigned lane) {
          const float along = (static_cast<float>(index) + 0.5F) / count(lane) - 0.5F;
          return as_word(as_float((*fetch_.position[axis])[lane]) + along * as_float(plan.extent[axis][lane]));
        });
      }
      ColourRows part;
      sample(plan.level, taking, part);
      for (unsigned channel = 0; channel < texture_.channel_count; ++channel) {
        for (const unsigned lane : LanesOf{taking}) {
          colour[channel][lane] =
              as_word(as_float(colour[channel][lane]) + as_float(part[channel][lane]) / count(lane));
        }
      }
    }
  }

  const Texture& texture_;
  const Fetch& fetch_;
  Footprint* footprint_;
  Vectors position_;
  std::array<Row, 2> moved_;  // What `position_` points to, if not to the fetch's own.
  std::array<Axis, 3> axes_;
  MovedPlaces over_edges_;
  QuadTexels texels_;
};

}  // namespace warpline::texture
