// Turns a function of floats into handlers for both 16-bit halves of every lane.
#pragma once

#include "warpline/isa/lanes/packed.h"
#include "warpline/ptx/execute/lanewise.h"

namespace warpline::ptx {

/// `kFunction` takes floats, and perhaps a Mode.
template <typename Element, auto kFunction, typename Signature = decltype(kFunction)>
struct Pairwise;

template <typename Element, auto kFunction, typename... Arguments>
struct Pairwise<Element, kFunction, float (*)(Arguments...)> {
  static constexpr unsigned kSources = (kSlots<Arguments> + ...);

  template <typename Path>
  static void run(const Op& op, Context& context, Mask active) {
    using Packing = lanes::Packing<Element, Path>;
    const std::uint32_t mode = op.mode;
    std::array<lanes::Unpacked, kSources> sources;
#pragma GCC unroll 3
    for (unsigned index = 0; index < kSources; ++index) sources[index] = Packing::unpack(context.row(op.in[index]));
    if ((mode & kFlushHalves) != 0) [[unlikely]] {
      for (lanes::Unpacked& source : sources) change<lanes::flush_subnormal_half>(source);
    }
    lanes::Unpacked results = compute(sources, Mode{mode}, std::index_sequence_for<Arguments...>{});
    if ((mode & kFlushHalves) != 0) change<lanes::flush_subnormal_half>(results);
    if ((mode & kSaturate) != 0) change<lanes::saturate<float>>(results);
    if ((mode & kRectify) != 0) change<lanes::rectify>(results);
    lanes::assign<Path>(context.row(op.out[0]), Packing::pack(results), active);
  }

 private:
  using Sources = std::array<lanes::Unpacked, kSources>;

  template <auto kChange>
  static void change(lanes::Unpacked& values) {
    for (float& value : values) value = kChange(value);
  }

  template <std::size_t kIndex>
  static auto argument(const Sources& sources, Mode mode, std::size_t element) {
    if constexpr (kIndex < kSources) {
      return sources[kIndex][element];
    } else {
      return mode;
    }
  }

  template <std::size_t... kIndices>
  static lanes::Unpacked compute(const Sources& sources, Mode mode, std::index_sequence<kIndices...> /*indices*/) {
    lanes::Unpacked results;
    for (std::size_t element = 0; element < results.size(); ++element) {
      results[element] = kFunction(argument<kIndices>(sources, mode, element)...);
    }
    return results;
  }
};

}  // namespace warpline::ptx
