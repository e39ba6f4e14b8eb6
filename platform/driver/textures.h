#pragma once

#include <any>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "warpline/driver/arrays.h"

namespace warpline::driver {

class Channel;

struct LinearMemory {
  Address address = 0;
  TexelFormat format;
  std::uint64_t bytes = 0;
};

struct PitchedMemory {
  Rows rows;
  TexelFormat format;
  std::uint64_t width = 0;  // In texels.
  std::uint64_t height = 0;
};

using Resource = std::variant<ArrayId, MipmapId, LinearMemory, PitchedMemory>;

struct Sampling {
  std::array<wl_address_mode, 3> address_modes{};
  unsigned flags = 0;            // Of wl_texture_flag.
  bool reads_fractions = false;  // Integers of 8 and 16 bits read as 0 to 1, or as -1 to 1.
  bool srgb = false;
  unsigned max_anisotropy = 1;
  float level_bias = 0;
  float min_level = 0;
  float max_level = 0;
  std::array<float, 4> border{};
};

/// Some levels and layers of an array, in any format whose elements have the same size.
struct View {
  TexelFormat format;
  ArraySize size{};
  std::array<unsigned, 2> levels{};  // The first and the last.
  std::array<unsigned, 2> layers{};
};

enum class ObjectKind : std::uint8_t { texture, surface };

/// Texture and surface objects. Each is the address of a descriptor in device memory.
class Textures {
 public:
  Textures(Channel& channel, Memory& memory, const Arrays& arrays)
      : channel_(channel), memory_(memory), arrays_(arrays) {}

  [[nodiscard]] TexelFormat format_of(const Resource& resource) const;

  /// Work in any stream may use the object as soon as these return. `given` is the API's, to be read back.
  [[nodiscard]] Address create_texture(const Resource& resource, const Sampling& sampling,
                                       const std::optional<View>& view = {}, std::any given = {});
  [[nodiscard]] Address create_surface(ArrayId array, std::any given = {});
  /// Does not wait: work that is under way can still use the object. As in CUDA, an unknown one is no error.
  void destroy(Address object, ObjectKind kind);

  [[nodiscard]] const std::any& given(Address object, ObjectKind kind) const;

 private:
  struct Object {
    ObjectKind kind;
    std::any given;
  };

  [[nodiscard]] wl_texture describe(const Resource& resource) const;
  Address publish(const wl_texture& descriptor, Object object);
  void free_destroyed();

  Channel& channel_;
  Memory& memory_;
  const Arrays& arrays_;
  std::map<Address, Object> objects_;
  std::vector<Address> destroyed_;  // Their descriptors stay until the device is found idle.
};

}  // namespace warpline::driver
