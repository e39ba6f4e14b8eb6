#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "warpline/isa/environment.h"

namespace warpline::texture {
class Texture;
}

namespace warpline::ptx {

/// The descriptors that a launch has read. Like hardware, it does not see later writes to them.
class TextureCache {
 public:
  /// Throws texture::Error.
  const texture::Texture& find(std::uint64_t handle, const isa::Environment& environment);

 private:
  std::map<std::uint64_t, std::shared_ptr<const texture::Texture>> textures_;
  std::uint64_t epoch_ = 0;
};

}  // namespace warpline::ptx
