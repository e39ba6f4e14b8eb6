// Advice about managed memory, which is only kept to be read back.
#include <algorithm>

#include "warpline/cuda/locations.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using warpline::driver::Advice;
using warpline::driver::Location;

namespace {

void apply(Advice& page, cudaMemoryAdvise advice, cudaMemLocation location) {
  switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
      page.read_mostly = advice == cudaMemAdviseSetReadMostly;
      return;
    case cudaMemAdviseSetPreferredLocation:
    case cudaMemAdviseUnsetPreferredLocation:
      page.preferred = advice == cudaMemAdviseSetPreferredLocation ? place_of(location) : Location::none;
      return;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
      (place_of(location) == Location::device ? page.accessed_by_device : page.accessed_by_host) =
          advice == cudaMemAdviseSetAccessedBy;
      return;
  }
  throw ApiError(cudaErrorInvalidValue);
}

/// What holds for every page.
Advice common_to(std::span<const Advice> pages) {
  Advice common = pages.front();
  for (const Advice& page : pages) {
    common.read_mostly = common.read_mostly && page.read_mostly;
    common.accessed_by_device = common.accessed_by_device && page.accessed_by_device;
    common.accessed_by_host = common.accessed_by_host && page.accessed_by_host;
    if (common.preferred != page.preferred) common.preferred = Location::none;
    if (common.last_prefetched != page.last_prefetched) common.last_prefetched = Location::none;
  }
  return common;
}

int ordinal_of(Location location) {
  if (location == Location::none) return cudaInvalidDeviceId;
  return location == Location::host ? cudaCpuDeviceId : 0;
}

int type_of(Location location) {
  if (location == Location::none) return cudaMemLocationTypeInvalid;
  return location == Location::host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

int single_value(const Advice& advice, cudaMemRangeAttribute attribute) {
  switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
      return advice.read_mostly ? 1 : 0;
    case cudaMemRangeAttributePreferredLocation:
    case cudaMemRangeAttributePreferredLocationId:
      return ordinal_of(advice.preferred);
    case cudaMemRangeAttributeLastPrefetchLocation:
    case cudaMemRangeAttributeLastPrefetchLocationId:
      return ordinal_of(advice.last_prefetched);
    case cudaMemRangeAttributePreferredLocationType:
      return type_of(advice.preferred);
    case cudaMemRangeAttributeLastPrefetchLocationType:
      return type_of(advice.last_prefetched);
    default:
      throw ApiError(cudaErrorInvalidValue);
  }
}

void answer(const Advice& advice, cudaMemRangeAttribute attribute, void* data, size_t bytes) {
  require(bytes != 0 && bytes % sizeof(int) == 0);
  const std::span<int> values = array_of(static_cast<int*>(data), bytes / sizeof(int));
  if (attribute != cudaMemRangeAttributeAccessedBy) {
    require(values.size() == 1);
    values.front() = single_value(advice, attribute);
    return;
  }
  std::vector<int> users;
  if (advice.accessed_by_device) users.push_back(0);
  if (advice.accessed_by_host) users.push_back(cudaCpuDeviceId);
  users.resize(values.size(), cudaInvalidDeviceId);
  std::ranges::copy(users, values.begin());
}

}  // namespace

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
  return inquire([&](Device& device) {
    for (Advice& page : device.memory().advice(address_of(pointer), bytes)) apply(page, advice, location);
  });
}

cudaError_t cudaMemRangeGetAttributes(void** data, size_t* data_bytes, cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return inquire([&](Device& device) {
    require(data != nullptr && data_bytes != nullptr && attributes != nullptr && count != 0);
    const Advice advice = common_to(device.memory().advice(address_of(pointer), bytes));
    for (size_t i = 0; i < count; ++i) answer(advice, attributes[i], data[i], data_bytes[i]);
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_bytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return cudaMemRangeGetAttributes(&data, &data_bytes, &attribute, 1, pointer, bytes);
}
