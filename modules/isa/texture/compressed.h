// Block compression: sixteen texels in 8 or 16 bytes.
#pragma once

#include <cstddef>

#include "warpline/texture/channel.h"

namespace warpline::texture {

/// Texel `x + 4 * y` of a block. BC4 and BC5 give 16-bit fractions, BC6H halves, and the rest 8-bit fractions.
Colour decompress(const wl_texture& descriptor, const std::byte* block, unsigned texel);

Colour decompress_bc6h(const std::byte* block, unsigned texel, bool is_signed);
Colour decompress_bc7(const std::byte* block, unsigned texel);

}  // namespace warpline::texture
