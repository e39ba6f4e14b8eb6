#pragma once

#include <gmock/gmock.h>
#include <tlm_utils/peq_with_cb_and_phase.h>

#include "warpline/test_soc/soc.h"
#include "warpline/test_support/protocol_checker.h"

namespace warpline::test {

/// How a target answers nb_transport_fw(BEGIN_REQ).
enum class Manner : std::uint8_t { four_phases, no_end_of_request, answers_in_the_call, completes_in_the_call };

/// Stands between the DMA socket and the bus, and keeps every transaction.
class Spy final : public sc_core::sc_module {
 public:
  struct Access {
    bool writes;
    std::uint64_t address;
    std::vector<unsigned char> data;
    sc_core::sc_time time;  // The simulation's own.
  };

  tlm_utils::simple_target_socket<Spy> from_gpu{"from_gpu"};
  tlm_utils::simple_initiator_socket<Spy> to_bus{"to_bus"};
  Manner manner = Manner::four_phases;
  std::function<void(tlm::tlm_generic_payload&)> before = [](tlm::tlm_generic_payload&) {};
  bool lends_one_pointer = false;  // It takes back every other before it answers a request for DMI.
  std::vector<Access> log;
  unsigned blocking_calls = 0;

  explicit Spy(const sc_core::sc_module_name& name) : sc_module(name) {
    from_gpu.register_b_transport(this, &Spy::b_transport);
    from_gpu.register_nb_transport_fw(this, &Spy::nb_transport_fw);
    from_gpu.register_get_direct_mem_ptr(this, &Spy::get_direct_mem_ptr);
    to_bus.register_invalidate_direct_mem_ptr(this, &Spy::invalidate);
  }

  /// Of the accesses that start in a range.
  [[nodiscard]] std::uint64_t bytes_moved(bool writes, std::uint64_t first, std::uint64_t bytes) const {
    std::uint64_t sum = 0;
    for (const Access& access : log)
      sum += access.writes == writes && access.address - first < bytes ? access.data.size() : 0;
    return sum;
  }

 private:
  void pass_on(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    before(payload);
    const std::uint64_t address = payload.get_address();
    EXPECT_EQ(payload.get_byte_enable_ptr(), nullptr);
    to_bus->b_transport(payload, delay);
    const unsigned char* data = payload.get_data_ptr();
    log.push_back({payload.is_write(), address, {data, data + payload.get_data_length()}, sc_core::sc_time_stamp()});
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    ++blocking_calls;
    pass_on(payload, delay);
  }

  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) {
    if (phase == tlm::END_RESP) return tlm::TLM_COMPLETED;
    pass_on(payload, delay);
    if (manner == Manner::completes_in_the_call) return tlm::TLM_COMPLETED;
    if (manner == Manner::answers_in_the_call) {
      phase = tlm::BEGIN_RESP;
      return tlm::TLM_UPDATED;
    }
    if (manner == Manner::four_phases) later_.notify(payload, tlm::END_REQ, sc_core::sc_time(1, sc_core::SC_NS));
    later_.notify(payload, tlm::BEGIN_RESP, std::exchange(delay, sc_core::SC_ZERO_TIME));
    return tlm::TLM_ACCEPTED;
  }

  void send_back(tlm::tlm_generic_payload& payload, const tlm::tlm_phase& due) {
    tlm::tlm_phase phase = due;
    sc_core::sc_time delay;
    from_gpu->nb_transport_bw(payload, phase, delay);
  }

  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    if (lends_one_pointer) invalidate(0, UINT64_MAX);
    return to_bus->get_direct_mem_ptr(payload, dmi);
  }
  void invalidate(sc_dt::uint64 first, sc_dt::uint64 last) { from_gpu->invalidate_direct_mem_ptr(first, last); }

  tlm_utils::peq_with_cb_and_phase<Spy> later_{this, &Spy::send_back};
};

/// A SoC whose GPU's DMA goes through a protocol checker and a spy.
class Rig final : public SocBase {
 public:
  Gpu<> gpu;
  ProtocolChecker checker{"checker"};
  Spy spy{"spy"};

  explicit Rig(const std::vector<std::string>& set, Mode mode = Mode::timed,
               const sc_core::sc_module_name& name = "rig")
      : SocBase(name, 1), gpu("gpu", {.gpu = "tiny", .set = set, .mode = mode}) {
    bus.for_target(registers_of(0), kRegisterBytes).bind(gpu.registers);
    checker.insert(gpu.dma, spy.from_gpu);
    spy.to_bus.bind(bus.for_master());
    gpu.interrupt.bind(slots[0].interrupt);
    gpu.reset.bind(slots[0].reset);
  }
  ~Rig() override { EXPECT_THAT(checker.violations(), testing::IsEmpty()); }

  /// Gives the GPU address at which kernels reach some of the RAM.
  static std::uint64_t map(wl_gpu* device, const void* pointer, std::size_t bytes) {
    std::uint64_t address = 0;
    check(device, wl_memory_map(device, pointer, bytes, &address));
    return address;
  }
};

}  // namespace warpline::test
