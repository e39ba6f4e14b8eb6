#include <cstring>
#include <deque>
#include <string>

#include "foreign_modules.h"
#include "warpline/access_info.h"
#include "warpline/test_support/bench.h"
#include "warpline/test_support/blocking_memory.h"
#include "warpline/test_support/traffic.h"

namespace warpline::test {
namespace {

constexpr unsigned kCount = 50;

/// A cycle is a nanosecond.
struct LinkTest : testing::Test, Bench {
  LinkTest() : Bench({.core_mhz = 1000}) {}

  static void run_reads(Requester& requester) {
    for (unsigned i = 0; i < kCount; ++i) requester.add(read(i * 128));
    sc_core::sc_start();
    EXPECT_EQ(requester.answered(), kCount);
  }
};

struct BetweenOurs : LinkTest {
  Requester requester{"requester", chip};
  Responder responder{"responder", chip};
};

TEST_F(BetweenOurs, IsTwoPhaseWhileThereIsRoom) {
  const ProtocolChecker& checker = link(requester.port, responder.port);
  run_reads(requester);
  EXPECT_EQ(requester.records().back().latency(), responder.latency);
  EXPECT_EQ(requester.span_from(0), kCount - 1);
  EXPECT_EQ(checker.held_requests() + checker.held_responses(), 0);
}

TEST_F(BetweenOurs, SlowTargetHoldsTheInitiatorBack) {
  const ProtocolChecker& checker = link(requester.port, responder.port);
  responder.gap = 10;
  run_reads(requester);
  EXPECT_EQ(requester.span_from(0), (kCount - 1) * responder.gap);
  EXPECT_LE(requester.records().back().latency(), responder.latency + 3 * responder.gap);  // Two queued, one held.
  EXPECT_GT(checker.held_requests(), kCount / 2);
}

TEST_F(BetweenOurs, SlowInitiatorHoldsTheTargetBack) {
  const ProtocolChecker& checker = link(requester.port, responder.port);
  requester.response_gap = 10;
  run_reads(requester);
  EXPECT_EQ(requester.span_from(0), (kCount - 1) * requester.response_gap);
  EXPECT_GT(checker.held_responses(), kCount / 2);
}

TEST_F(BetweenOurs, TagAndBytesCrossAForeignModule) {
  link(requester.port, responder.port);
  const KernelId kernel = chip.ledger.open();
  const ByteMask bytes = byte_range(37, 3) | byte_range(100, 8);
  requester.time({0x1280, bytes, {.kernel = kernel, .kind = AccessKind::atomic, .atomic_rounds = 7}});

  const Access& seen = responder.records().at(0).access;
  EXPECT_EQ(seen.line, 0x1280);
  EXPECT_TRUE(seen.bytes == bytes);
  EXPECT_EQ(seen.tag.kernel, kernel);
  EXPECT_EQ(seen.tag.kind, AccessKind::atomic);
  EXPECT_EQ(seen.tag.atomic_rounds, 7);
}

TEST_F(LinkTest, BlockingOnlyMemoryServesAsTarget) {
  Requester requester("requester", chip);
  BlockingMemory memory("memory", ns(20));
  link(requester.port, memory.socket);
  run_reads(requester);
  EXPECT_EQ(requester.records().front().latency(), 20);
  EXPECT_EQ(memory.reads(), kCount);
}

struct ToForeignTarget : LinkTest {
  void finish_on_return_path(tlm::tlm_sync_enum status, tlm::tlm_response_status outcome = tlm::TLM_OK_RESPONSE) {
    target.on_call = [=](auto& payload, auto& phase, auto& delay) {
      if (phase == tlm::END_RESP) return tlm::TLM_COMPLETED;
      payload.set_response_status(outcome);
      phase = tlm::BEGIN_RESP;
      delay += ns(7);
      return status;
    };
  }

  Requester requester{"requester", chip};
  ForeignTarget target{"target"};
};

TEST_F(ToForeignTarget, FourPhases) {
  link(requester.port, target.socket);
  requester.response_gap = 20;
  sc_core::sc_fifo<tlm::tlm_generic_payload*> requests;
  sc_core::sc_event response_ended;
  target.on_call = [&](auto& payload, auto& phase, auto& /*delay*/) {
    if (phase == tlm::BEGIN_REQ) requests.nb_write(&payload);
    if (phase == tlm::END_RESP) response_ended.notify();
    return tlm::TLM_ACCEPTED;
  };
  sc_core::sc_spawn([&] {
    while (tlm::tlm_generic_payload* payload = requests.read()) {
      sc_core::wait(ns(3));
      target.send(*payload, tlm::END_REQ, ns(1));
      sc_core::wait(ns(5));
      if (target.answer(*payload) == tlm::TLM_ACCEPTED) sc_core::wait(response_ended);
    }
  });
  run_reads(requester);
  EXPECT_EQ(requester.records().front().latency(), 3 + 5);
  EXPECT_EQ(requester.records()[1].sent - requester.records()[0].sent, 3 + 1);
}

TEST_F(ToForeignTarget, CompletionOnTheReturnPath) {
  link(requester.port, target.socket);
  finish_on_return_path(tlm::TLM_COMPLETED);
  run_reads(requester);
  EXPECT_EQ(requester.records().back().latency(), 7 + 1);  // And the inbox's cycle.
}

TEST_F(ToForeignTarget, ResponseOnTheReturnPath) {
  link(requester.port, target.socket);
  finish_on_return_path(tlm::TLM_UPDATED);
  run_reads(requester);
  EXPECT_EQ(requester.records().back().latency(), 7 + 1);
}

TEST_F(ToForeignTarget, WriteCarriesASnapshotAndByteEnables) {
  link(requester.port, target.socket);
  ASSERT_TRUE(chip.memory.map_own(0x1000, 256, 0));
  std::memcpy(chip.memory.nearest(0x1000)->data + 128 + 36, "abcd", 4);
  std::string written;
  target.on_call = [&](tlm::tlm_generic_payload& payload, auto& /*phase*/, auto& /*delay*/) {
    EXPECT_EQ(payload.get_address(), 128 + 32);
    for (unsigned i = 0; i < payload.get_data_length(); ++i) {
      if (payload.get_byte_enable_ptr()[i] == TLM_BYTE_ENABLED) written += static_cast<char>(payload.get_data_ptr()[i]);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  };
  requester.time(write(128, byte_range(37, 2)));
  EXPECT_EQ(written, "bc");
}

TEST_F(ToForeignTarget, EveryPayloadIsAnAlignedPowerOfTwo) {
  const ProtocolChecker& checker = link(requester.port, target.socket);
  std::vector<unsigned> lengths;
  target.on_call = [&](tlm::tlm_generic_payload& payload, auto& /*phase*/, auto& /*delay*/) {
    EXPECT_EQ(payload.get_address() % lengths.emplace_back(payload.get_data_length()), 0);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  };
  for (const SectorMask sectors : {0b0100, 0b1100, 0b0110, 0b0111, 0b1001}) requester.time(read(128, sectors));
  EXPECT_THAT(lengths, testing::ElementsAre(32, 64, 128, 128, 128));
  EXPECT_EQ(checker.read_sectors(), 1 + 2 + 2 + 3 + 2);
}

TEST(Link, ErrorResponseStopsTheSimulationAndNamesTheAccess) {
  Chip chip({}, {});
  Requester requester("requester", chip);
  ForeignTarget target("target");
  requester.port.bind(target.socket);
  target.on_call = [](auto& payload, auto& /*phase*/, auto& /*delay*/) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return tlm::TLM_COMPLETED;
  };
  EXPECT_THAT([&] { requester.time(read(0x4000)); },
              testing::ThrowsMessage<sc_core::sc_report>(
                  testing::HasSubstr("requester.port got TLM_ADDRESS_ERROR_RESPONSE for 128 bytes at 0x4000")));
}

TEST(Link, TargetKeepsAPayloadThatItsInitiatorHasReleased) {
  Chip chip({}, {});
  ForeignInitiator initiator("initiator");
  Responder responder("responder", chip);
  initiator.socket.bind(responder.port);
  std::vector<int> references_at_response;
  initiator.on_call = [&](auto& payload, auto& /*phase*/, auto& /*delay*/) {
    references_at_response.push_back(payload.get_ref_count());
    return tlm::TLM_COMPLETED;
  };
  ForeignPayload posted(0, 32, tlm::TLM_WRITE_COMMAND), refused(120, 16);
  sc_core::sc_spawn([&] {
    for (ForeignPayload* payload : {&posted, &refused}) {
      initiator.send(*payload, tlm::BEGIN_REQ);
      payload->release();
    }
  });
  sc_core::sc_start();
  EXPECT_THAT(references_at_response, testing::ElementsAre(1));
  EXPECT_EQ(posted.get_ref_count() + refused.get_ref_count(), 0);
}

struct FromForeignInitiator : LinkTest {
  FromForeignInitiator() { link(initiator.socket, responder.port); }

  /// Sends the payloads in four phases, `gap` apart, and holds each response for `hold`.
  void run_four_phases(const sc_core::sc_time& gap, const sc_core::sc_time& hold) {
    sc_core::sc_event request_ended;
    sc_core::sc_fifo<tlm::tlm_generic_payload*> responses;
    initiator.on_call = [&](auto& payload, auto& phase, auto& /*delay*/) {
      if (&payload == open_request) request_ended.notify();
      if (phase == tlm::BEGIN_RESP) responses.nb_write(&payload);
      return tlm::TLM_ACCEPTED;
    };
    sc_core::sc_spawn([&] {
      for (ForeignPayload& payload : payloads) {
        open_request = &payload;
        if (initiator.send(payload, tlm::BEGIN_REQ, ns(0.5)) == tlm::TLM_ACCEPTED) sc_core::wait(request_ended);
        sc_core::wait(gap);
      }
    });
    sc_core::sc_spawn([&] {
      while (tlm::tlm_generic_payload* payload = responses.read()) {
        sc_core::wait(hold);
        initiator.send(*payload, tlm::END_RESP, ns(2));
      }
    });
    sc_core::sc_start();
  }

  ForeignInitiator initiator{"initiator"};
  Responder responder{"responder", chip};
  std::deque<ForeignPayload> payloads;
  const tlm::tlm_generic_payload* open_request = nullptr;
};

TEST_F(FromForeignInitiator, FourPhasesUnderBackPressure) {
  responder.latency = 4;
  for (unsigned i = 0; i < kCount; ++i) payloads.emplace_back(i * 32);
  run_four_phases(ns(0), ns(10));
  EXPECT_EQ(responder.records().size(), kCount);
  for (const ForeignPayload& payload : payloads) EXPECT_TRUE(payload.is_response_ok());
}

TEST_F(FromForeignInitiator, NoEndOfRequestFollowsAResponseThatOvertookBlockingCalls) {
  responder.latency = 1;
  responder.gap = 10;
  std::vector<tlm::tlm_phase> phases;
  initiator.on_call = [&](auto& payload, auto& phase, auto& /*delay*/) {
    if (&payload == open_request) phases.push_back(phase);
    return phase == tlm::BEGIN_RESP ? tlm::TLM_COMPLETED : tlm::TLM_ACCEPTED;
  };
  sc_core::sc_spawn([&] {
    while (initiator.send(payloads.emplace_back(), tlm::BEGIN_REQ) != tlm::TLM_ACCEPTED) {
    }
    open_request = &payloads.back();
    for (unsigned i = 0; i < 8; ++i) {
      sc_core::sc_spawn([&] {
        sc_core::sc_time delay;
        initiator.socket->b_transport(payloads.emplace_back(), delay);
      });
    }
  });
  sc_core::sc_start();
  EXPECT_THAT(phases, testing::ElementsAre(tlm::BEGIN_RESP));
}

TEST_F(FromForeignInitiator, AccessAcrossLinesIsRefusedEvenWhileAResponseIsOpen) {
  responder.latency = 4;
  payloads.emplace_back(120, 16);
  payloads.emplace_back(0, 16);
  payloads.emplace_back(0, 129);
  run_four_phases(ns(10), ns(30));
  EXPECT_EQ(payloads[0].get_response_status(), tlm::TLM_BURST_ERROR_RESPONSE);
  EXPECT_EQ(payloads[1].get_response_status(), tlm::TLM_OK_RESPONSE);
  EXPECT_EQ(payloads[2].get_response_status(), tlm::TLM_BURST_ERROR_RESPONSE);
  EXPECT_EQ(responder.records().size(), 1);
}

TEST_F(FromForeignInitiator, DebugReadGetsTheDataUpToTheEndOfMemory) {
  const std::uint64_t last_line = chip.memory.capacity() - 128;
  ASSERT_TRUE(chip.memory.map_own(0x1000, 128, last_line));
  std::memcpy(chip.memory.nearest(0x1000)->data + 124, "abcd", 4);
  sc_core::sc_start();
  ForeignPayload read(last_line + 124, 200), write(0, 4, tlm::TLM_WRITE_COMMAND);
  EXPECT_EQ(initiator.socket->transport_dbg(read), 4);
  EXPECT_EQ(std::string(read.data.begin(), read.data.begin() + 4), "abcd");
  EXPECT_EQ(initiator.socket->transport_dbg(write), 0);
  EXPECT_THAT(responder.records(), testing::IsEmpty());
}

TEST_F(FromForeignInitiator, TheCommandOverrulesACopiedExtension) {
  auto* info = new AccessInfo;
  info->kernel = chip.ledger.open();
  info->kind = AccessInfo::Kind::atomic;
  payloads.emplace_back().set_extension(info);
  run_four_phases(ns(0), ns(0));
  EXPECT_EQ(responder.records().at(0).access.tag.kernel, info->kernel);
  EXPECT_EQ(responder.records().at(0).access.tag.type(), AccessType::global_load);
}

TEST_F(FromForeignInitiator, BlockingReadWaitsAndGetsTheEnabledBytes) {
  ASSERT_TRUE(chip.memory.map_own(0x1000, 256, 0));
  std::memcpy(chip.memory.nearest(0x1000)->data + 8, "abcd", 4);
  ForeignPayload payload(8, 4);
  std::array<unsigned char, 2> enables{TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
  payload.set_byte_enable_ptr(enables.data());
  payload.set_byte_enable_length(enables.size());
  sc_core::sc_spawn([&] {
    sc_core::sc_time delay;
    initiator.socket->b_transport(payload, delay);
  });
  sc_core::sc_start();
  EXPECT_EQ(sc_core::sc_time_stamp(), ns(responder.latency));
  EXPECT_EQ(std::string(payload.data.begin(), payload.data.begin() + 4), std::string("a\0c\0", 4));
}

}  // namespace
}  // namespace warpline::test
