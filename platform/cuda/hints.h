// Settings that change nothing in the simulation: they are checked, and kept for their getters.
#pragma once

#include <cuda_runtime_api.h>

#include <cstring>

#include "warpline/driver/types.h"

namespace warpline::cuda {

template <typename T>
void keep_hint(driver::Hints& hints, std::uint32_t key, const T& value) {
  static_assert(sizeof value <= sizeof hints[key]);
  std::memcpy(hints[key].data(), &value, sizeof value);
}

template <typename T>
T hint(const driver::Hints& hints, std::uint32_t key, T value = {}) {
  if (const auto kept = hints.find(key); kept != hints.end()) std::memcpy(&value, kept->second.data(), sizeof value);
  return value;
}

/// For the attributes that streams, launches and kernel nodes share. Both throw unless it is one that is only a hint.
void keep_attribute(driver::Hints& hints, cudaLaunchAttributeID id, const cudaLaunchAttributeValue& value);
cudaLaunchAttributeValue attribute(const driver::Hints& hints, cudaLaunchAttributeID id);

}  // namespace warpline::cuda
