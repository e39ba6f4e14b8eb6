// warpline::Gpu as a guest in someone else's simulation: its modes, reports, messages and manners.
#include <xmmintrin.h>

#include <bit>
#include <cfenv>
#include <set>
#include <sstream>

#include "embedded.h"
#include "warpline/report/json_reader.h"
#include "warpline/report/writers.h"
#include "warpline/views/comparison.h"

namespace warpline::test {
namespace {

using nlohmann::json;
using sc_core::SC_NS;
using sc_core::sc_time_stamp;
using sc_core::SC_US;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::set<std::string> files_in(const std::filesystem::path& folder) {
  std::set<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(folder)) names.insert(file.path().filename());
  return names;
}

/// Two kernels that overlap.
void add_on_two_streams(SocBase& soc, unsigned gpu = 0) {
  wl_gpu* driver = soc.open(gpu);
  const std::array streams{soc.stream(driver), soc.stream(driver)};
  const wl_function add = soc.function(driver, vector_add_ptx(), "vector_add");
  const std::uint64_t data = soc.allocate(driver, 1 << 20);
  for (wl_stream* stream : streams) soc.launch(stream, add, 12, 256, data, data + 65536, data + 131072, 3000U);
  for (wl_stream* stream : streams) soc.finish(stream);
}

TEST(Gpu, KernelRecordsAgreeWithTheReportUnderOverlap) {
  Soc<64, 128> soc;
  soc.run([&] { add_on_two_streams(soc); });
  const json kernels = report_of(soc.gpus[0])["kernels"];
  ASSERT_EQ(soc.slots[0].kernels.size(), 2U);
  EXPECT_LT(kernels[1]["start_cycle"], kernels[0]["end_cycle"]);
  for (const wl_kernel_record& record : soc.slots[0].kernels) {
    const json& kernel = kernels.at(record.id - 1);
    EXPECT_EQ(record.known, WL_KNOWN_TIME | WL_KNOWN_ENERGY);
    EXPECT_EQ(record.cycles, kernel["cycles"]);
    EXPECT_EQ(record.time_ns, kernel["time_ns"]);
    // 7 instructions up to the branch and the return, and 11 more in each of the 94 warps that have elements.
    EXPECT_EQ(record.warp_instructions, 96 * 8 + 94 * 11);
    EXPECT_EQ(record.thread_instructions, kernel["thread_instructions"]);
    EXPECT_NEAR(record.energy_nj, kernel["energy_j"].get<double>() * 1e9, 1);
  }
}

TEST(Gpu, SamplesAndUsesThreadsIfItsSettingsSaySo) {
  Soc<> soc("soc", {{.gpu = "tiny"}, {.gpu = "tiny", .threads = 3}, {.gpu = "tiny", .sampled = true}});
  soc.run([&] {
    for (unsigned gpu = 0; gpu < 3; ++gpu) soc.check_vector_add(soc.stream(soc.open(gpu)), 400000);
  });
  const json timed = report_of(soc.gpus[0])["kernels"][0];
  const json shared = report_of(soc.gpus[1])["kernels"][0];
  const json sampled = report_of(soc.gpus[2])["kernels"][0];
  const double cycles = timed["cycles"];
  EXPECT_NEAR(shared["cycles"], cycles, 0.02 * cycles);  // It starts at another point between refreshes.
  EXPECT_EQ(sampled["warp_instructions"], timed["warp_instructions"]);
  EXPECT_LT(sampled["timed_blocks"], timed["grid"][0]);
  EXPECT_NEAR(sampled["cycles"], cycles, sampled.at("error_pct").get<double>() / 100 * cycles);
}

TEST(Gpu, TheModeChangesBetweenKernelsAndTheReportLeavesOutWhatIsUnknown) {
  Soc<> soc;
  soc.run([&] {
    wl_gpu* driver = soc.open();
    wl_stream* first = soc.stream(driver);
    wl_stream* second = soc.stream(driver);
    soc.check_vector_add(first, 5000);
    soc.gpus[0].set_mode(Mode::functional);
    EXPECT_EQ(soc.read(WL_REG_FEATURES), WL_FEATURE_TIMED | WL_FEATURE_FUNCTIONAL);
    soc.check_vector_add(second, 5000);
    soc.write(WL_REG_MODE, WL_MODE_TIMED);
    soc.check_vector_add(second, 5000);
  });
  const std::vector<wl_kernel_record>& records = soc.slots[0].kernels;
  EXPECT_EQ(records.at(1).mode, WL_MODE_FUNCTIONAL);
  EXPECT_EQ(records[1].known, 0);
  EXPECT_EQ(records[1].thread_instructions, records[0].thread_instructions);

  const ScratchFolder folder;
  soc.gpus[0].write_reports(folder.path());
  const json report = json::parse(folder.read("report.json"));
  EXPECT_EQ(report["mode"], "mixed");
  EXPECT_THAT(report["totals"], testing::SizeIs(1));
  const json& functional = report["kernels"][1];
  EXPECT_EQ(functional["mode"], "functional");
  EXPECT_EQ(report["kernels"][2]["mode"], "timed");
  for (const char* field : {"cycles", "time_ns", "energy_j", "limiter", "main_stall", "breakdown"}) {
    EXPECT_TRUE(report["kernels"][2].contains(field) && report["streams"][0].contains(field)) << field;
    EXPECT_FALSE(functional.contains(field) || report["streams"][1].contains(field)) << field;
  }
  EXPECT_FALSE(functional["metrics"].contains("dram_read_bytes"));
  EXPECT_TRUE(functional["metrics"].contains("warp_execution_efficiency"));
  EXPECT_THAT(folder.read("accelwattch_power_report.log"), AllOf(HasSubstr("uid = 3"), Not(HasSubstr("uid = 2"))));
  EXPECT_THAT(folder.read("ncu_raw.csv"), HasSubstr("n/a"));

  const Report stored = read_report(folder.path());
  std::ostringstream again;
  write_json(stored, again);
  EXPECT_EQ(json::parse(again.str()), report);
  std::ostringstream comparison;
  write_comparison(stored, stored, {}, comparison);
  EXPECT_THAT(comparison.str(), HasSubstr("vector_add #3"));
}

TEST(Gpu, AKernelWaitsForThoseOfTheOtherMode) {
  Soc<> soc;
  soc.run([&] {
    wl_gpu* driver = soc.open();
    wl_stream* first = soc.stream(driver);
    wl_stream* second = soc.stream(driver);
    const wl_function chase = soc.function(driver, kKernels, "chase");
    const std::uint64_t data = soc.allocate(driver, 1 << 16);
    soc.launch(first, chase, 1, 1, data, 1000U);
    sc_core::wait(5, SC_US);
    soc.write(WL_REG_MODE, WL_MODE_FUNCTIONAL);
    soc.launch(second, chase, 1, 1, data, 1U);
    soc.finish(second);
  });
  EXPECT_THAT(soc.slots[0].kernels, ElementsAre(testing::Field(&wl_kernel_record::mode, WL_MODE_TIMED),
                                                testing::Field(&wl_kernel_record::mode, WL_MODE_FUNCTIONAL)));
}

TEST(Gpu, FunctionalKernelsTakeTimeOfTheRightOrder) {
  Soc<> soc;
  soc.run([&] {
    wl_gpu* driver = soc.open();
    wl_stream* stream = soc.stream(driver);
    const wl_function add = soc.function(driver, vector_add_ptx(), "vector_add");
    const wl_function chase = soc.function(driver, kKernels, "chase");
    constexpr std::uint64_t kBytes = 1 << 20;
    const std::uint64_t data = soc.allocate(driver, 3 * kBytes);
    const std::array<std::function<void()>, 2> launches{
        [&] { soc.launch(stream, add, 1024, 256, data, data + kBytes, data + 2 * kBytes, 1024U * 256); },
        [&] { soc.launch(stream, chase, 1, 1, data, 2000U); }};
    for (const auto& launch : launches) {
      const auto time_in = [&](Mode mode) {
        soc.gpus[0].set_mode(mode);
        const double start = sc_time_stamp().to_seconds();
        launch();
        soc.finish(stream);
        return sc_time_stamp().to_seconds() - start;
      };
      EXPECT_THAT(time_in(Mode::functional) / time_in(Mode::timed), AllOf(testing::Gt(0.33), testing::Lt(3)));
    }
  });
}

TEST(Gpu, ReportsMayBeWrittenAtAnyTimeAndReplaceTheLastOnes) {
  const ScratchFolder folder;
  const auto own =
      folder.write("own.xml", "<global><metric name=\"twice\" expr=\"2*warp_instructions\"></metric></global>");
  const auto out = folder.path() / "new/out";
  Soc<> soc({.gpu = folder.write("mine.yaml", "extends: tiny\nsm: {count: 3}"),
             .set = {"l2.size_kib=128"},
             .metrics = {"twice,sm__inst_executed.max"},
             .metrics_files = {own},
             .views = {"kernels", "timeline"}});
  GpuBase& gpu = soc.gpus[0];
  gpu.write_reports(out);
  EXPECT_THAT(files_in(out), ElementsAre("kernels.csv", "report.json", "timeline.json"));
  soc.run([&] {
    gpu.set_mode(Mode::functional);
    wl_stream* stream = soc.stream(soc.open());
    soc.check_vector_add(stream, 1000);
    gpu.write_reports(out);
    EXPECT_THAT(files_in(out), ElementsAre("kernels.csv", "report.json"));
    const json functional = report_of(gpu);
    EXPECT_EQ(functional["mode"], "functional");
    EXPECT_THAT(functional["samples"], testing::IsEmpty());
    EXPECT_THAT(functional["totals"], testing::SizeIs(1));

    gpu.set_mode(Mode::timed);
    const std::uint64_t sums = soc.start_vector_add(stream, 100'000);
    while (report_of(gpu)["complete"]) sc_core::wait(10, SC_US);
    EXPECT_EQ(report_of(gpu)["error"], "vector_add was still running");
    soc.expect_sums(stream, sums, 100'000);
  });
  const json report = report_of(gpu);
  EXPECT_TRUE(report["complete"]);
  EXPECT_EQ(report["gpu"]["sm"]["count"], 3);
  EXPECT_EQ(report["gpu"]["l2"]["size_kib"], 128);
  const json& kernel = report["kernels"][1];
  EXPECT_EQ(kernel["metrics"]["twice"], 2 * kernel["warp_instructions"].get<int>());
  EXPECT_GT(kernel["metrics"]["sm__inst_executed.max"], 0);
  EXPECT_THROW(gpu.write_reports(own), sc_core::sc_report);
}

TEST(Gpu, ReportsThatOthersWroteMoveAside) {
  const ScratchFolder folder;
  folder.write("power.csv", "watts");
  Soc<> soc({.gpu = "tiny", .views = {"none"}});
  soc.gpus[0].write_reports(folder.path());
  folder.write("report.json", "another GPU's");
  soc.gpus[0].write_reports(folder.path());
  soc.gpus[0].write_reports(folder.path());
  EXPECT_THAT(files_in(folder.path()), ElementsAre("earlier", "report.json"));
  EXPECT_THAT(files_in(folder.path() / "earlier"), ElementsAre("run", "run-2"));
  EXPECT_EQ(folder.read("earlier/run/power.csv"), "watts");
  EXPECT_EQ(folder.read("earlier/run-2/report.json"), "another GPU's");
}

TEST(Gpu, BadSettingsAreAnErrorThatNamesTheCause) {
  const std::vector<std::pair<Settings, const char*>> cases{{{"tinny"}, "tinny"},
                                                            {{"tiny", {"sm.cont=1"}}, "sm.count"},
                                                            {{.metrics = {"ipk"}}, "ipk"},
                                                            {{.views = {"pie"}}, "pie"},
                                                            {{.access_ns = -1}, "access_ns"}};
  const HeardMessages heard;
  for (const auto& [settings, cause] : cases) {
    EXPECT_THROW(Gpu<>("gpu", settings), sc_core::sc_report);
    EXPECT_THAT(heard.lines.back(), AllOf(testing::StartsWith("warpline/settings gpu: "), HasSubstr(cause)));
  }
}

TEST(Gpu, FaultsAreWarningsAndKernelsShowAtHighVerbosity) {
  const HeardMessages heard;
  Soc<> soc;
  soc.run([&] {
    wl_stream* stream = soc.stream(soc.open());
    soc.check_vector_add(stream, 32);
    EXPECT_THAT(heard.lines, testing::IsEmpty());
    sc_core::sc_report_handler::set_verbosity_level(sc_core::SC_HIGH);
    soc.check_vector_add(stream, 32);
    soc.launch(stream, soc.function(stream->gpu, kKernels, "third"), 1, 1, std::uint64_t{8}, 0U);
    EXPECT_EQ(wl_stream_finish(stream), WL_FAULTED);
  });
  EXPECT_THAT(heard.lines,
              ElementsAre("warpline/kernel soc.gpu0: kernel 2, vector_add, starts on stream 1 in timed mode",
                          HasSubstr("kernel 2, vector_add, ends"), HasSubstr("third, starts"),
                          testing::StartsWith("warpline/fault soc.gpu0: kernel third")));
  EXPECT_THAT(report_of(soc.gpus[0])["error"], HasSubstr("reads 4 bytes at 0x8"));
}

TEST(Gpu, GivesTheSameResultsAtEachTimeResolutionThatItsClocksAllow) {
  const ScratchFolder folder;
  for (const sc_core::sc_time_unit unit : {sc_core::SC_PS, sc_core::SC_FS, SC_NS}) {
    in_own_process([&] {
      sc_core::sc_set_time_resolution(1, unit);
      Soc<> soc;
      soc.run([&] {
        soc.check_vector_add(soc.stream(soc.open()), 20'000);
        std::uint32_t khz = 1'500'000;
        EXPECT_EQ(soc.transport(tlm::TLM_WRITE_COMMAND, soc.registers_of(0) + WL_REG_CORE_KHZ, &khz, sizeof khz),
                  unit == SC_NS ? tlm::TLM_GENERIC_ERROR_RESPONSE : tlm::TLM_OK_RESPONSE);
      });
      EXPECT_EQ(sc_core::sc_get_time_resolution(), sc_core::sc_time(1, unit));
      soc.gpus[0].write_reports(folder.path() / std::to_string(unit));
    });
    const auto kernel = [&](int which) {
      return json::parse(folder.read(std::to_string(which) + "/report.json"))["kernels"][0];
    };
    for (const char* field : {"cycles", "time_ns", "energy_j"}) {
      EXPECT_NEAR(kernel(unit)[field].get<double>() / kernel(sc_core::SC_PS)[field].get<double>(), 1, 0.03) << field;
    }
  }
  const HeardMessages heard;
  sc_core::sc_set_time_resolution(1, SC_NS);
  EXPECT_THROW(Gpu<>("gpu", {"v100"}), sc_core::sc_report);
  EXPECT_THAT(heard.lines, Contains(HasSubstr("1 ns is too coarse for a clock of 1380 MHz")));
}

TEST(Gpu, NeitherOtherGpusNorPausesNorReportsChangeItsResults) {
  const ScratchFolder folder;
  const Settings capped{"tiny", {"power.governor=power_cap", "power.cap_w=8"}};
  const auto simulate = [&](const std::string& name, const std::vector<Settings>& others) {
    std::deque<Soc<>> socs;
    for (const Settings& settings : others)
      socs.emplace_back(sc_core::sc_gen_unique_name("other"), std::vector{settings});
    Soc<>& own = socs.emplace_back("own", std::vector{capped});
    for (Soc<>& soc : socs) sc_core::sc_spawn([&soc] { add_on_two_streams(soc); });
    constexpr int kEndNs = 100'000;
    for (int piece = others.empty() ? kEndNs : 125, ns = 0; ns < kEndNs; ns += piece) {
      sc_core::sc_start(piece, SC_NS);
      if (ns % 10'000 == 0) report_of(own.gpus[0]);
    }
    own.gpus[0].write_reports(folder.path() / name);
  };
  in_own_process([&] { simulate("alone", {}); });
  simulate("together", {capped, {"tiny", {"sm.count=2", "memory.line_bytes=64"}}, {"rtx3090", {}, Mode::functional}});
  EXPECT_THAT(json::parse(folder.read("alone/report.json"))["kernels"], testing::SizeIs(2));
  EXPECT_TRUE(folder.read("together/report.json") == folder.read("alone/report.json"));
}

TEST(Gpu, KeepsToItsOwnFloatingPointModesAndLeavesThePlatforms) {
  Soc<> soc;
  soc.run([&] {
    wl_stream* stream = soc.stream(soc.open());
    const std::uint64_t data = soc.upload(stream, std::vector{1.0F, 0.0F});
    std::fesetround(FE_DOWNWARD);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    soc.launch(stream, soc.function(stream->gpu, kKernels, "third"), 1, 1, data, 0U);
    EXPECT_THAT(soc.download<std::uint32_t>(stream, data, 2), ElementsAre(0x3eaaaaab, 0x0002aaab));
    EXPECT_EQ(std::fegetround(), FE_DOWNWARD);
    EXPECT_EQ(_MM_GET_FLUSH_ZERO_MODE(), _MM_FLUSH_ZERO_ON);
  });
}

TEST(Gpu, SchedulesNothingWhileItIsIdle) {
  Soc<> soc("soc", {{"tiny"}, {"tiny", {"power.governor=power_cap", "power.cap_w=8"}}});
  const auto expect_rest = [] {
    sc_core::sc_start(1, sc_core::SC_MS);  // Write-backs may still be under way.
    EXPECT_FALSE(sc_core::sc_pending_activity());
  };
  sc_core::sc_start();
  EXPECT_EQ(sc_time_stamp(), sc_core::SC_ZERO_TIME);
  for (const Mode mode : {Mode::timed, Mode::functional, Mode::timed}) {
    soc.run([&] {
      for (const unsigned gpu : {0, 1}) {
        soc.gpus[gpu].set_mode(mode);
        soc.check_vector_add(soc.stream(soc.open(gpu)), 50'000);
      }
    });
    expect_rest();
  }
  const HeardMessages heard;
  soc.run([&] {
    wl_stream* stream = soc.stream(soc.open(1));
    soc.launch(stream, soc.function(stream->gpu, kKernels, "spin"), 8, 64, soc.allocate(stream->gpu, 4), 0U);
    sc_core::wait(20, SC_US);
    soc.pulse_reset(1);
  });
  expect_rest();
}

}  // namespace
}  // namespace warpline::test
