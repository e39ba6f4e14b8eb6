#include "warpline/foreign/blocking_adapter.h"

#include <algorithm>
#include <utility>

namespace warpline::foreign {
namespace {

using sc_core::sc_time;

sc_time until(const sc_time& time) { return std::max(time, sc_core::sc_time_stamp()) - sc_core::sc_time_stamp(); }

}  // namespace

BlockingAdapter::BlockingAdapter(const sc_core::sc_module_name& name, TimingWheel* wheel, unsigned overlap)
    : PassThrough(name), wheel_(wheel), room_(overlap) {
  SC_METHOD(respond);
  sensitive << finished_.get_event() << response_ended_;
  dont_initialize();
}

tlm::tlm_sync_enum BlockingAdapter::nb_transport_fw(Payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
  if (phase == tlm::END_RESP) {
    is_responding_ = false;
    response_ended_.notify(delay);
    return tlm::TLM_COMPLETED;
  }
  if (phase != tlm::BEGIN_REQ) return tlm::TLM_ACCEPTED;
  if (payload.has_mm()) payload.acquire();  // Its initiator need not keep it.
  const Call call{&payload, sc_core::sc_time_stamp() + delay};
  if (room_ == 0) {
    held_ = call;
    return tlm::TLM_ACCEPTED;
  }
  start(call);
  phase = tlm::END_REQ;
  return tlm::TLM_UPDATED;
}

void BlockingAdapter::start(const Call& call) {
  --room_;
  if (idle_.empty()) {
    Caller& caller = callers_.emplace_back();
    caller.call = call;
    sc_core::sc_spawn([this, &caller] { make_calls(caller); });
    return;
  }
  idle_.back()->call = call;
  idle_.back()->go.notify();
  idle_.pop_back();
}

void BlockingAdapter::make_calls(Caller& caller) {
  for (;; sc_core::wait(caller.go)) {
    sc_time delay = until(caller.call.time);
    out->b_transport(*caller.call.payload, delay);
    finished_.notify(*caller.call.payload, delay);
    idle_.push_back(&caller);
  }
}

void BlockingAdapter::respond() {
  // An answer on a clock edge comes after it, whichever SystemC would run first.
  if (wheel_ != nullptr) wheel_->turn();
  for (Payload* payload = nullptr; !is_responding_ && (payload = finished_.get_next_transaction()) != nullptr;) {
    tlm::tlm_phase phase = tlm::BEGIN_RESP;
    sc_time delay;
    const bool is_held = payload->has_mm();
    is_responding_ = in->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED;
    if (is_held) payload->release();
    ++room_;
    if (held_.payload == nullptr) continue;
    const Call call = std::exchange(held_, {});
    in->nb_transport_bw(*call.payload, phase = tlm::END_REQ, delay = until(call.time));
    start(call);
  }
}

}  // namespace warpline::foreign
