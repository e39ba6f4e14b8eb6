#include "warpline/driver/arrays.h"

#include <algorithm>
#include <bit>

#include "warpline/core/bits.h"
#include "warpline/core/types.h"
#include "warpline/driver/captures.h"
#include "warpline/driver/error.h"
#include "warpline/driver/memory.h"
#include "warpline/driver/texture_limits.h"

namespace warpline::driver {
namespace {

namespace limits = texture_limits;

wl_texture_shape shape_of(const ArraySpec& spec) {
  const auto [width, height, depth] = spec.size;
  const bool layered = (spec.flags & kLayered) != 0;
  check((spec.flags & ~(kLayered | kForSurfaces | kCubemap | kForGather | kForVideo)) == 0, "a flag is unknown");
  check(width != 0 && (layered ? depth != 0 : (height != 0 || depth == 0)), "the array lacks an axis that it needs");
  if ((spec.flags & kCubemap) != 0) {
    check(width == height && (layered ? depth % 6 == 0 : depth == 6), "a cube has six square faces");
    return layered ? WL_SHAPE_CUBE_LAYERS : WL_SHAPE_CUBE;
  }
  if (layered) return height == 0 ? WL_SHAPE_1D_LAYERS : WL_SHAPE_2D_LAYERS;
  if (depth != 0) return WL_SHAPE_3D;
  return height == 0 ? WL_SHAPE_1D : WL_SHAPE_2D;
}

bool is_within_limits(const ArraySpec& spec, wl_texture_shape shape, bool is_mipmap) {
  const auto fits = [&](limits::Size limit) { return std::ranges::equal(spec.size, limit, std::less_equal{}); };
  if (shape == WL_SHAPE_3D) return fits(limits::k3d) || fits(limits::kDeep3d);
  if (shape >= WL_SHAPE_CUBE) return fits(limits::kCubeLayers);
  if (shape >= WL_SHAPE_1D_LAYERS) return fits(limits::k2dLayers);
  const bool is_restricted = is_mipmap || (spec.flags & (shape == WL_SHAPE_1D ? kForSurfaces : kForGather)) != 0;
  return fits(is_restricted ? limits::Size{limits::kRestricted, limits::kRestricted} : limits::k2d);
}

unsigned shrinking_axes(wl_texture_shape shape) { return shape == WL_SHAPE_3D ? 3 : 2; }

/// Its address is left at 0.
Array lay_out(const ArraySpec& spec, wl_texture_shape shape, unsigned level) {
  Array array{spec, shape};
  for (unsigned axis = 0; axis < shrinking_axes(shape); ++axis) {
    if (spec.size[axis] != 0) array.size[axis] = std::max<std::uint64_t>(spec.size[axis] >> level, 1);
  }
  const Extent extent = array.extent();
  array.memory.row_pitch = round_up(extent.width, WL_TEXTURE_TILE_BYTES) / spec.format.element_bytes();
  array.memory.slice_rows = array.is_tiled() ? round_up(extent.height, WL_TEXTURE_TILE_ROWS) : 1;
  return array;
}

}  // namespace

Extent Array::extent() const {
  return {format.elements_for(size[0]) * format.element_bytes(),
          std::max<std::uint64_t>(format.elements_for(size[1]), 1), std::max<std::uint64_t>(size[2], 1)};
}

Rows Array::rows(Extent corner, Extent part) const {
  const Extent whole = extent();
  for (const auto axis : {&Extent::width, &Extent::height, &Extent::depth}) {
    check(part.empty() || (part.*axis <= whole.*axis && corner.*axis <= whole.*axis - part.*axis),
          "the copy does not fit in the array");
  }
  const std::uint64_t pitch = std::uint64_t{memory.row_pitch} * format.element_bytes();
  const std::uint64_t slice_pitch = pitch * memory.slice_rows;
  return {memory.address + corner.depth * slice_pitch + corner.height * pitch + corner.width, pitch, slice_pitch, true};
}

ArrayId Arrays::create(const ArraySpec& spec) { return allocate(spec, 1, false).front(); }

MipmapId Arrays::create_mipmap(const ArraySpec& spec, unsigned levels) {
  std::vector<ArrayId> arrays = allocate(spec, levels, true);
  return mipmaps_.emplace(MipmapId{++last_id_}, std::move(arrays)).first->first;
}

std::vector<ArrayId> Arrays::allocate(const ArraySpec& spec, unsigned levels, bool is_mipmap) {
  captures_.check_unrepeatable_call();
  const wl_texture_shape shape = shape_of(spec);
  check(is_within_limits(spec, shape, is_mipmap), "the array is too large");
  check((spec.flags & kForGather) == 0 || shape == WL_SHAPE_2D, "only 2-D arrays are for gathering");
  if (spec.format.is_compressed()) {
    check(spec.size[1] != 0, "a compressed array needs a height");
    check((spec.flags & kForSurfaces) == 0, "a compressed array cannot be a surface", Status::not_supported);
  }

  const std::uint64_t longest = *std::max_element(spec.size.begin(), spec.size.begin() + shrinking_axes(shape));
  std::vector<Array> arrays(std::clamp<unsigned>(levels, 1, std::bit_width(longest)));
  std::uint64_t bytes = 0;
  for (unsigned level = 0; level < arrays.size(); ++level) {
    Array& array = arrays[level] = lay_out(spec, shape, level);
    const std::uint64_t elements = array.extent().depth * array.memory.slice_rows * array.memory.row_pitch;
    check(elements <= WL_TEXTURE_MAX_ELEMENTS, "an array holds fewer than 2^32 elements", Status::out_of_memory);
    array.memory.address = bytes;
    array.is_level = is_mipmap;
    bytes += round_up(elements * spec.format.element_bytes(), limits::kAddressAlignment);
  }

  const Address address = memory_.allocate(bytes, MemoryKind::module_data);
  std::vector<ArrayId> ids;
  for (Array& array : arrays) {
    array.memory.address += address;
    arrays_.emplace(ids.emplace_back(ArrayId{++last_id_}), array);
  }
  return ids;
}

void Arrays::destroy(ArrayId id) {
  const Array array = find(id);
  if (array.is_level) return;
  captures_.check_unrepeatable_call();
  arrays_.erase(id);
  memory_.free(array.memory.address, MemoryKind::module_data);
}

void Arrays::destroy(MipmapId id) {
  const Address address = find(levels_of(id).front()).memory.address;
  captures_.check_unrepeatable_call();
  for (const ArrayId level : levels_of(id)) arrays_.erase(level);
  mipmaps_.erase(id);
  memory_.free(address, MemoryKind::module_data);
}

const Array& Arrays::find(ArrayId id) const {
  const auto found = arrays_.find(id);
  check(found != arrays_.end(), "there is no such array", Status::invalid_handle);
  return found->second;
}

const std::vector<ArrayId>& Arrays::levels_of(MipmapId id) const {
  const auto found = mipmaps_.find(id);
  check(found != mipmaps_.end(), "there is no such mipmapped array", Status::invalid_handle);
  return found->second;
}

}  // namespace warpline::driver
