// Partners that know nothing of Warpline, and do whatever a test tells them to.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <array>
#include <functional>
#include <systemc>
#include <tlm>

namespace warpline::test {

inline sc_core::sc_time ns(double count) { return {count, sc_core::SC_NS}; }

using Callback = std::function<tlm::tlm_sync_enum(tlm::tlm_generic_payload&, tlm::tlm_phase&, sc_core::sc_time&)>;

inline tlm::tlm_sync_enum accept(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                 sc_core::sc_time& /*delay*/) {
  return tlm::TLM_ACCEPTED;
}

/// A legal payload that owns its data and manages its own memory.
struct ForeignPayload : tlm::tlm_mm_interface, tlm::tlm_generic_payload {
  explicit ForeignPayload(std::uint64_t address = 0, unsigned length = 32,
                          tlm::tlm_command command = tlm::TLM_READ_COMMAND) {
    set_mm(this);
    acquire();
    set_command(command);
    set_address(address);
    set_data_ptr(data.data());
    set_data_length(length);
    set_streaming_width(length);
  }
  void free(tlm::tlm_generic_payload* /*payload*/) override {}

  std::array<unsigned char, 256> data{};
};

struct ForeignInitiator : sc_core::sc_module {
  explicit ForeignInitiator(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_bw(this, &ForeignInitiator::called);
  }
  tlm::tlm_sync_enum send(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase, sc_core::sc_time delay = {}) {
    return socket->nb_transport_fw(payload, phase, delay);
  }
  tlm::tlm_sync_enum called(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return on_call(payload, phase, delay);
  }

  tlm_utils::simple_initiator_socket<ForeignInitiator> socket{"socket"};
  Callback on_call = accept;
};

struct ForeignTarget : sc_core::sc_module {
  explicit ForeignTarget(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_fw(this, &ForeignTarget::called);
    socket.register_b_transport(this, &ForeignTarget::called_blocking);
  }
  tlm::tlm_sync_enum send(tlm::tlm_generic_payload& payload, tlm::tlm_phase phase, sc_core::sc_time delay = {}) {
    return socket->nb_transport_bw(payload, phase, delay);
  }
  tlm::tlm_sync_enum answer(tlm::tlm_generic_payload& payload) {
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return send(payload, tlm::BEGIN_RESP);
  }
  tlm::tlm_sync_enum called(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) {
    return on_call(payload, phase, delay);
  }
  void called_blocking(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    tlm::tlm_phase unused;
    on_call(payload, unused, delay);
  }

  tlm_utils::simple_target_socket<ForeignTarget> socket{"socket"};
  Callback on_call = accept;
};

}  // namespace warpline::test
