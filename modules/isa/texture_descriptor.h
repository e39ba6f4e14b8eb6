/* A texture or surface object is the GPU address of a wl_texture. This is plain C, for firmware.
 *
 * Software writes it with an ordinary copy. A kernel reads it once, at its first use. */
#ifndef WARPLINE_TEXTURE_DESCRIPTOR_H
#define WARPLINE_TEXTURE_DESCRIPTOR_H

#include <stdint.h>

#define WL_TEXTURE_MAGIC 0x58455457u /* "WTEX" */
#define WL_TEXTURE_MAX_LEVELS 16u
#define WL_TEXTURE_MAX_SIZE 131072u         /* Along any axis of an image. */
#define WL_TEXTURE_MAX_ELEMENTS 0xffffffffu /* Of one level, with its padding. */
#define WL_TEXTURE_BLOCK_SIZE 4u            /* A compressed element holds a square of texels of this size. */
#define WL_TEXTURE_TILE_BYTES 64u
#define WL_TEXTURE_TILE_ROWS 8u

enum wl_texture_shape {
  WL_SHAPE_BUFFER, /* One row, which only whole numbers address. */
  WL_SHAPE_1D,
  WL_SHAPE_2D,
  WL_SHAPE_3D,
  WL_SHAPE_1D_LAYERS, /* From here on, `depth` counts layers, and is the same at every level. */
  WL_SHAPE_2D_LAYERS,
  WL_SHAPE_CUBE, /* Six layers a cube: +x, -x, +y, -y, +z, -z. */
  WL_SHAPE_CUBE_LAYERS
};

enum wl_texture_packing {
  WL_PACKING_PLAIN, /* `channels` of `channel_bits` each. The others imply both. */
  WL_PACKING_10_10_10_2,
  WL_PACKING_BC1,
  WL_PACKING_BC2,
  WL_PACKING_BC3,
  WL_PACKING_BC4,
  WL_PACKING_BC5,
  WL_PACKING_BC6H,
  WL_PACKING_BC7
};

enum wl_texture_encoding {
  WL_ENCODING_UNSIGNED,
  WL_ENCODING_SIGNED, /* With WL_PACKING_BC6H, these two mean floats without and with a sign. */
  WL_ENCODING_FLOAT,
  WL_ENCODING_UNORM, /* Read as 0 to 1. */
  WL_ENCODING_SNORM, /* Read as -1 to 1. */
  WL_ENCODING_SRGB   /* 8 bits. The last of two or four channels is WL_ENCODING_UNORM. */
};

enum wl_address_mode { WL_ADDRESS_WRAP, WL_ADDRESS_CLAMP, WL_ADDRESS_MIRROR, WL_ADDRESS_BORDER };

enum wl_texture_flag {
  WL_TEXTURE_NORMALISED = 1, /* Coordinates run from 0 to 1. A cube needs it. */
  WL_TEXTURE_LINEAR = 2,     /* Filter within a level. */
  WL_TEXTURE_LINEAR_MIPMAP = 4,
  WL_TEXTURE_SEAMLESS = 8, /* Filter across the edges of a cube. */
  WL_TEXTURE_OPAQUE = 16,  /* A missing fourth channel reads as 1.0. Missing channels otherwise read as 0. */
  /* Texels are stored in rows, but the caches are given the addresses that they would have in tiles. Each slice must
   * be padded to whole tiles. */
  WL_TEXTURE_TILED = 32
};

struct wl_texture_level {
  uint64_t address;    /* A GPU address, aligned to an element. */
  uint32_t row_pitch;  /* In elements. */
  uint32_t slice_rows; /* From one slice or layer to the next. */
};

struct wl_texture {
  uint32_t magic;
  uint8_t shape;
  uint8_t packing;
  uint8_t encoding;
  uint8_t channels;     /* 1, 2 or 4. */
  uint8_t channel_bits; /* 8, 16 or 32. */
  uint8_t address_mode[3];
  uint8_t flags;
  uint8_t max_anisotropy; /* 1 to 16. */
  uint8_t level_count;
  uint8_t reserved;
  uint32_t size[3];   /* Width, height and depth of level 0, in texels; 1 along an axis that it lacks. */
  uint32_t border[4]; /* Integers for integer encodings, and otherwise the bits of floats. */
  float level_bias;
  float min_level;
  float max_level;
  struct wl_texture_level levels[WL_TEXTURE_MAX_LEVELS];
};

/* The bytes of one element: a texel, or a compressed block. */
static inline uint32_t wl_element_bytes(uint32_t packing, uint32_t channels, uint32_t channel_bits) {
  if (packing == WL_PACKING_PLAIN) return channels * channel_bits / 8;
  if (packing == WL_PACKING_10_10_10_2) return 4;
  return packing == WL_PACKING_BC1 || packing == WL_PACKING_BC4 ? 8 : 16;
}

#endif
