#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <systemc>
#include <tlm>

namespace warpline::driver {

/// This process's own memory as a TLM target: an address is a pointer.
/// It takes no time, since the GPU's copy engines time the link to the host.
class HostMemory final : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<HostMemory> socket{"socket"};

  explicit HostMemory(const sc_core::sc_module_name& name);

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi);
};

}  // namespace warpline::driver
