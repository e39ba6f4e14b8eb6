#include "warpline/cuda/texel_formats.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "warpline/cuda/errors.h"

namespace warpline::cuda {
namespace {

using driver::TexelFormat;

struct Names {
  TexelFormat format;
  cudaChannelFormatKind kind;
  CUarray_format in_driver_api;
  cudaResourceViewFormat in_views = cudaResViewFormatNone;
};

template <typename Name>
Name after(Name first, unsigned steps) {
  return static_cast<Name>(first + steps);
}

/// Of one channel. The names for two and four follow, where they differ.
constexpr Names kPlain[] = {
#define WARPLINE_PLAIN(encoding, bits, kind, array, view)                                                   \
  {                                                                                                         \
    {WL_PACKING_PLAIN, WL_ENCODING_##encoding, 1, bits}, cudaChannelFormatKind##kind, CU_AD_FORMAT_##array, \
        cudaResViewFormat##view                                                                             \
  }
    WARPLINE_PLAIN(UNSIGNED, 8, Unsigned, UNSIGNED_INT8, UnsignedChar1),
    WARPLINE_PLAIN(UNSIGNED, 16, Unsigned, UNSIGNED_INT16, UnsignedShort1),
    WARPLINE_PLAIN(UNSIGNED, 32, Unsigned, UNSIGNED_INT32, UnsignedInt1),
    WARPLINE_PLAIN(SIGNED, 8, Signed, SIGNED_INT8, SignedChar1),
    WARPLINE_PLAIN(SIGNED, 16, Signed, SIGNED_INT16, SignedShort1),
    WARPLINE_PLAIN(SIGNED, 32, Signed, SIGNED_INT32, SignedInt1),
    WARPLINE_PLAIN(FLOAT, 16, Float, HALF, Half1),
    WARPLINE_PLAIN(FLOAT, 32, Float, FLOAT, Float1),
    WARPLINE_PLAIN(UNORM, 8, UnsignedNormalized8X1, UNORM_INT8X1, None),
    WARPLINE_PLAIN(UNORM, 16, UnsignedNormalized16X1, UNORM_INT16X1, None),
    WARPLINE_PLAIN(SNORM, 8, SignedNormalized8X1, SNORM_INT8X1, None),
    WARPLINE_PLAIN(SNORM, 16, SignedNormalized16X1, SNORM_INT16X1, None),
#undef WARPLINE_PLAIN
};

constexpr Names kPacked[] = {
    {{WL_PACKING_10_10_10_2, WL_ENCODING_UNORM, 4, 10},
     cudaChannelFormatKindUnsignedNormalized1010102,
     CU_AD_FORMAT_UNORM_INT_101010_2},
#define WARPLINE_BLOCKS(packing, encoding, channels, bits, kind, array, view)                    \
  {                                                                                              \
    {WL_PACKING_##packing, WL_ENCODING_##encoding, channels, bits}, cudaChannelFormatKind##kind, \
        CU_AD_FORMAT_##packing##_##array, cudaResViewFormat##view                                \
  }
    WARPLINE_BLOCKS(BC1, UNORM, 4, 8, UnsignedBlockCompressed1, UNORM, UnsignedBlockCompressed1),
    WARPLINE_BLOCKS(BC1, SRGB, 4, 8, UnsignedBlockCompressed1SRGB, UNORM_SRGB, None),
    WARPLINE_BLOCKS(BC2, UNORM, 4, 8, UnsignedBlockCompressed2, UNORM, UnsignedBlockCompressed2),
    WARPLINE_BLOCKS(BC2, SRGB, 4, 8, UnsignedBlockCompressed2SRGB, UNORM_SRGB, None),
    WARPLINE_BLOCKS(BC3, UNORM, 4, 8, UnsignedBlockCompressed3, UNORM, UnsignedBlockCompressed3),
    WARPLINE_BLOCKS(BC3, SRGB, 4, 8, UnsignedBlockCompressed3SRGB, UNORM_SRGB, None),
    WARPLINE_BLOCKS(BC4, UNORM, 1, 8, UnsignedBlockCompressed4, UNORM, UnsignedBlockCompressed4),
    WARPLINE_BLOCKS(BC4, SNORM, 1, 8, SignedBlockCompressed4, SNORM, SignedBlockCompressed4),
    WARPLINE_BLOCKS(BC5, UNORM, 2, 8, UnsignedBlockCompressed5, UNORM, UnsignedBlockCompressed5),
    WARPLINE_BLOCKS(BC5, SNORM, 2, 8, SignedBlockCompressed5, SNORM, SignedBlockCompressed5),
    WARPLINE_BLOCKS(BC6H, UNSIGNED, 3, 16, UnsignedBlockCompressed6H, UF16, UnsignedBlockCompressed6H),
    WARPLINE_BLOCKS(BC6H, SIGNED, 3, 16, SignedBlockCompressed6H, SF16, SignedBlockCompressed6H),
    WARPLINE_BLOCKS(BC7, UNORM, 4, 8, UnsignedBlockCompressed7, UNORM, UnsignedBlockCompressed7),
    WARPLINE_BLOCKS(BC7, SRGB, 4, 8, UnsignedBlockCompressed7SRGB, UNORM_SRGB, None),
#undef WARPLINE_BLOCKS
};

std::vector<Names> list_all() {
  std::vector<Names> all(std::begin(kPacked), std::end(kPacked));
  for (const Names& single : kPlain) {
    for (unsigned step = 0; step < 3; ++step) {
      Names& names = all.emplace_back(single);
      names.format.channels = 1 << step;
      if (single.in_views != cudaResViewFormatNone) {
        names.in_views = after(single.in_views, step);
      } else {
        names.kind = after(single.kind, step);
        names.in_driver_api = after(single.in_driver_api, step);
      }
    }
  }
  return all;
}

template <typename Matches>
const Names& find(cudaError_t otherwise, Matches matches) {
  static const std::vector<Names> all = list_all();
  const auto found = std::ranges::find_if(all, matches);
  require(found != all.end(), otherwise);
  return *found;
}

const Names& names_of(TexelFormat format) {
  return find(cudaErrorInvalidValue, [&](const Names& names) { return names.format == format; });
}

cudaChannelFormatDesc channels_of(const Names& names) {
  const auto bits = [&](unsigned channel) { return channel < names.format.channels ? names.format.channel_bits : 0; };
  return {bits(0), bits(1), bits(2), names.format.packing == WL_PACKING_10_10_10_2 ? 2 : bits(3), names.kind};
}

}  // namespace

TexelFormat format_of(const cudaChannelFormatDesc& description) {
  if (description.f == cudaChannelFormatKindNV12) throw Unsupported("a video (YUV) format");
  const auto fields = [](const cudaChannelFormatDesc& of) { return std::tuple(of.x, of.y, of.z, of.w, of.f); };
  return find(cudaErrorInvalidChannelDescriptor,
              [&](const Names& names) { return fields(channels_of(names)) == fields(description); })
      .format;
}

TexelFormat format_of(DriverApiFormat name) {
  if (name.format >= CU_AD_FORMAT_P010 && name.format <= CU_AD_FORMAT_YUV444_16bit_SemiPlanar) {
    throw Unsupported("a video (YUV) format");
  }
  return find(cudaErrorInvalidValue,
              [&](const Names& names) {
                return names.in_driver_api == name.format && names.format.channels == name.channels;
              })
      .format;
}

TexelFormat format_of(cudaResourceViewFormat name) {
  require(name != cudaResViewFormatNone);
  return find(cudaErrorInvalidValue, [&](const Names& names) { return names.in_views == name; }).format;
}

cudaChannelFormatDesc channels_of(TexelFormat format) { return channels_of(names_of(format)); }

DriverApiFormat driver_api_name_of(TexelFormat format) { return {names_of(format).in_driver_api, format.channels}; }

}  // namespace warpline::cuda
