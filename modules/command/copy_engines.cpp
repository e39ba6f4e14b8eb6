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
  if (from_bus && to_bus) throw DeviceFault(WL_FAULT_BAD_PACKET, "neither end of a copy is a GPU address");
  if (copy.bytes == 0) return;
  const std::uint64_t rows = std::max<std::uint64_t>(copy.rows, 1);
  if (!from_bus) check_rows(copy.source, copy.bytes, rows, copy.source_pitch);
  if (!to_bus) check_rows(copy.target, copy.bytes, rows, copy.target_pitch);

  const std::uint64_t bytes = rows * copy.bytes;
  if (from_bus || to_bus) {
    take_engine(from_bus ? Route::from_host : Route::to_host, static_cast<double>(bytes) / config_.host_link_gb_per_s);
  } else {
    take_engine(Route::within_gpu, dram_ns(2 * bytes));
  }
  for (std::uint64_t row = 0; row < rows; ++row) {
    const std::uint64_t source = copy.source + row * copy.source_pitch;
    const std::uint64_t target = copy.target + row * copy.target_pitch;
    if (from_bus) {
      bus_.read(source, gpu_bytes(target, copy.bytes));
    } else if (to_bus) {
      bus_.write(target, gpu_bytes(source, copy.bytes));
    } else {
      std::memmove(gpu_bytes(target, copy.bytes).data(), gpu_bytes(source, copy.bytes).data(), copy.bytes);
    }
  }

  Counters& counters = chip_.ledger.charge(kNoKernel);
  const std::uint64_t sectors = rows * divide_up(copy.bytes, kSectorBytes);
  counters[Counter::dram_read_sectors] += from_bus ? 0 : sectors;
  counters[Counter::dram_write_sectors] += to_bus ? 0 : sectors;
  counters[Counter::host_link_bytes] += from_bus || to_bus ? bytes : 0;
}

void CopyEngines::fill(const wl_fill& fill) {
  if (fill.bytes == 0) return;
  const std::uint64_t rows = std::max<std::uint64_t>(fill.rows, 1);
  check_rows(fill.target, fill.bytes, rows, fill.pitch);
  take_engine(Route::within_gpu, dram_ns(rows * fill.bytes));
  for (std::uint64_t row = 0; row < rows; ++row) {
    std::memset(gpu_bytes(fill.target + row * fill.pitch, fill.bytes).data(), fill.value, fill.bytes);
  }
  chip_.ledger.charge(kNoKernel)[Counter::dram_write_sectors] += rows * divide_up(fill.bytes, kSectorBytes);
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

void CopyEngines::check_rows(std::uint64_t address, std::uint64_t bytes, std::uint64_t rows, std::uint64_t pitch) {
  const __uint128_t span = __uint128_t{rows - 1} * std::max(pitch, bytes) + bytes;
  gpu_bytes(address, static_cast<std::uint64_t>(std::min<__uint128_t>(span, UINT64_MAX)));
}

double CopyEngines::dram_ns(std::uint64_t bytes) const {
  return static_cast<double>(bytes) / dram_bytes_per_cycle_ / chip_.clock(Domain::memory).mhz() * 1000;
}

void CopyEngines::take_engine(Route route, double ns) {
  sc_core::sc_time& free_from = free_from_[static_cast<std::size_t>(route) % free_from_.size()];
  const sc_core::sc_time& now = sc_core::sc_time_stamp();
  free_from = std::max(free_from, now) + sc_core::sc_time(config_.copy_ns + ns, sc_core::SC_NS);
  sc_core::wait(free_from - now);
}

}  // namespace warpline
