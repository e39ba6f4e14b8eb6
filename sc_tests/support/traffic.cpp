#include "warpline/test_support/traffic.h"

#include <gtest/gtest.h>

#include <utility>

namespace warpline::test {

Requester::Requester(const sc_core::sc_module_name& name, Chip& chip, Domain domain)
    : sc_module(name), Clocked(chip.clock(domain)), port("port", chip, *this, {.depth = 2}), chip_(chip) {
  port.offer_arrivals_to<&Requester::take>(*this);
}

void Requester::add(const Access& access) {
  records_.push_back({access});
  wake_soon();
}

Cycle Requester::time(const Access& access) {
  add(access);
  sc_core::sc_start();
  EXPECT_EQ(answered_, records_.size());
  return records_.back().latency();
}

void Requester::tick(Cycle now) {
  port.offer_waiting(now);
  const auto can_send = [&] { return sent_ < records_.size() && sent_ - answered_ < window && port.can_send(now); };
  for (unsigned i = 0; i < sends_per_cycle && can_send(); ++i) {
    Record& record = records_[sent_];
    record.sent = now;
    record.request = &chip_.requests.make(record.access.tag, record.access.line, record.access.bytes);
    record.request->cookie = sent_++;
    port.send(*record.request);
  }
  if (can_send()) wake_soon();
}

bool Requester::take(Request& response, Cycle now) {
  if (answered_ != 0 && now < last_answer_ + response_gap) {
    wake_at(last_answer_ + response_gap);
    return false;
  }
  Record& record = records_.at(response.cookie);
  if (std::exchange(record.request, nullptr) != &response || response.line != record.access.line ||
      response.bytes != record.access.bytes || response.sectors != sectors_touched(response.bytes)) {
    ADD_FAILURE() << name() << ": access " << response.cookie << " came back twice, or changed";
  }
  record.answered = last_answer_ = now;
  if (sent_ - answered_++ == window) wake_soon();
  chip_.requests.retire(response);
  return true;
}

Responder::Responder(const sc_core::sc_module_name& name, Chip& chip, Domain domain)
    : sc_module(name), Clocked(chip.clock(domain)), port("port", chip, *this, {.depth = 2}) {
  port.offer_arrivals_to<&Responder::take>(*this);
}

void Responder::tick(Cycle now) {
  port.respond_from(answers_, now);
  port.offer_waiting(now);
}

bool Responder::take(Request& request, Cycle now) {
  if (!port.can_send(now)) return false;
  if (!records_.empty() && now < records_.back().taken + gap) {
    wake_at(records_.back().taken + gap);
    return false;
  }
  records_.push_back({{request.line, request.bytes, request.tag}, now});
  answers_.push(request, now + latency);
  return true;
}

}  // namespace warpline::test
