// Traces of a GPU in someone else's platform.
#include <gmock/gmock.h>

#include <algorithm>

#include "embed/l2.h"
#include "warpline/test_soc/soc.h"
#include "warpline/test_support/scratch_folder.h"
#include "warpline/test_support/trace_readers.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

std::vector<std::string> warnings;

class EmbeddedTrace : public testing::Test {
 protected:
  EmbeddedTrace() {
    sc_core::sc_report_handler::set_handler([](const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
      if (report.get_severity() == sc_core::SC_WARNING) warnings.emplace_back(report.get_msg());
      sc_core::sc_report_handler::default_handler(report, actions);
    });
  }

  [[nodiscard]] Settings tracing(std::vector<std::string> choices) const {
    Settings settings{"tiny"};
    settings.trace = std::move(choices);
    settings.trace_folder = folder.path();
    return settings;
  }

  ScratchFolder folder;
};

TEST_F(EmbeddedTrace, TheUsersFileHasTheSameEdgesAsOursAndAnIdleGpuStaysStill) {
  Soc<> soc("soc", {{"tiny"}, tracing({"vcd"})});
  sc_core::sc_trace_file* file = sc_core::sc_create_vcd_trace_file((folder.path() / "user").c_str());
  sc_trace(file, soc.gpus[0], "plain");
  sc_trace(file, soc.gpus[1], "gpu");
  sc_trace(file, soc.slots[1].interrupt, "wire");
  soc.run([&] {
    for (const unsigned gpu : {0, 1}) soc.check_vector_add(soc.stream(soc.open(gpu)), 1000);
    soc.pulse_reset(1);
  });
  sc_core::sc_start(1, sc_core::SC_MS);
  EXPECT_FALSE(sc_core::sc_pending_activity());
  sc_core::sc_close_vcd_trace_file(file);
  sc_core::sc_stop();

  auto users = edges_of(folder.read("user.vcd"));
  auto ours = edges_of(folder.read("activity.vcd"));
  for (const char* name : {"interrupt", "reset", "kernel", "streams_busy", "copy_engine_0", "sm_2.warps",
                           "registers.written_bytes", "dma.address", "l2.in_flight", "dram.read_bytes"}) {
    EXPECT_EQ(users.at(std::string("SystemC.gpu.") + name), ours.at(std::string("gpu.") + name)) << name;
    EXPECT_GT(ours.at(std::string("gpu.") + name).size(), 1U) << name;
  }
  EXPECT_EQ(ours["gpu.interrupt"], users["SystemC.wire"]);
  EXPECT_THAT(users["SystemC.plain.kernel"], ElementsAre(Pair(0, 0), Pair(testing::_, 1), Pair(testing::_, 0)));
  EXPECT_EQ(users["SystemC.plain.l2.written_bytes"].back().second, 4000);
}

TEST_F(EmbeddedTrace, FollowsAChangeOfMode) {
  Soc<> soc(tracing({"kernel=vector_add,warp=1"}));
  soc.run([&] {
    wl_stream* stream = soc.stream(soc.open());
    soc.check_vector_add(stream, 33);
    soc.gpus[0].set_mode(Mode::functional);
    soc.check_vector_add(stream, 33);
  });
  std::vector<WarpLine> stores = lines_of<WarpLine>(folder.read("warps.trace"));
  std::erase_if(stores, [](const WarpLine& line) { return !line.instruction.starts_with("st."); });
  ASSERT_EQ(stores.size(), 2U);
  EXPECT_NE(stores[0].cycle, "-");
  EXPECT_EQ(stores[1].cycle, "-");
  EXPECT_EQ(stores[1].lanes, "00000001");
}

TEST_F(EmbeddedTrace, SeesBothSidesOfTheUsersOwnCache) {
  Settings settings = tracing({"link=l2_*,kernel=1"});
  settings.parts.l2 = L2::build;
  Soc<> soc(settings);
  soc.run([&] { soc.check_vector_add(soc.stream(soc.open()), 64); });

  std::map<std::string, int> counts;
  for (const LinkLine& line : lines_of<LinkLine>(folder.read("links.trace"))) {
    ++counts[line.link.substr(0, 2) + ' ' + line.command + ' ' + line.status];
  }
  // Two warps each read two lines and write one, and that cache writes through.
  EXPECT_THAT(counts,
              ElementsAre(Pair("l2 read -", 4), Pair("l2 read OK", 4), Pair("l2 write -", 2), Pair("l2 write OK", 2),
                          Pair("no read -", 4), Pair("no read OK", 4), Pair("no write -", 2), Pair("no write OK", 2)));
}

TEST_F(EmbeddedTrace, ShowsARefusedAccess) {
  Soc<> soc(tracing({"link=registers"}));
  std::uint32_t word = 0x12345678;
  soc.run([&] { soc.transport(tlm::TLM_WRITE_COMMAND, Soc<>::registers_of(0) + 0xf0, &word, 4); });
  const std::vector<LinkLine> lines = lines_of<LinkLine>(folder.read("links.trace"));
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(lines[0].address + ' ' + lines[0].data, "0xf0 12345678");
  EXPECT_EQ(lines[1].status, "ADDRESS_ERROR");
}

TEST_F(EmbeddedTrace, TwoGpusShareAFolderAndWarnAsTheyGo) {
  folder.write("activity.vcd", "stale");
  {
    Soc<> soc(2, tracing({"warp"}));
    soc.run([&] { soc.check_vector_add(soc.stream(soc.open(1)), 32); });
  }
  EXPECT_FALSE(exists(folder.path() / "activity.vcd"));
  EXPECT_EQ(folder.read("earlier/run/activity.vcd"), "stale");
  EXPECT_TRUE(exists(folder.path() / "warps.trace"));
  EXPECT_THAT(folder.read("warps.2.trace"), HasSubstr("ret;"));
  EXPECT_THAT(warnings, ElementsAre("soc.gpu0: --trace 'warp' matched nothing: no kernel was launched"));
}

TEST_F(EmbeddedTrace, RefusesABadChoiceAndKeepsTheOldFiles) {
  folder.write("warps.trace", "earlier");
  EXPECT_THAT([&] { Gpu<> gpu("gpu", tracing({"link=bus"})); },
              testing::ThrowsMessage<sc_core::sc_report>(HasSubstr("no link matches 'bus'")));
  EXPECT_EQ(folder.read("warps.trace"), "earlier");
}

}  // namespace
}  // namespace warpline::test
