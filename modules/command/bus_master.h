#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <systemc>
#include <tlm>

namespace warpline {

/// The GPU's way out to its host's memory. Calls come from threads, take the time that the bus asks for, and throw
/// DeviceFault if it refuses.
class BusMaster final : public tlm::tlm_initiator_socket<>, private tlm::tlm_bw_transport_if<> {
 public:
  explicit BusMaster(const char* name);

  void read(std::uint64_t address, std::span<std::byte> into);
  void write(std::uint64_t address, std::span<const std::byte> from);
  std::string read_text(std::uint64_t address, std::uint64_t bytes);
  /// For kernels to read and write.
  std::byte* direct_pointer(std::uint64_t address, std::uint64_t bytes);

 private:
  void transfer(tlm::tlm_command command, std::uint64_t address, std::span<std::byte> data);

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;  // Only blocking transport is used.
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}
};

}  // namespace warpline
