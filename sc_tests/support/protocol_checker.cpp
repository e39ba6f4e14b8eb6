#include "warpline/test_support/protocol_checker.h"

#include <fmt/core.h>

#include <utility>

#include "warpline/core/types.h"

namespace warpline::test {

using sc_core::sc_time;
using sc_core::sc_time_stamp;
using tlm::tlm_phase;
using tlm::tlm_sync_enum;

namespace {

bool is_ignorable(const tlm_phase& phase) { return phase > tlm::END_RESP; }

std::uint64_t count_sectors(const tlm::tlm_generic_payload& payload) {
  const unsigned char* enables = payload.get_byte_enable_ptr();
  const unsigned period = enables == nullptr ? 0 : payload.get_byte_enable_length();
  std::uint64_t count = 0;
  for (unsigned i = 0; i < payload.get_data_length();) {
    const bool enabled = period == 0 || enables[i % period] == TLM_BYTE_ENABLED;
    count += enabled ? 1 : 0;
    i += enabled ? kSectorBytes - (payload.get_address() + i) % kSectorBytes : 1;
  }
  return count;
}

}  // namespace

ProtocolChecker::ProtocolChecker(const sc_core::sc_module_name& name) : sc_module(name) {
  target.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
  initiator.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
}

tlm_sync_enum ProtocolChecker::nb_transport_fw(Payload& payload, tlm_phase& phase, sc_time& delay) {
  return transport(true, payload, phase, delay);
}

tlm_sync_enum ProtocolChecker::nb_transport_bw(Payload& payload, tlm_phase& phase, sc_time& delay) {
  return transport(false, payload, phase, delay);
}

tlm_sync_enum ProtocolChecker::transport(bool forward, Payload& payload, tlm_phase& phase, sc_time& delay) {
  const tlm_phase phase_before = phase;
  const sc_time delay_before = delay;
  require(!in_call_, "nb_transport was called from within nb_transport on the same link");
  step(forward, payload, phase, delay);

  const bool was_in_call = std::exchange(in_call_, true);
  const tlm_sync_enum status =
      forward ? initiator->nb_transport_fw(payload, phase, delay) : target->nb_transport_bw(payload, phase, delay);
  in_call_ = was_in_call;

  require(delay >= delay_before, "time ran backwards on the return path");
  if (status == tlm::TLM_ACCEPTED) {
    require(phase == phase_before && delay == delay_before, "TLM_ACCEPTED came with a changed phase or delay");
    held_requests_ += phase_before == tlm::BEGIN_REQ ? 1 : 0;
    held_responses_ += phase_before == tlm::BEGIN_RESP ? 1 : 0;
  } else if (status == tlm::TLM_UPDATED && require(phase != phase_before, "TLM_UPDATED came with the same phase")) {
    step(!forward, payload, phase, delay);
  }

  const auto found = transactions_.find(&payload);
  if (found != transactions_.end() && (status == tlm::TLM_COMPLETED || found->second.phase == tlm::END_RESP)) {
    if (forward && found->second.phase < tlm::BEGIN_RESP) step(false, payload, tlm::BEGIN_RESP, delay);  // Implied.
    complete(payload);
  }
  return status;
}

void ProtocolChecker::step(bool from_initiator, Payload& payload, const tlm_phase& phase, const sc_time& delay) {
  const bool is_initiators = phase == tlm::BEGIN_REQ || phase == tlm::END_RESP;
  if (!require(is_ignorable(phase) || is_initiators == from_initiator, "a phase came from the wrong side")) return;
  if (phase == tlm::BEGIN_REQ) {
    begin(payload, delay);
    return;
  }
  const auto found = transactions_.find(&payload);
  if (!require(found != transactions_.end(), "a phase came for a transaction that is not under way")) return;

  Transaction& transaction = found->second;
  require(sc_time_stamp() + delay >= transaction.time, "time ran backwards within a transaction");
  transaction.time = sc_time_stamp() + delay;
  require(attributes_of(payload) == transaction.attributes, "an attribute was modified under way");
  if (is_ignorable(phase)) return;

  const bool in_order = phase == transaction.phase + 1 || (phase == tlm::BEGIN_RESP && transaction.phase < phase);
  if (!require(in_order, "a phase came out of order")) return;
  transaction.phase = phase;
  if (open_request_ == &payload) open_request_ = nullptr;
  if (phase == tlm::BEGIN_RESP) {
    require(open_response_ == nullptr, "response exclusion: BEGIN_RESP came before the previous END_RESP");
    open_response_ = &payload;
    check_response(payload);
  }
}

void ProtocolChecker::begin(Payload& payload, const sc_time& delay) {
  if (!require(!transactions_.contains(&payload), "BEGIN_REQ came for a transaction that is under way")) return;
  require(open_request_ == nullptr, "request exclusion: BEGIN_REQ came before the previous END_REQ");
  open_request_ = &payload;
  check_request(payload);
  if (require(payload.has_mm(), "a non-blocking transaction has no memory manager")) {
    require(payload.get_ref_count() > 0, "a non-blocking transaction has a reference count of 0");
    payload.acquire();
  }
  transactions_[&payload] = {attributes_of(payload), tlm::BEGIN_REQ, sc_time_stamp() + delay};
}

void ProtocolChecker::complete(Payload& payload) {
  transactions_.erase(&payload);
  if (open_request_ == &payload) open_request_ = nullptr;
  if (open_response_ == &payload) open_response_ = nullptr;
  if (payload.has_mm()) payload.release();
}

void ProtocolChecker::b_transport(Payload& payload, sc_time& delay) {
  require(sc_core::sc_get_current_process_handle().proc_kind() != sc_core::SC_METHOD_PROC_,
          "b_transport was called from a method process");
  require(!transactions_.contains(&payload), "b_transport came for a transaction that is under way");
  check_request(payload);
  const Attributes before = attributes_of(payload);
  const sc_time time = sc_time_stamp() + delay;
  initiator->b_transport(payload, delay);
  require(sc_time_stamp() + delay >= time, "time ran backwards on the return path");
  require(attributes_of(payload) == before, "an attribute was modified under way");
  check_response(payload);
}

void ProtocolChecker::check_request(const Payload& payload) {
  ++requests_;
  require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE, "a request came with its status already set");
  require(!payload.is_dmi_allowed(), "a request came with its DMI hint set");
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return;
  require(payload.get_data_ptr() != nullptr && payload.get_data_length() != 0, "a request has no data");
  require(payload.get_streaming_width() != 0, "a request has a streaming width of 0");
  require(payload.get_byte_enable_ptr() == nullptr || payload.get_byte_enable_length() != 0,
          "a request has byte enables of length 0");
  (payload.is_read() ? read_sectors_ : write_sectors_) += count_sectors(payload);
}

void ProtocolChecker::check_response(const Payload& payload) {
  ++responses_;
  require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "a response came without a status");
}

ProtocolChecker::Attributes ProtocolChecker::attributes_of(const Payload& payload) {
  const auto copy = [](const unsigned char* bytes, unsigned count) {
    return bytes == nullptr ? Bytes() : Bytes(bytes, bytes + count);
  };
  return {payload.get_command(),
          payload.get_data_ptr(),
          payload.get_data_length(),
          payload.get_streaming_width(),
          payload.get_byte_enable_ptr(),
          copy(payload.get_byte_enable_ptr(), payload.get_byte_enable_length()),
          copy(payload.is_write() ? payload.get_data_ptr() : nullptr, payload.get_data_length())};
}

bool ProtocolChecker::require(bool holds, const char* otherwise) {
  if (!holds) violations_.push_back(fmt::format("{} at {}: {}", name(), sc_time_stamp().to_string(), otherwise));
  return holds;
}

bool ProtocolChecker::get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& dmi) {
  return initiator->get_direct_mem_ptr(payload, dmi);
}

unsigned ProtocolChecker::transport_dbg(Payload& payload) { return initiator->transport_dbg(payload); }

void ProtocolChecker::invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) {
  target->invalidate_direct_mem_ptr(first, last);
}

}  // namespace warpline::test
