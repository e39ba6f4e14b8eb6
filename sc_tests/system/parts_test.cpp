// A user's modules in a whole GPU, while real kernels run.
#include <tlm_utils/multi_passthrough_target_socket.h>

#include <set>

#include "embed/dram.h"
#include "embed/l2.h"
#include "embed/noc.h"
#include "system_fixture.h"

namespace warpline::test {
namespace {

using sc_core::sc_time;
using testing::HasSubstr;
using testing::ThrowsMessage;
using tlm::tlm_phase;
using tlm::tlm_sync_enum;
using Payload = tlm::tlm_generic_payload;
using enum Counter;

/// Passes calls on, unless a test has something else to do with them.
struct Tap : PassThrough<64, 128> {
  using Call = std::function<tlm_sync_enum(Tap&, Payload&, tlm_phase&, sc_time&)>;

  explicit Tap(const sc_core::sc_module_name& name, Call forward = {}, Call backward = {})
      : PassThrough(name), on_forward(std::move(forward)), on_backward(std::move(backward)) {}

  tlm_sync_enum nb_transport_fw(Payload& payload, tlm_phase& phase, sc_time& delay) override {
    return on_forward ? on_forward(*this, payload, phase, delay) : out->nb_transport_fw(payload, phase, delay);
  }
  tlm_sync_enum nb_transport_bw(Payload& payload, tlm_phase& phase, sc_time& delay) override {
    return on_backward ? on_backward(*this, payload, phase, delay) : in->nb_transport_bw(payload, phase, delay);
  }

  Call on_forward, on_backward;
  std::vector<Payload> copies = std::vector<Payload>(200);  // More than any queue of a DRAM channel holds.
};

Parts::Hook tap(const Tap::Call& forward = {}, const Tap::Call& backward = {}) {
  return [=](Site& site) {
    auto& module = site.add<Tap>("tap", forward, backward);
    site.bind(module.in, module.out);
  };
}

Parts::Hook watch(const std::function<void(const Payload&)>& on_request) {
  return tap([=](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
    if (phase == tlm::BEGIN_REQ) on_request(payload);
    return self.out->nb_transport_fw(payload, phase, delay);
  });
}

/// Answers on the return path, and insists on what DRAM simulators do: payloads with a memory manager.
struct AddressLog : sc_core::sc_module {
  explicit AddressLog(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_nb_transport_fw(this, &AddressLog::nb_transport_fw);
  }

  tlm_sync_enum nb_transport_fw(int link, Payload& payload, tlm_phase& /*phase*/, sc_time& /*delay*/) {
    EXPECT_TRUE(payload.has_mm());
    lines[link].insert(payload.get_address() / 128);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  }

  tlm_utils::multi_passthrough_target_socket<AddressLog, 512> socket{"socket"};
  std::map<int, std::set<std::uint64_t>> lines;
};

struct OwnParts : SystemTest {
  ~OwnParts() override { device.reset(); }

  Counters churned() {
    churn();
    device->advance(std::chrono::microseconds(100));  // For the last write-backs.
    device->synchronize();
    return kernels.rbegin()->second.cost.counters.dense();
  }
  [[nodiscard]] unsigned slices() const { return config.dram.channels * config.l2.slices_per_channel; }

  void expect_refusal(const char* words, const std::vector<std::string>& overrides = {}) {
    EXPECT_THAT([&] { start("tiny", overrides); }, ThrowsMessage<std::exception>(HasSubstr(words)));
  }
  void expect_failure(const char* words) {
    start("tiny");
    EXPECT_THAT([&] { churn(); }, ThrowsMessage<driver::Error>(HasSubstr(words)));
  }

  Parts& parts = options.parts;
};

TEST_F(OwnParts, TheExamplesReplaceEverythingBehindTheL1s) {
  const Noc* noc = nullptr;
  std::vector<const L2*> caches;
  std::vector<const Dram*> channels;
  parts.noc = [&](Site& site) { noc = &Noc::build(site); };
  parts.l2 = [&](Site& site) { caches.push_back(&L2::build(site)); };
  parts.dram = [&](Site& site) { channels.push_back(&Dram::build(site)); };
  std::uint64_t sent = 0;
  parts.insert("l1_*.to_noc", watch([&](const Payload& /*payload*/) { ++sent; }));
  start("tiny");
  churned();

  std::uint64_t to_caches = 0;
  for (const L2* cache : caches) to_caches += cache->transactions;
  EXPECT_EQ(noc->transactions, sent);
  EXPECT_EQ(to_caches, sent);
  EXPECT_EQ(caches.size(), slices());
  EXPECT_EQ(channels.size(), config.dram.channels);
  for (const Dram* channel : channels) EXPECT_GT(channel->transactions, 0U);
}

struct TwoRuns : OwnParts {
  /// The DRAM reads of a first launch, and of a second over the same memory.
  std::pair<std::uint64_t, std::uint64_t> reads_with(const char* setting) {
    parts.l2 = L2::build;
    start("tiny", {setting});
    const driver::Address data = device->upload(counting(1024)), totals = zeros(100), bytes = zeros(32);
    for (int i = 0; i < 2; ++i) launch("churn", {{1}, {32}}, data, 1023U, bytes, totals);
    device->synchronize();
    return {kernels.at(1).cost.counters[dram_read_sectors], kernels.at(2).cost.counters[dram_read_sectors]};
  }
};

TEST_F(TwoRuns, TheSecondFindsAnL2Warm) {
  EXPECT_THAT(reads_with("l2.flush_before_kernel=false"), testing::Pair(testing::Gt(0U), 0U));
}

TEST_F(TwoRuns, TheSecondFindsAnL2FlushedIfTheConfigSaysSo) {
  EXPECT_GE(reads_with("l2.flush_before_kernel=true").second, 1024 * 4 / 32);
}

TEST_F(OwnParts, AnL1MayAnswerAtOnceAndSeesEveryKindOfAccess) {
  std::map<AccessInfo::Kind, std::set<tlm::tlm_command>> commands;
  std::set<std::uint32_t> owners;
  parts.l1 = tap([&](Tap& /*self*/, Payload& payload, tlm_phase& /*phase*/, sc_time& /*delay*/) {
    const AccessInfo& info = *payload.get_extension<AccessInfo>();
    commands[info.kind].insert(payload.get_command());
    owners.insert(info.kernel);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
    return tlm::TLM_COMPLETED;
  });
  start("tiny");
  EXPECT_EQ(churned()[noc_flits], 0U);
  EXPECT_EQ(owners, std::set{1U});
  using Kind = AccessInfo::Kind;
  EXPECT_EQ(commands, (decltype(commands){{Kind::read, {tlm::TLM_READ_COMMAND}},
                                          {Kind::write, {tlm::TLM_WRITE_COMMAND}},
                                          {Kind::atomic, {tlm::TLM_WRITE_COMMAND}},
                                          {Kind::invalidate, {tlm::TLM_IGNORE_COMMAND}}}));
}

TEST_F(OwnParts, WiresCanStandForEveryCacheAndABusForTheNoc) {
  parts.l1 = parts.noc = parts.l2 = tap();
  std::uint64_t bytes_read = 0;
  parts.insert("sm_*", watch([&](const Payload& payload) {
                 const unsigned char* enables = payload.get_byte_enable_ptr();
                 for (unsigned i = 0; payload.is_read() && i < payload.get_data_length(); i += 32) {
                   bytes_read += enables == nullptr || std::count(enables + i, enables + i + 32, 0) < 32 ? 32 : 0;
                 }
               }));
  start("tiny");
  EXPECT_EQ(churned()[dram_read_sectors] * 32, bytes_read);
}

TEST_F(OwnParts, ARouterSendsEachRequestToItsOwnSlice) {
  const Site* noc = nullptr;
  parts.noc = [&](Site& site) {
    noc = &site;
    tap()(site);
  };
  std::set<unsigned> seen;
  parts.insert("noc.to_slice_1",
               watch([&](const Payload& payload) { seen.insert(noc->slice_of(payload.get_address())); }));
  start("tiny");
  churn();
  EXPECT_EQ(seen, std::set{1U});
}

TEST_F(OwnParts, AMultiSocketGetsEachSliceAndASmallMemoryItsOwnAddresses) {
  constexpr unsigned kLines = 512;
  AddressLog log("log");
  parts.dram = [&](Site& channel) { channel.bind(Target(log.socket).channel_addresses().wrap(kLines * 128)); };
  start("tiny", {"dram.channels=3", "l2.slices_per_channel=2", "l2.size_kib=96"});
  churn();
  ASSERT_EQ(log.lines.size(), 6U);
  for (const auto& [link, lines] : log.lines) {
    EXPECT_EQ(lines.size(), kLines / 2);
    EXPECT_LT(*lines.rbegin(), kLines);
    for (const std::uint64_t line : lines) EXPECT_EQ(line % 2, link % 2);
  }
}

TEST_F(OwnParts, ATargetMayOverlookEarlyCompletionOfItsResponses) {
  parts.insert("*.to_dram", tap({}, [](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
                 const tlm_sync_enum status = self.in->nb_transport_bw(payload, phase, delay);
                 return status == tlm::TLM_COMPLETED ? tlm::TLM_ACCEPTED : status;
               }));
  start("tiny");
  churn();
}

TEST_F(OwnParts, ASiteKnowsItsPlace) {
  std::vector<unsigned> indices;
  parts.l2 = [&](Site& site) {
    indices.push_back(site.index());
    EXPECT_EQ(site.line_bytes(), 64U);
    EXPECT_EQ(site.period(), sc_time(4, sc_core::SC_NS));
    EXPECT_EQ(site.config("l2.latency"), 77);
    EXPECT_THAT([&] { return site.config("l2.colour"); }, ThrowsMessage<std::exception>(HasSubstr("l2.colour")));
    tap()(site);
  };
  start("tiny", {"memory.line_bytes=64", "clocks.core_mhz=500", "clocks.l2_ratio=0.5", "l2.latency=77"});
  EXPECT_EQ(indices, counting(slices()));
}

TEST_F(OwnParts, RefusesAnUnboundLink) {
  parts.noc = [](Site& site) { site.bind(site.add<Tap>("tap").in); };
  expect_refusal("the hook for platform.gpu.noc left its output 0 unbound (noc.to_slice_0)");
}

TEST_F(OwnParts, RefusesAnOutputOfTheDram) {
  parts.dram = tap();
  expect_refusal("platform.gpu.dram_0 has no output 0");
}

TEST_F(OwnParts, RefusesAPatternThatMatchesNoLink) {
  parts.insert("l2_*.to_memory", tap());
  expect_refusal("no link matches 'l2_*.to_memory'");
}

TEST_F(OwnParts, RefusesAFlushThatCouldNotHappen) {
  parts.l2 = tap();
  expect_refusal("did not call on_flush()", {"l2.flush_before_kernel=true"});
}

TEST_F(OwnParts, RefusesAMemoryOfPartOfALine) {
  parts.dram = [](Site& site) { site.bind(Target(site.add<AddressLog>("log").socket).wrap(1000)); };
  expect_refusal("cannot wrap at 1000");
}

struct Misdeed {
  const char* name;
  const char* message;
  Tap::Call forward;
  Tap::Call backward = {};
};

tlm_sync_enum send_back(Tap& self, Payload& payload, tlm_phase phase) {
  sc_time delay;
  return self.in->nb_transport_bw(payload, phase, delay);
}

const Misdeed kMisdeeds[]{
    {"Error", "l2_1.to_dram got TLM_ADDRESS_ERROR_RESPONSE",
     [](Tap&, Payload& payload, tlm_phase&, sc_time&) {
       payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
       return tlm::TLM_COMPLETED;
     }},
    {"NoStatus", "got TLM_INCOMPLETE_RESPONSE",
     [](Tap&, Payload&, tlm_phase&, sc_time&) { return tlm::TLM_COMPLETED; }},
    {"NoAnswer", "on the link l2_1.to_dram, platform.gpu.l2_1_to_dram.tap.in has not answered a read",
     [](Tap&, Payload&, tlm_phase&, sc_time&) { return tlm::TLM_ACCEPTED; }},
    {"NoUpdate", "tap.in sent BEGIN_REQ, which only the other end may",
     [](Tap&, Payload&, tlm_phase&, sc_time&) { return tlm::TLM_UPDATED; }},
    {"CallWithinCall", "tap.in called nb_transport from within",
     [](Tap& self, Payload& payload, tlm_phase&, sc_time&) { return send_back(self, payload, tlm::END_REQ); }},
    {"TwoRequestsAtOnce", "tap.out sent BEGIN_REQ before its last request had END_REQ",
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
       for (Payload& copy : self.copies) {
         copy.deep_copy_from(payload);
         copy.set_data_ptr(payload.get_data_ptr());
         copy.set_byte_enable_ptr(nullptr);
         self.out->nb_transport_fw(copy, phase = tlm::BEGIN_REQ, delay);
       }
       return tlm::TLM_UPDATED;
     }},
    {"OnePayloadTwice", "tap.out sent a payload again before it was answered",
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
       self.out->nb_transport_fw(payload, phase, delay);
       return self.out->nb_transport_fw(payload, phase = tlm::BEGIN_REQ, delay);
     }},
    {"AnotherPayload",
     "tap.in answered a payload that it was not sent",
     {},
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time&) {
       Payload other;
       return send_back(self, phase == tlm::BEGIN_RESP ? other : payload, phase);
     }},
    {"TwoAnswers",
     "or answered twice",
     {},
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time&) {
       if (phase == tlm::BEGIN_RESP) send_back(self, payload, phase);
       return send_back(self, payload, phase);
     }},
    {"NoEndOfResponse",
     "tap.out has not sent END_RESP for a read",
     {},
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time&) {
       send_back(self, payload, phase);
       return tlm::TLM_ACCEPTED;
     }},
    {"ReleaseWithoutAcquire",
     "more often than it acquired it",
     {},
     [](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
       const bool is_response = phase == tlm::BEGIN_RESP;
       const tlm_sync_enum status = self.in->nb_transport_bw(payload, phase, delay);
       if (is_response) payload.release();
       return status;
     }},
};

struct Misbehaving : OwnParts, testing::WithParamInterface<Misdeed> {};

TEST_P(Misbehaving, IsNamedThoughOthersWaitForIt) {
  parts.l1 = tap();
  parts.insert("l2_1.to_dram", tap(GetParam().forward, GetParam().backward));
  expect_failure(GetParam().message);
}

INSTANTIATE_TEST_SUITE_P(Module, Misbehaving, testing::ValuesIn(kMisdeeds),
                         [](const auto& each) { return each.param.name; });

TEST_F(OwnParts, ARequestThatIsLostIsFoundWhileAKernelSpins) {
  parts.patience = std::chrono::microseconds(5);
  const auto lose_stores = [](Tap& self, Payload& payload, tlm_phase& phase, sc_time& delay) {
    const bool is_store = payload.get_extension<AccessInfo>()->kind == AccessInfo::Kind::write;
    if (phase != tlm::BEGIN_REQ || !is_store) return self.out->nb_transport_fw(payload, phase, delay);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  };
  parts.insert("l1_*.to_noc", tap(lose_stores));
  start("tiny");
  launch("count_under_lock", {{4}, {1}}, zeros(1), zeros(1));
  EXPECT_THAT([&] { device->synchronize(); }, ThrowsMessage<driver::Error>(HasSubstr("has not answered a write")));
  EXPECT_GT(device->now(), 20 * parts.patience);
}

}  // namespace
}  // namespace warpline::test
