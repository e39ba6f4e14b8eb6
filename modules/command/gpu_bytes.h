#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <span>

#include "warpline/command/device_fault.h"
#include "warpline/core/address_space.h"

namespace warpline {

/// The data at a GPU address, valid until the caller next waits. Throws a DeviceFault that blames `user`.
inline std::span<std::byte> gpu_bytes(const AddressSpace& memory, std::uint64_t address, std::uint64_t bytes,
                                      const char* user) {
  const std::optional<isa::Region> region = memory.nearest(address);
  if (region && region->contains(address, bytes)) return {region->data + (address - region->address), bytes};
  const std::uint64_t stray = region && region->contains(address, 1) ? region->address + region->size : address;
  throw DeviceFault(WL_FAULT_ILLEGAL_ADDRESS, fmt::format("{} of {} bytes at {:#x} reaches {:#x}, {}", user, bytes,
                                                          address, stray, isa::describe_position(stray, region)));
}

}  // namespace warpline
