#include "warpline/core/link.h"

#include <fmt/core.h>

#include <cassert>
#include <utility>

#include "warpline/core/bridge.h"
#include "warpline/core/watchers.h"

namespace warpline {

using sc_core::sc_time;
using tlm::tlm_generic_payload;
using tlm::tlm_phase;
using tlm::tlm_sync_enum;
using Leg = LinkWatcher::Leg;

namespace {

/// For a call that is not inlined. If it got the delay itself, the fast way could no longer assume that to be zero.
sc_time copy_of(const sc_time& delay) { return delay; }

}  // namespace

inline void LinkEnd::enqueue(Request& request, const sc_time& delay) {
  if (watch_ != nullptr) watch_(listener_, request);
  inbox_.push(request, clock_.after(delay) + shape_.latency);
}

inline void LinkEnd::arrive(Request& request, const sc_time& delay) {
  if (take_ != nullptr && inbox_.empty() && delay.value() == 0) {
    offer(request, clock_.now());
  } else {
    enqueue(request, delay);
  }
}

inline bool LinkEnd::withhold_if_full(tlm_generic_payload& payload, const sc_time& delay) {
  if (inbox_.size() <= shape_.depth) return false;
  withheld_ = &payload;
  withheld_from_ = clock_.time() + delay;
  return true;
}

void LinkEnd::acknowledge_withheld() {
  // A transaction's annotated times must not run backwards.
  const sc_time& now = clock_.time();
  sc_time delay = std::max(withheld_from_, now) - now;
  acknowledge(*std::exchange(withheld_, nullptr), delay);
}

void LinkEnd::open(const sc_time& delay) {
  open_from_ = delay.value() == 0 ? 0 : clock_.after(delay - sc_time::from_value(1)) + 1;
  inbox_.owner().wake_at(open_from_);
}

InitiatorPort::InitiatorPort(const char* name, Chip& chip, Clocked& owner, InboxShape responses)
    : tlm_initiator_socket(name), LinkEnd(chip, owner, responses) {
  bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
}

void InitiatorPort::end_of_elaboration() {
  target_ = get_base_port().operator->();
  our_target_ = dynamic_cast<TargetPort*>(target_);
  target_is_foreign_ = our_target_ == nullptr;
  if (watcher_ != nullptr) our_target_ = nullptr;
}

// A watched link takes the slow way of a foreign one, so that no other has to ask whether it is watched.
void InitiatorPort::watch(LinkWatcher& watcher) {
  watcher_ = &watcher;
  our_target_ = nullptr;
}

// Knowing the partner's type lets the compiler inline its nb_transport, which halves the cost of a hop.
[[gnu::flatten]] void InitiatorPort::send(Request& request) {
  if (our_target_ != nullptr) [[likely]] {
    begin_request(*our_target_, request);
  } else {
    send_abroad(request);
  }
}

[[gnu::noinline]] void InitiatorPort::send_abroad(Request& request) {
  if (target_is_foreign_) {
    if (!request.exposed) request.expose(chip().memory);
    if (watcher_ != nullptr) watcher_->saw(Leg::request, request, sc_core::SC_ZERO_TIME);
  } else {
    watcher_->saw(Leg::request, request);
  }
  begin_request(*target_, request);
}

template <typename Target>
void InitiatorPort::begin_request(Target& target, Request& request) {
  assert(unaccepted_ == nullptr);
  tlm_phase phase = tlm::BEGIN_REQ;
  sc_time delay;
  const tlm_sync_enum status = target.nb_transport_fw(request, phase, delay);
  if (status == tlm::TLM_ACCEPTED) {
    unaccepted_ = &request;
    close();
    return;
  }
  if (delay.value() != 0) open(delay);
  if (status == tlm::TLM_UPDATED && phase == tlm::END_REQ) [[likely]] {
    return;
  }
  inspect(request, copy_of(delay));
  enqueue(request, delay);  // Not offered, as the owner is still in the middle of sending it.
  if (status == tlm::TLM_UPDATED && !withhold_if_full(request, delay)) acknowledge(request, delay);
}

tlm_sync_enum InitiatorPort::nb_transport_bw(tlm_generic_payload& payload, tlm_phase& phase, sc_time& delay) {
  if (phase != tlm::END_REQ && phase != tlm::BEGIN_RESP) return tlm::TLM_ACCEPTED;
  auto& request = static_cast<Request&>(payload);
  if (&request == unaccepted_) {  // BEGIN_RESP implies END_REQ.
    unaccepted_ = nullptr;
    open(delay);
  }
  if (phase == tlm::END_REQ) return tlm::TLM_ACCEPTED;
  if (our_target_ == nullptr) inspect(request, copy_of(delay));
  arrive(request, delay);
  return withhold_if_full(request, delay) ? tlm::TLM_ACCEPTED : tlm::TLM_COMPLETED;
}

[[gnu::noinline]] void InitiatorPort::inspect(const Request& response, const sc_time& delay) const {
  if (watcher_ != nullptr && !target_is_foreign_) return watcher_->saw(Leg::response, response);
  if (watcher_ != nullptr) watcher_->saw(Leg::response, response, delay);
  if (response.is_response_error() && response.get_command() != tlm::TLM_IGNORE_COMMAND) {
    const std::string message = fmt::format("{} got {} for {} bytes at {:#x}", name(), response.get_response_string(),
                                            response.get_data_length(), response.get_address());
    SC_REPORT_ERROR("warpline/link", message.c_str());
  }
}

void InitiatorPort::acknowledge(tlm_generic_payload& payload, sc_time& delay) {
  tlm_phase phase = tlm::END_RESP;
  target_->nb_transport_fw(payload, phase, delay);
}

TargetPort::TargetPort(const char* name, Chip& chip, Clocked& owner, InboxShape requests)
    : tlm_target_socket(name), LinkEnd(chip, owner, requests) {
  bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
}

void TargetPort::end_of_elaboration() {
  initiator_ = get_base_port().operator->();
  our_initiator_ = dynamic_cast<InitiatorPort*>(initiator_);
  if (our_initiator_ == nullptr) late_answer_ = std::make_unique<LateAnswer>(*this);
}

tlm_sync_enum TargetPort::nb_transport_fw(tlm_generic_payload& payload, tlm_phase& phase, sc_time& delay) {
  if (phase == tlm::END_RESP) {
    open(delay);
    if (our_initiator_ == nullptr && late_answer_->payload != nullptr) late_answer_->wake_soon();
    return tlm::TLM_COMPLETED;
  }
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;
  if (our_initiator_ == nullptr && payload.has_mm()) payload.acquire();  // Its initiator need not keep it.
  Request* request =
      our_initiator_ != nullptr ? static_cast<Request*>(&payload) : admit_foreign(payload, copy_of(delay));
  if (request == nullptr) return answer_unseen(payload, clock().after(delay));
  arrive(*request, delay);
  if (withhold_if_full(payload, delay)) return tlm::TLM_ACCEPTED;
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

[[gnu::noinline]] Request* TargetPort::admit_foreign(tlm_generic_payload& payload, const sc_time& delay) {
  if (watcher_ != nullptr) watcher_->saw(Leg::request, payload, delay);
  Request* request = bridge_in(chip(), payload);
  if (watcher_ != nullptr && request == nullptr) watcher_->saw(Leg::response, payload, delay);
  return request;
}

tlm_sync_enum TargetPort::answer_unseen(tlm_generic_payload& payload, Cycle arrival) {
  // Completing a request implies BEGIN_RESP, so the response exclusion rule applies to it.
  if (can_send(clock().now())) {
    if (payload.has_mm()) payload.release();
    return tlm::TLM_COMPLETED;
  }
  late_answer_->payload = &payload;
  late_answer_->earliest = arrival + 1;
  late_answer_->wake_soon();
  return tlm::TLM_ACCEPTED;
}

void TargetPort::LateAnswer::tick(Cycle now) {
  if (payload == nullptr) return;
  const Cycle cycle = std::max(earliest, port.open_from());
  if (cycle <= now) {
    port.hand_back(*std::exchange(payload, nullptr));
  } else if (cycle != kNever) {
    wake_at(cycle);
  }
}

void TargetPort::b_transport(tlm_generic_payload& payload, sc_time& delay) {
  Request* request = admit_foreign(payload, delay);
  if (request == nullptr) return;
  sc_core::sc_event answered;
  request->answered = &answered;
  arrive(*request, std::exchange(delay, sc_core::SC_ZERO_TIME));
  sc_core::wait(answered);
}

unsigned TargetPort::transport_dbg(tlm_generic_payload& payload) { return read_for_debugger(chip().memory, payload); }

[[gnu::flatten]] void TargetPort::respond(Request& request) {
  if (our_initiator_ != nullptr) [[likely]] {
    begin_response(*our_initiator_, request);
  } else {
    respond_abroad(request);
  }
}

[[gnu::noinline]] void TargetPort::respond_abroad(Request& request) {
  sc_core::sc_event* const answered = request.answered;
  tlm_generic_payload& origin = bridge_out(chip(), request);
  if (watcher_ != nullptr) watcher_->saw(Leg::response, origin, sc_core::SC_ZERO_TIME);
  if (answered != nullptr) {
    answered->notify();
  } else {
    hand_back(origin);
  }
}

void TargetPort::hand_back(tlm_generic_payload& payload) {
  stop_withholding(payload);  // Blocking calls that came after it can keep the inbox full.
  const bool is_held = payload.has_mm();
  begin_response(*initiator_, payload);
  if (!is_held) return;
  if (payload.get_ref_count() != 0) return payload.release();
  SC_REPORT_ERROR("warpline/link", "a module released a payload more often than it acquired it");
}

template <typename Initiator>
void TargetPort::begin_response(Initiator& initiator, tlm_generic_payload& payload) {
  tlm_phase phase = tlm::BEGIN_RESP;
  sc_time delay;
  if (initiator.nb_transport_bw(payload, phase, delay) == tlm::TLM_ACCEPTED) {
    close();
  } else if (delay.value() != 0) {
    open(delay);
  }
}

void TargetPort::acknowledge(tlm_generic_payload& payload, sc_time& delay) {
  tlm_phase phase = tlm::END_REQ;
  initiator_->nb_transport_bw(payload, phase, delay);
}

}  // namespace warpline
