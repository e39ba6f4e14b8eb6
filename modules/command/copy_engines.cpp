#include "warpline/command/copy_engines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "warpline/command/device_fault.h"

namespace warpline {

CopyEngines::CopyEngines(Chip& chip, const CommandConfig& config, double dram_bytes_per_cycle, BusMaster& bus)
    : chip_(chip),
      config_(config),
      dram_bytes_per_cycle_(dram_bytes_per_cycle * config.copy_dram_efficiency),
      bus_(bus),
      free_from_(config.copy_engines) {}

// Data moves at the end of a transfer, and addresses are looked up again then: a region may have gone meanwhile.
void CopyEngines::copy(const wl_copy& copy, std::uint32_t flags) {
  const bool from_bus = (flags & WL_FLAG_SOURCE_ON_BUS) != 0;
  const bool to_bus = (flags & WL_FLAG_TARGET_ON_BUS) != 0;
  if (copy.bytes == 0) return;
  if (!from_bus) gpu_bytes(copy.source, copy.bytes);
  if (!to_bus) gpu_bytes(copy.target, copy.bytes);

  if (from_bus && to_bus) {
    take_host_link(Route::from_host, copy.bytes);
    const std::string data = bus_.read_text(copy.source, copy.bytes);
    bus_.write(copy.target, std::as_bytes(std::span(data)));
  } else if (from_bus) {
    take_host_link(Route::from_host, copy.bytes);
    bus_.read(copy.source, gpu_bytes(copy.target, copy.bytes));
  } else if (to_bus) {
    take_host_link(Route::to_host, copy.bytes);
    bus_.write(copy.target, gpu_bytes(copy.source, copy.bytes));
  } else {
    take_dram(copy.bytes, copy.bytes);
    std::memmove(gpu_bytes(copy.target, copy.bytes).data(), gpu_bytes(copy.source, copy.bytes).data(), copy.bytes);
  }

  Counters& counters = chip_.ledger.charge(kNoKernel);
  if (!from_bus) counters[Counter::dram_read_sectors] += divide_up(copy.bytes, kSectorBytes);
  if (!to_bus) counters[Counter::dram_write_sectors] += divide_up(copy.bytes, kSectorBytes);
  counters[Counter::host_link_bytes] += copy.bytes * (unsigned{from_bus} + unsigned{to_bus});
}

void CopyEngines::fill(const wl_fill& fill) {
  if (fill.bytes == 0) return;
  gpu_bytes(fill.target, fill.bytes);
  take_dram(0, fill.bytes);
  std::memset(gpu_bytes(fill.target, fill.bytes).data(), fill.value, fill.bytes);
  chip_.ledger.charge(kNoKernel)[Counter::dram_write_sectors] += divide_up(fill.bytes, kSectorBytes);
}

void CopyEngines::clear() { std::ranges::fill(free_from_, sc_core::SC_ZERO_TIME); }

std::span<std::byte> CopyEngines::gpu_bytes(std::uint64_t address, std::uint64_t bytes) {
  const std::optional<isa::Region> region = chip_.memory.nearest(address);
  if (region && region->contains(address, bytes)) return {region->data + (address - region->address), bytes};
  const std::uint64_t stray = region && region->contains(address, 1) ? region->address + region->size : address;
  throw DeviceFault(WL_FAULT_ILLEGAL_ADDRESS,
                    fmt::format("a copy or fill of {} bytes at {:#x} reaches {:#x}, {}", bytes, address, stray,
                                isa::describe_position(stray, region)));
}

void CopyEngines::take_host_link(Route route, std::uint64_t bytes) {
  take_engine(route, static_cast<double>(bytes) / config_.host_link_gb_per_s);
}

void CopyEngines::take_dram(std::uint64_t bytes_read, std::uint64_t bytes_written) {
  const double bytes_per_ns = dram_bytes_per_cycle_ * chip_.clock(Domain::memory).mhz() / 1000;
  take_engine(Route::within_gpu, static_cast<double>(bytes_read + bytes_written) / bytes_per_ns);
}

void CopyEngines::take_engine(Route route, double ns) {
  sc_core::sc_time& free_from = free_from_[static_cast<std::size_t>(route) % free_from_.size()];
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  free_from = std::max(free_from, now) + sc_core::sc_time(config_.copy_ns + ns, sc_core::SC_NS);
  sc_core::wait(free_from - now);
}

}  // namespace warpline
