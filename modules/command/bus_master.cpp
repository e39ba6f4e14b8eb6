#include "warpline/command/bus_master.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/command/device_fault.h"

namespace warpline {
namespace {

constexpr std::uint64_t kBurstBytes = 4096;  // As on AXI and PCIe, no burst crosses such a boundary.
constexpr std::uint64_t kMaxTextBytes = std::uint64_t{1} << 30;

}  // namespace

BusMaster::BusMaster(const char* name) : tlm_initiator_socket(name) {
  bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
}

void BusMaster::read(std::uint64_t address, std::span<std::byte> into) {
  transfer(tlm::TLM_READ_COMMAND, address, into);
}

void BusMaster::write(std::uint64_t address, std::span<const std::byte> from) {
  transfer(tlm::TLM_WRITE_COMMAND, address, {const_cast<std::byte*>(from.data()), from.size()});
}

std::string BusMaster::read_text(std::uint64_t address, std::uint64_t bytes) {
  if (bytes > kMaxTextBytes) {
    throw DeviceFault(WL_FAULT_BAD_PACKET, fmt::format("a text of {} bytes is longer than 1 GiB", bytes));
  }
  std::string text(bytes, '\0');
  read(address, std::as_writable_bytes(std::span(text)));
  return text;
}

std::byte* BusMaster::direct_pointer(std::uint64_t address, std::uint64_t bytes) {
  tlm::tlm_generic_payload payload;
  payload.set_write();
  payload.set_address(address);
  tlm::tlm_dmi dmi;
  const bool granted = (*this)->get_direct_mem_ptr(payload, dmi) && dmi.is_read_write_allowed();
  if (!granted || address < dmi.get_start_address() || address > dmi.get_end_address() ||
      bytes - 1 > dmi.get_end_address() - address) {
    throw DeviceFault(WL_FAULT_BUS_ERROR,
                      fmt::format("the bus gives no direct access to {} bytes at {:#x}", bytes, address));
  }
  return reinterpret_cast<std::byte*>(reinterpret_cast<std::uintptr_t>(dmi.get_dmi_ptr()) + address -
                                      dmi.get_start_address());
}

void BusMaster::transfer(tlm::tlm_command command, std::uint64_t address, std::span<std::byte> data) {
  tlm::tlm_generic_payload payload;
  sc_core::sc_time delay;
  while (!data.empty()) {
    const unsigned length = std::min<std::uint64_t>(data.size(), kBurstBytes - address % kBurstBytes);
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(data.data()));
    payload.set_data_length(length);
    payload.set_streaming_width(length);
    payload.set_dmi_allowed(false);
    payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
    (*this)->b_transport(payload, delay);
    if (payload.is_response_error()) {
      throw DeviceFault(WL_FAULT_BUS_ERROR, fmt::format("the bus answered {} for {} bytes at {:#x}",
                                                        payload.get_response_string(), length, address));
    }
    address += length;
    data = data.subspan(length);
  }
  if (delay != sc_core::SC_ZERO_TIME) sc_core::wait(delay);
}

}  // namespace warpline
