#include "warpline/ptx/execute/texture_cache.h"

#include <utility>

#include "warpline/texture/texture.h"

namespace warpline::ptx {

const texture::Texture& TextureCache::find(std::uint64_t handle, const isa::Environment& environment) {
  if (std::exchange(epoch_, environment.region_epoch()) != environment.region_epoch()) textures_.clear();
  std::shared_ptr<const texture::Texture>& known = textures_[handle];
  if (known == nullptr) known = std::make_shared<texture::Texture>(handle, environment);
  return *known;
}

}  // namespace warpline::ptx
