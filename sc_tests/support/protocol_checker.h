#pragma once

#include <cstdint>
#include <string>
#include <systemc>
#include <tlm>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace warpline::test {

/// Sits in a link, passes every call on unchanged, and records what breaks the TLM-2.0 base protocol
/// (IEEE 1666-2011, 15.2, and the generic payload's rules in 14).
class ProtocolChecker final : public sc_core::sc_module,
                              private tlm::tlm_fw_transport_if<>,
                              private tlm::tlm_bw_transport_if<> {
 public:
  tlm::tlm_target_socket<> target{"target"};           // Faces the initiator.
  tlm::tlm_initiator_socket<> initiator{"initiator"};  // Faces the target.

  explicit ProtocolChecker(const sc_core::sc_module_name& name);

  /// Binds `from` to `to` through this checker.
  template <typename Initiator, typename Target>
  void insert(Initiator& from, Target& to) {
    from.bind(target);
    initiator.bind(to);
  }

  [[nodiscard]] const std::vector<std::string>& violations() const { return violations_; }
  [[nodiscard]] std::uint64_t requests() const { return requests_; }
  [[nodiscard]] std::uint64_t responses() const { return responses_; }
  /// The 32-byte sectors in which requests enabled any byte.
  [[nodiscard]] std::uint64_t read_sectors() const { return read_sectors_; }
  [[nodiscard]] std::uint64_t write_sectors() const { return write_sectors_; }
  [[nodiscard]] std::uint64_t sectors() const { return read_sectors_ + write_sectors_; }
  /// How often END_REQ, or END_RESP, did not come back from the call that began the phase.
  [[nodiscard]] std::uint64_t held_requests() const { return held_requests_; }
  [[nodiscard]] std::uint64_t held_responses() const { return held_responses_; }
  [[nodiscard]] std::size_t in_flight() const { return transactions_.size(); }

 private:
  using Payload = tlm::tlm_generic_payload;
  using Bytes = std::vector<unsigned char>;
  /// What only the initiator may set, and only beforehand. An interconnect may change the address.
  using Attributes = std::tuple<tlm::tlm_command, unsigned char*, unsigned, unsigned, unsigned char*, Bytes, Bytes>;

  struct Transaction {
    Attributes attributes;
    tlm::tlm_phase phase;
    sc_core::sc_time time;
  };

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay) override;
  void b_transport(Payload& payload, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) override;
  unsigned transport_dbg(Payload& payload) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override;

  static Attributes attributes_of(const Payload& payload);
  tlm::tlm_sync_enum transport(bool forward, Payload& payload, tlm::tlm_phase& phase, sc_core::sc_time& delay);
  void step(bool from_initiator, Payload& payload, const tlm::tlm_phase& phase, const sc_core::sc_time& delay);
  void begin(Payload& payload, const sc_core::sc_time& delay);
  void complete(Payload& payload);
  void check_request(const Payload& payload);
  void check_response(const Payload& payload);
  bool require(bool holds, const char* otherwise);

  std::unordered_map<const Payload*, Transaction> transactions_;
  const Payload* open_request_ = nullptr;
  const Payload* open_response_ = nullptr;
  bool in_call_ = false;
  std::vector<std::string> violations_;
  std::uint64_t requests_ = 0;
  std::uint64_t responses_ = 0;
  std::uint64_t read_sectors_ = 0;
  std::uint64_t write_sectors_ = 0;
  std::uint64_t held_requests_ = 0;
  std::uint64_t held_responses_ = 0;
};

}  // namespace warpline::test
