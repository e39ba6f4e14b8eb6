#pragma once

#include <array>
#include <map>
#include <vector>

#include "warpline/driver/operation.h"
#include "warpline/driver/texel_format.h"

namespace warpline::driver {

class Captures;
class Memory;

enum class ArrayId : std::uint64_t {};
enum class MipmapId : std::uint64_t {};

/// Width, height and depth in texels. An axis that an array lacks is 0, and layers count as depth.
using ArraySize = std::array<std::uint64_t, 3>;

/// CUDA's flags, as both its APIs number them.
enum ArrayFlag : unsigned { kLayered = 1, kForSurfaces = 2, kCubemap = 4, kForGather = 8, kForVideo = 0x100 };

struct ArraySpec {
  TexelFormat format;
  ArraySize size{};
  unsigned flags = 0;
};

/// Rows of elements in device memory. Those of more than one row are padded to whole tiles.
struct Array : ArraySpec {
  wl_texture_shape shape = WL_SHAPE_1D;
  wl_texture_level memory{};
  bool is_level = false;  // Of a mipmap, which owns its memory.

  [[nodiscard]] bool is_tiled() const { return size[1] != 0; }
  /// All of it, without padding.
  [[nodiscard]] Extent extent() const;
  /// From `corner` on, whose width is in bytes as `part`'s is. Throws unless `part` fits there.
  [[nodiscard]] Rows rows(Extent corner, Extent part) const;
};

/// CUDA arrays, and mipmaps made of them.
class Arrays {
 public:
  Arrays(Memory& memory, Captures& captures) : memory_(memory), captures_(captures) {}

  [[nodiscard]] ArrayId create(const ArraySpec& spec);
  /// `levels` is brought into the range that the size allows.
  [[nodiscard]] MipmapId create_mipmap(const ArraySpec& spec, unsigned levels);
  /// Both wait for the whole device. As in CUDA, destroying a mipmap's level does nothing.
  void destroy(ArrayId id);
  void destroy(MipmapId id);

  [[nodiscard]] const Array& find(ArrayId id) const;
  [[nodiscard]] const std::vector<ArrayId>& levels_of(MipmapId id) const;

 private:
  std::vector<ArrayId> allocate(const ArraySpec& spec, unsigned levels, bool is_mipmap);

  Memory& memory_;
  Captures& captures_;
  std::uint64_t last_id_ = 0;
  std::map<ArrayId, Array> arrays_;
  std::map<MipmapId, std::vector<ArrayId>> mipmaps_;
};

}  // namespace warpline::driver
