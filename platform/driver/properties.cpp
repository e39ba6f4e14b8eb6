#include "warpline/driver/properties.h"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "warpline/command/device_interface.h"
#include "warpline/driver/error.h"
#include "warpline/driver/host.h"

namespace warpline::driver {

Properties Properties::read(Host& host) {
  if (host.read(WL_REG_ID) != WL_DEVICE_ID || host.read(WL_REG_VERSION) != WL_INTERFACE_VERSION) {
    throw Error(Status::internal, fmt::format("the host finds no GPU of interface version {}", WL_INTERFACE_VERSION));
  }
  std::array<std::uint32_t, sizeof(wl_properties) / 4> words{};
  for (std::uint32_t i = 0; i < words.size(); ++i) words[i] = host.read(WL_REG_PROPERTIES + i * 4);
  const auto gpu = std::bit_cast<wl_properties>(words);
  return {.compute_capability = gpu.compute_capability,
          .sm_count = gpu.sm_count,
          .memory_bytes = gpu.memory_mib * kMiB,
          .memory_bus_bits = gpu.memory_bus_bits,
          .l2_bytes = gpu.l2_kib * kKiB,
          .copy_engines = gpu.copy_engines,
          .singles_per_double = gpu.singles_per_double,
          .sm = {.warp_width = gpu.warp_width,
                 .sub_cores = gpu.sub_cores,
                 .max_warps = gpu.max_warps,
                 .max_blocks = gpu.max_blocks,
                 .max_block_threads = gpu.max_block_threads,
                 .registers = gpu.registers,
                 .register_granule = gpu.register_granule,
                 .shared_kib = gpu.shared_kib,
                 .shared_granule_bytes = gpu.shared_granule_bytes,
                 .shared_reserved_bytes = gpu.shared_reserved_bytes}};
}

}  // namespace warpline::driver
