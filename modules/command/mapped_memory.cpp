#include "warpline/command/mapped_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

namespace warpline {

MappedMemory::MappedMemory(Chip& chip, BusMaster& bus, const BusConfig& config, const Coherence::FaultHandler& on_fault)
    : space_(chip.memory), is_shared_(chip.config.shared), bus_(bus), coherence_(config, on_fault) {
  bus.on_invalidate = std::bind_front(&MappedMemory::invalidate, this);
}

void MappedMemory::map(const wl_map& packet, bool on_bus, std::uint64_t own_base) {
  const std::uint64_t base = is_shared_ && !on_bus ? own_base : 0;
  const bool wraps = __uint128_t{base} + packet.backing + packet.bytes > __uint128_t{1} << 64;
  const bool mapped = !wraps && (on_bus ? packet.bytes <= kMaxBusMappingBytes &&
                                              space_.map_outside(packet.address, packet.bytes, nullptr)
                                        : space_.map_own(packet.address, packet.bytes, packet.backing));
  if (!mapped) {
    throw DeviceFault(WL_FAULT_BAD_PACKET,
                      fmt::format("cannot map {} bytes at {:#x} onto {:#x}: the range is empty, overlaps another, is "
                                  "misaligned or lies outside the memory",
                                  packet.bytes, packet.address, packet.backing));
  }
  if (!on_bus && !is_shared_) return;
  BusMapping mapping{base + packet.backing, packet.bytes};
  bus_.hope_for_dmi();
  // A request for DMI may bring an invalidation, which must not find the mapping half made.
  const bool has_dmi = try_dmi(packet.address, mapping);
  BusMapping& listed = on_bus_.emplace(packet.address, mapping).first->second;
  if (!has_dmi) use_mirror(packet.address, listed);
}

void MappedMemory::unmap(std::uint64_t address) {
  if (!space_.unmap(address))
    throw DeviceFault(WL_FAULT_BAD_PACKET, fmt::format("nothing is mapped at {:#x}", address));
  const auto mapping = on_bus_.extract(address);
  if (!mapping || !mapping.mapped().mirror) return;
  mapping.mapped().mirror->close();
  --mirrors_;
}

void MappedMemory::clear() {
  while (!on_bus_.empty()) unmap(on_bus_.begin()->first);
  space_.unmap_all();
  bus_.cancel_jobs();
}

isa::Region MappedMemory::region(std::uint64_t address, std::uint64_t bytes, const char* user) const {
  const std::optional<isa::Region> region = space_.nearest(address);
  if (region && region->contains(address, bytes)) return *region;
  const std::uint64_t stray = region && region->contains(address, 1) ? region->address + region->size : address;
  throw DeviceFault(WL_FAULT_ILLEGAL_ADDRESS, fmt::format("{} of {} bytes at {:#x} reaches {:#x}, {}", user, bytes,
                                                          address, stray, isa::describe_position(stray, region)));
}

// Packets go around a mirror: outside a kernel it holds nothing that the memory lacks.
Place MappedMemory::locate(tlm::tlm_command command, std::uint64_t address, std::uint64_t bytes, const char* user) {
  const isa::Region whole = region(address, bytes, user);
  const std::uint64_t offset = address - whole.address;
  if (space_.is_own(whole)) return {whole.data + offset};
  return bus_.locate(command, on_bus_.at(whole.address).bus_address + offset, bytes);
}

void MappedMemory::read(std::uint64_t address, std::span<std::byte> into, const char* user) {
  const Place place = locate(tlm::TLM_READ_COMMAND, address, into.size(), user);
  if (place.data == nullptr) return bus_.read(place.bus_address, into);
  std::copy_n(place.data, into.size(), into.begin());
}

void MappedMemory::write(std::uint64_t address, std::span<const std::byte> from, const char* user) {
  const Place place = locate(tlm::TLM_WRITE_COMMAND, address, from.size(), user);
  if (place.data == nullptr) return bus_.write(place.bus_address, from);
  std::ranges::copy(from, place.data);
}

void MappedMemory::acquire() {
  if (mirrors_ == 0) return;
  coherence_.start_kernel();
  bus_.hope_for_dmi();
  for (auto& [address, mapping] : on_bus_) {
    if (mapping.mirror && mapping.mirror->is_settled() && try_dmi(address, mapping)) {
      std::exchange(mapping.mirror, nullptr)->close();
      --mirrors_;
    }
  }
}

bool MappedMemory::is_settled() const {
  return std::ranges::all_of(
      on_bus_, [](const auto& entry) { return !entry.second.mirror || entry.second.mirror->is_settled(); });
}

std::shared_ptr<BusMirror> MappedMemory::new_mirror(std::uint64_t address, const BusMapping& mapping) {
  return std::make_shared<BusMirror>(bus_, coherence_, mapping.bus_address, mapping.size, address % kMaxLineBytes);
}

void MappedMemory::use_mirror(std::uint64_t address, BusMapping& mapping) {
  try {
    mapping.mirror = new_mirror(address, mapping);
  } catch (const std::system_error& error) {
    const std::string message = fmt::format("cannot map {} bytes without DMI: {}", mapping.size, error.what());
    unmap(address);
    throw DeviceFault(WL_FAULT_BAD_PACKET, message);
  }
  ++mirrors_;
  space_.move(address, mapping.mirror->data(), mapping.mirror.get());
}

bool MappedMemory::try_dmi(std::uint64_t address, BusMapping& mapping) {
  const Place reading = bus_.locate(tlm::TLM_READ_COMMAND, mapping.bus_address, mapping.size);
  if (reading.data == nullptr) return false;
  const Place writing = bus_.locate(tlm::TLM_WRITE_COMMAND, mapping.bus_address, mapping.size);
  if (writing.data != reading.data) return false;
  mapping.read_ns_per_byte = reading.ns_per_byte;
  mapping.write_ns_per_byte = writing.ns_per_byte;
  space_.move(address, reading.data, nullptr);
  return true;
}

// The target is still in the middle of a change, so it is asked for a new pointer only later.
void MappedMemory::invalidate(std::uint64_t first, std::uint64_t last) {
  std::optional<DeviceFault> fault;
  for (auto next = on_bus_.begin(); next != on_bus_.end();) {
    auto& [address, mapping] = *next++;
    if (mapping.mirror || mapping.bus_address > last || mapping.bus_address + (mapping.size - 1) < first) continue;
    try {
      use_mirror(address, mapping);
    } catch (const DeviceFault& error) {
      fault = error;
    }
  }
  if (fault) coherence_.fail(*fault);
}

}  // namespace warpline
