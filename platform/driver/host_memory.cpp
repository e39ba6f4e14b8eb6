#include "warpline/driver/host_memory.h"

#include <cstring>

#include "warpline/driver/types.h"

namespace warpline::driver {
namespace {

constexpr Address kFirstAddress = 4096;  // Null pointers land below it.
constexpr Address kLastAddress = INT64_MAX;

bool is_pointer(Address address) { return address >= kFirstAddress && address <= kLastAddress; }

tlm::tlm_response_status transfer(const tlm::tlm_generic_payload& payload) {
  if (!is_pointer(payload.get_address())) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
  if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
  if (payload.get_streaming_width() < payload.get_data_length()) return tlm::TLM_BURST_ERROR_RESPONSE;
  void* memory = pointer_to(payload.get_address());
  if (payload.is_read()) std::memcpy(payload.get_data_ptr(), memory, payload.get_data_length());
  if (payload.is_write()) std::memcpy(memory, payload.get_data_ptr(), payload.get_data_length());
  return tlm::TLM_OK_RESPONSE;
}

}  // namespace

HostMemory::HostMemory(const sc_core::sc_module_name& name) : sc_module(name) {
  socket.register_b_transport(this, &HostMemory::b_transport);
  socket.register_get_direct_mem_ptr(this, &HostMemory::get_direct_mem_ptr);
}

void HostMemory::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
  payload.set_response_status(transfer(payload));
  payload.set_dmi_allowed(payload.is_response_ok());
}

bool HostMemory::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  const Address address = payload.get_address();
  const bool granted = is_pointer(address);
  dmi.set_start_address(granted ? kFirstAddress : address);
  dmi.set_end_address(granted ? kLastAddress : address);
  dmi.set_dmi_ptr(static_cast<unsigned char*>(pointer_to(kFirstAddress)));
  dmi.allow_read_write();
  return granted;
}

}  // namespace warpline::driver
