#include "warpline/test_support/protocol_checker.h"

#include <gmock/gmock.h>

#include "foreign_modules.h"

namespace warpline::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using tlm::BEGIN_REQ;
using tlm::BEGIN_RESP;
using tlm::END_REQ;
using tlm::END_RESP;

struct Link {
  Link() {
    checker.insert(initiator.socket, target.socket);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  void begin() { initiator.send(first, BEGIN_REQ); }
  void begin_both() {
    begin();
    target.send(first, END_REQ);
    initiator.send(second, BEGIN_REQ);
  }
  /// Sends `payload` with a delay of 5 ns, to a target that returns all this.
  void begin_and_get(ForeignPayload& payload, tlm::tlm_sync_enum status, tlm::tlm_phase phase, double delay_ns) {
    target.on_call = [=](auto& received, auto& phase_out, auto& delay_out) {
      received.set_response_status(tlm::TLM_OK_RESPONSE);
      phase_out = phase;
      delay_out = ns(delay_ns);
      return status;
    };
    initiator.send(payload, BEGIN_REQ, ns(5));
  }
  void block(bool from_method) {
    sc_core::sc_spawn_options options;
    if (from_method) options.spawn_method();
    const auto call = [this] {
      sc_core::sc_time delay = ns(5);
      initiator.socket->b_transport(first, delay);
    };
    sc_core::sc_spawn(call, "caller", &options);
    sc_core::sc_start();
  }

  ForeignInitiator initiator{"initiator"};
  ProtocolChecker checker{"checker"};
  ForeignTarget target{"target"};
  ForeignPayload first{0, 64, tlm::TLM_WRITE_COMMAND};
  ForeignPayload second{16, 32};
};

struct Seed {
  const char* name;
  const char* complaint;
  void (*commit)(Link&);
};

// clang-format off
const Seed kSeeds[] = {
    {"BeginReqBackward", "wrong side", [](Link& l) { l.target.send(l.first, BEGIN_REQ); }},
    {"EndReqForward", "wrong side", [](Link& l) { l.begin(); l.initiator.send(l.first, END_REQ); }},
    {"EndRespReturnedByTarget", "wrong side", [](Link& l) { l.begin_and_get(l.first, tlm::TLM_UPDATED, END_RESP, 5); }},
    {"EndRespBeforeBeginResp", "out of order", [](Link& l) { l.begin(); l.initiator.send(l.first, END_RESP); }},
    {"EndReqTwice", "out of order", [](Link& l) { l.begin_both(); l.target.send(l.first, END_REQ); }},
    {"BeginRespTwice", "out of order", [](Link& l) { l.begin(); l.target.answer(l.first); l.target.answer(l.first); }},
    {"ResponseWithoutRequest", "not under way", [](Link& l) { l.target.answer(l.first); }},
    {"ResponseAfterCompletion", "not under way",
     [](Link& l) { l.begin_and_get(l.first, tlm::TLM_COMPLETED, BEGIN_REQ, 5); l.target.answer(l.first); }},
    {"PayloadReusedUnderWay", "that is under way", [](Link& l) { l.begin(); l.begin(); }},
    {"RequestExclusion", "request exclusion", [](Link& l) { l.begin(); l.initiator.send(l.second, BEGIN_REQ); }},
    {"ResponseExclusion", "response exclusion",
     [](Link& l) { l.begin_both(); l.target.answer(l.first); l.target.answer(l.second); }},
    {"ResponseExclusionByCompletion", "response exclusion",
     [](Link& l) { l.begin(); l.target.answer(l.first); l.begin_and_get(l.second, tlm::TLM_COMPLETED, BEGIN_REQ, 5); }},
    {"TimeBackwardsAcrossCalls", "backwards within",
     [](Link& l) { l.initiator.send(l.first, BEGIN_REQ, ns(5)); l.target.send(l.first, END_REQ, ns(4)); }},
    {"TimeBackwardsOnReturn", "backwards on", [](Link& l) { l.begin_and_get(l.first, tlm::TLM_UPDATED, END_REQ, 4); }},
    {"AcceptedWithNewPhase", "TLM_ACCEPTED", [](Link& l) { l.begin_and_get(l.first, tlm::TLM_ACCEPTED, END_REQ, 5); }},
    {"AcceptedWithNewDelay", "TLM_ACCEPTED", [](Link& l) { l.begin_and_get(l.first, tlm::TLM_ACCEPTED, BEGIN_REQ, 6); }},
    {"UpdatedWithSamePhase", "TLM_UPDATED", [](Link& l) { l.begin_and_get(l.first, tlm::TLM_UPDATED, BEGIN_REQ, 5); }},
    {"CallWithinCall", "from within",
     [](Link& l) { l.target.on_call = [&](auto& p, auto&, auto&) { return l.target.send(p, END_REQ); }; l.begin(); }},
    {"CommandModified", "modified", [](Link& l) { l.begin(); l.first.set_read(); l.target.answer(l.first); }},
    {"LengthModified", "modified", [](Link& l) { l.begin(); l.first.set_data_length(4); l.target.answer(l.first); }},
    {"WriteDataModified", "modified", [](Link& l) { l.begin(); l.first.data[63] = 1; l.target.answer(l.first); }},
    {"NoMemoryManager", "no memory manager", [](Link& l) { l.first.set_mm(nullptr); l.begin(); }},
    {"NotAcquired", "reference count", [](Link& l) { l.first.release(); l.begin(); }},
    {"NoData", "no data", [](Link& l) { l.first.set_data_ptr(nullptr); l.begin(); }},
    {"NoLength", "no data", [](Link& l) { l.first.set_data_length(0); l.begin(); }},
    {"NoStreamingWidth", "streaming width", [](Link& l) { l.first.set_streaming_width(0); l.begin(); }},
    {"EmptyByteEnables", "byte enables", [](Link& l) { l.first.set_byte_enable_ptr(l.second.data.data()); l.begin(); }},
    {"DmiHintPreset", "DMI hint", [](Link& l) { l.first.set_dmi_allowed(true); l.begin(); }},
    {"StatusPreset", "already set", [](Link& l) { l.first.set_response_status(tlm::TLM_OK_RESPONSE); l.begin(); }},
    {"StatusNeverSet", "without a status", [](Link& l) { l.begin(); l.target.send(l.first, BEGIN_RESP); }},
    {"BlockingStatusNeverSet", "without a status", [](Link& l) { l.block(false); }},
    {"BlockingFromMethod", "method process", [](Link& l) { l.block(true); }},
    {"BlockingUnderWay", "that is under way", [](Link& l) { l.begin(); l.block(false); }},
};
// clang-format on

class SeededViolation : public testing::TestWithParam<Seed> {};

TEST_P(SeededViolation, IsReported) {
  Link link;
  GetParam().commit(link);
  EXPECT_THAT(link.checker.violations(), Contains(HasSubstr(GetParam().complaint)));
}

INSTANTIATE_TEST_SUITE_P(ProtocolChecker, SeededViolation, testing::ValuesIn(kSeeds),
                         [](const auto& seed) { return seed.param.name; });

TEST(ProtocolChecker, CountsLegalTrafficInSilence) {
  Link link;
  link.begin_both();
  link.target.answer(link.second);  // Out of order, and implying END_REQ.
  link.initiator.send(link.second, END_RESP);
  link.target.answer(link.first);
  EXPECT_EQ(link.checker.in_flight(), 1);
  link.initiator.send(link.first, END_RESP);

  EXPECT_THAT(link.checker.violations(), testing::IsEmpty());
  EXPECT_EQ(link.checker.requests(), 2);
  EXPECT_EQ(link.checker.responses(), 2);
  EXPECT_EQ(link.checker.write_sectors(), 2);
  EXPECT_EQ(link.checker.read_sectors(), 2);  // Bytes 16 to 47.
  EXPECT_EQ(link.checker.in_flight(), 0);
  EXPECT_EQ(link.first.get_ref_count(), 1);
}

}  // namespace
}  // namespace warpline::test
