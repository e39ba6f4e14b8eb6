#pragma once

#include <cstdint>

#include "warpline/isa/texture_descriptor.h"

namespace warpline::driver {

/// How the elements of an array or a texture are stored.
struct TexelFormat {
  wl_texture_packing packing = WL_PACKING_PLAIN;
  wl_texture_encoding encoding = WL_ENCODING_UNSIGNED;
  std::uint8_t channels = 1;
  std::uint8_t channel_bits = 8;

  bool operator==(const TexelFormat&) const = default;

  [[nodiscard]] bool is_compressed() const { return packing >= WL_PACKING_BC1; }
  [[nodiscard]] bool is_integer() const { return packing == WL_PACKING_PLAIN && encoding <= WL_ENCODING_SIGNED; }
  [[nodiscard]] std::uint32_t element_bytes() const { return wl_element_bytes(packing, channels, channel_bits); }
  /// Texels along each side of an element.
  [[nodiscard]] std::uint32_t block_size() const { return is_compressed() ? WL_TEXTURE_BLOCK_SIZE : 1; }
  [[nodiscard]] std::uint64_t elements_for(std::uint64_t texels) const {
    return texels / block_size() + (texels % block_size() != 0 ? 1 : 0);
  }
};

}  // namespace warpline::driver
