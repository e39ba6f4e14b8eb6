#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>

namespace warpline::test {

/// A memory as a loosely timed platform would have one: it knows nothing of Warpline and has only b_transport.
/// It keeps no data, and its reads give bytes that must never reach a program.
class BlockingMemory final : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<BlockingMemory> socket{"socket"};

  explicit BlockingMemory(const sc_core::sc_module_name& name, const sc_core::sc_time& latency = {50, sc_core::SC_NS});

  [[nodiscard]] std::uint64_t reads() const { return reads_; }
  [[nodiscard]] std::uint64_t writes() const { return writes_; }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);

  const sc_core::sc_time latency_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
};

}  // namespace warpline::test
