// The two ends of every link in the memory system, and the only place that speaks the TLM-2.0 base protocol.
//
// What arrives waits in an inbox: a pipeline of some latency and depth. While there is room, a request is accepted at
// once (TLM_UPDATED, END_REQ) and a response is completed early. When there is none, END_REQ or END_RESP is withheld
// until the owner pops an entry. The partner may be any base-protocol module: two-phase, four-phase or blocking.
//
// The owner is woken when the oldest entry falls due and when a blocked link frees. If it leaves a due entry for any
// other reason, it must wake itself.
#pragma once

#include <cstdint>
#include <memory>
#include <systemc>
#include <tlm>

#include "warpline/core/chip.h"
#include "warpline/core/clock.h"
#include "warpline/core/delay_line.h"
#include "warpline/core/request.h"

namespace warpline {

class LinkWatcher;

struct InboxShape {
  std::uint32_t latency = 1;  // In the owner's cycles; at least 1.
  std::uint32_t depth = 1;    // Entries, those still in the pipeline included.
};

/// What both ends have: an inbox, and a gate that the partner closes by withholding its acknowledgement.
class LinkEnd {
 public:
  /// The oldest entry, if it is due.
  [[nodiscard]] Request* due(Cycle now) { return inbox_.due(now); }
  [[nodiscard]] bool can_send(Cycle now) const { return now >= open_from_; }

  /// Takes the oldest entry.
  Request& pop() {
    Request& request = inbox_.pop();
    acknowledge_if_room();
    return request;
  }

  /// Has each arrival offered at once to `bool Taker::take(Request&, Cycle now)`, which saves the owner a tick. Only
  /// what it refuses, and whatever comes behind that, waits in the inbox. It must not send on this link.
  template <auto take, typename Taker>
  void offer_arrivals_to(Taker& taker) {
    listener_ = &taker;
    take_ = [](void* self, Request& request, Cycle now) { return (static_cast<Taker*>(self)->*take)(request, now); };
  }

  /// Shows each arrival to `void Watcher::watch(const Request&)` as it enters the inbox, for prefetching.
  template <auto watch, typename Watcher>
  void show_arrivals_to(Watcher& watcher) {
    listener_ = &watcher;
    watch_ = [](void* self, const Request& request) { (static_cast<Watcher*>(self)->*watch)(request); };
  }

  /// Offers the due entries again, until one is refused.
  void offer_waiting(Cycle now) {
    while (due(now) != nullptr && offer(inbox_.pop(), now)) acknowledge_if_room();
  }

  void keep_state(const State& state);

 protected:
  LinkEnd(Chip& chip, Clocked& owner, InboxShape shape)
      : inbox_(owner), clock_(owner.clock()), shape_(shape), chip_(chip) {}
  ~LinkEnd() = default;

  void arrive(Request& request, const sc_core::sc_time& delay);
  void enqueue(Request& request, const sc_core::sc_time& delay);
  /// True if the newest entry did not fit, in which case `payload` is acknowledged later.
  bool withhold_if_full(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
  /// For a payload whose response stands for its acknowledgement.
  void stop_withholding(const tlm::tlm_generic_payload& payload) {
    if (withheld_ == &payload) withheld_ = nullptr;
  }
  void close() { open_from_ = kNever; }
  void open(const sc_core::sc_time& delay);

  [[nodiscard]] Chip& chip() const { return chip_; }
  [[nodiscard]] Clock& clock() const { return clock_; }
  [[nodiscard]] Cycle open_from() const { return open_from_; }

 private:
  virtual void acknowledge(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) = 0;
  void acknowledge_withheld();

  void acknowledge_if_room() {
    if (withheld_ != nullptr && inbox_.size() <= shape_.depth) acknowledge_withheld();
  }

  bool offer(Request& request, Cycle now) {
    if (take_(listener_, request, now)) return true;
    inbox_.put_back(request);
    return false;
  }

  Cycle open_from_ = 0;
  DelayLine inbox_;
  Clock& clock_;
  bool (*take_)(void* taker, Request& request, Cycle now) = nullptr;
  void (*watch_)(void* watcher, const Request& request) = nullptr;
  void* listener_ = nullptr;
  tlm::tlm_generic_payload* withheld_ = nullptr;
  InboxShape shape_;
  Chip& chip_;
  sc_core::sc_time withheld_from_;
};

class TargetPort;

/// Sends requests; its inbox holds their responses.
class InitiatorPort final : public tlm::tlm_initiator_socket<>, public tlm::tlm_bw_transport_if<>, public LinkEnd {
 public:
  InitiatorPort(const char* name, Chip& chip, Clocked& owner, InboxShape responses);

  /// Only while can_send().
  void send(Request& request);
  /// Shows `watcher` each request and response.
  void watch(LinkWatcher& watcher);

 private:
  friend class TargetPort;

  void end_of_elaboration() override;
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}
  void acknowledge(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  template <typename Target>
  void begin_request(Target& target, Request& request);
  void send_abroad(Request& request);
  void inspect(const Request& response, const sc_core::sc_time& delay) const;

  TargetPort* our_target_ = nullptr;  // Null if the partner is foreign, or the link is watched.
  tlm::tlm_fw_transport_if<>* target_ = nullptr;
  const tlm::tlm_generic_payload* unaccepted_ = nullptr;
  LinkWatcher* watcher_ = nullptr;
  bool target_is_foreign_ = false;
};

/// Answers requests; its inbox holds them. A foreign initiator's access must lie within one line. Its reads return
/// the GPU's data, while its writes only take time: they may be stale snapshots of what the GPU has since changed.
class TargetPort final : public tlm::tlm_target_socket<>, public tlm::tlm_fw_transport_if<>, public LinkEnd {
 public:
  TargetPort(const char* name, Chip& chip, Clocked& owner, InboxShape requests);

  /// Only while can_send(), for a request that came from pop(). The request is no longer the caller's.
  void respond(Request& request);
  /// Shows `watcher` each request and response, if the partner is foreign.
  void watch(LinkWatcher& watcher) { watcher_ = &watcher; }

  /// Answers the due requests of `line` while the link allows.
  void respond_from(DelayLine& line, Cycle now) {
    while (line.due(now) != nullptr && can_send(now)) respond(line.pop());
  }

 private:
  friend class InitiatorPort;

  /// Answers a payload that the owner never sees, but that came while another response held the link.
  struct LateAnswer final : Clocked {
    explicit LateAnswer(TargetPort& owner) : Clocked(owner.clock()), port(owner) {}
    void tick(Cycle now) override;

    TargetPort& port;
    tlm::tlm_generic_payload* payload = nullptr;
    Cycle earliest = 0;
  };

  Request* admit_foreign(tlm::tlm_generic_payload& payload, const sc_core::sc_time& delay);
  tlm::tlm_sync_enum answer_unseen(tlm::tlm_generic_payload& payload, Cycle arrival);
  void end_of_elaboration() override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;
  void acknowledge(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  template <typename Initiator>
  void begin_response(Initiator& initiator, tlm::tlm_generic_payload& payload);
  void respond_abroad(Request& request);
  void hand_back(tlm::tlm_generic_payload& payload);

  InitiatorPort* our_initiator_ = nullptr;  // Null if the partner is foreign.
  tlm::tlm_bw_transport_if<>* initiator_ = nullptr;
  std::unique_ptr<LateAnswer> late_answer_;  // Only for a foreign partner.
  LinkWatcher* watcher_ = nullptr;
};

}  // namespace warpline
