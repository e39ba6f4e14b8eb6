// The largest arrays and textures that CUDA allows: width, height, then depth or layers.
#pragma once

#include <array>
#include <cstdint>

namespace warpline::driver::texture_limits {

using Size = std::array<std::uint32_t, 3>;

inline constexpr Size k1d{131072};
inline constexpr Size k2d{131072, 65536};
inline constexpr Size k3d{16384, 16384, 16384};
inline constexpr Size kDeep3d{8192, 8192, 32768};
inline constexpr Size k2dLayers{32768, 32768, 2048};
inline constexpr Size kCubeLayers{32768, 32768, 2046};
/// In 1-D and 2-D, of cubemaps, mipmaps and arrays for gathering, and of 1-D surfaces.
inline constexpr std::uint32_t kRestricted = 32768;

inline constexpr Size kPitched{131072, 65000};
inline constexpr std::uint32_t kPitchBytes = 2097120;
inline constexpr std::uint32_t kLinearTexels = 1U << 28;  // In any format. Narrower ones allow more.
constexpr std::uint64_t linear_texels(std::uint32_t texel_bytes) {
  return std::uint64_t{kLinearTexels} * 16 / (texel_bytes < 4 ? 4 : texel_bytes);
}

inline constexpr std::uint32_t kAddressAlignment = 512;
inline constexpr std::uint32_t kPitchAlignment = 32;

}  // namespace warpline::driver::texture_limits
