#pragma once

#include <cstdint>
#include <span>
#include <systemc>
#include <vector>

#include "warpline/command/bus_master.h"
#include "warpline/command/command_config.h"
#include "warpline/command/device_interface.h"
#include "warpline/core/chip.h"

namespace warpline {

/// Copies and fills, timed and counted in bulk. Each kind of transfer queues for its own engine, as far as there are
/// engines. Calls block their thread, and throw DeviceFault.
class CopyEngines {
 public:
  CopyEngines(Chip& chip, const CommandConfig& config, double dram_bytes_per_cycle, BusMaster& bus);

  void copy(const wl_copy& copy, std::uint32_t flags);
  void fill(const wl_fill& fill);
  void clear();

 private:
  enum class Route : std::uint8_t { from_host, to_host, within_gpu };

  wl_slices read_slices(std::uint64_t address);
  std::span<std::byte> bytes_at(std::uint64_t address, std::uint64_t bytes);
  [[nodiscard]] double dram_ns(std::uint64_t bytes) const;
  void take_engine(Route route, double ns);

  Chip& chip_;
  const CommandConfig config_;
  const double dram_bytes_per_cycle_;
  BusMaster& bus_;
  std::vector<sc_core::sc_time> free_from_;
};

}  // namespace warpline
