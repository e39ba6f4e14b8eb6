#include "warpline/core/address_map.h"

#include <bit>

namespace warpline {

AddressMap::AddressMap(unsigned line_bytes, unsigned channels, unsigned slices_per_channel)
    : slices_(channels * slices_per_channel),
      line_shift_(std::countr_zero(line_bytes)),
      slices_per_channel_(slices_per_channel) {}

}  // namespace warpline
