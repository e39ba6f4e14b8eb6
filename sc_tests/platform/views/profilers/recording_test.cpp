// Transfers, API calls and hangs, from a real program to report.json and its views.
#include <sstream>

#include "warpline/report/json_reader.h"
#include "warpline/test_shell/shell.h"
#include "warpline/views/views.h"

namespace warpline::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Recording : public ShellTest {
 protected:
  void SetUp() override {
    if (!HAVE_CUDA) GTEST_SKIP() << "needs a CUDA toolkit";
  }

  void run(const std::string& arguments, int status = 0) {
    expect_ending(
        "warpline run --gpu tiny --set host.api_call_ns=500 --set command.copy_engines=2 "
        "--set command.copy_ns=1000 --set command.host_link_gb_per_s=8 --out out " +
            arguments,
        status);
  }

  std::map<std::string, json> calls() {
    std::map<std::string, json> by_name;
    for (const json& call : json(report().at("api_calls"))) by_name[call.at("name")] = call;
    return by_name;
  }
};

TEST_F(Recording, HasEachOfTheProgramsTransfersAndNoneOfTheDrivers) {
  run("-- profiled");
  const json transfers = report().at("transfers");
  std::vector<std::string> seen;
  for (const json& each : transfers) {
    seen.push_back(json{each.at("kind"), each.value("source", ""), each.at("target"), each.at("bytes"),
                        each.at("stream"), each.at("engine")}
                       .dump());
  }
  ASSERT_THAT(seen, ElementsAre(R"(["copy","pageable","device",1048576,0,0])", R"(["fill","","device",300,0,0])",
                                R"(["copy","device","managed",4096,0,0])", R"(["copy","pinned","array",512,0,0])",
                                R"(["copy","device","pinned",262144,1,1])", R"(["copy","device","pinned",262144,2,1])",
                                R"(["fill","","device",8,0,0])"));
  const auto time_ns = [&](int i) {
    return transfers[i].at("end_ns").get<double>() - transfers[i].at("start_ns").get<double>();
  };
  EXPECT_EQ(transfers[0].at("direction"), "host_to_device");
  EXPECT_NEAR(time_ns(0), 1000 + 1048576 / 8.0, 1e-3);
  EXPECT_EQ(transfers[5].at("direction"), "device_to_host");
  EXPECT_EQ(transfers[5].at("start_ns"), transfers[4].at("end_ns"));
  EXPECT_NEAR(time_ns(5), 1000 + 262144 / 8.0, 1e-3);
}

TEST_F(Recording, CountsCallsUnderTheNamesThatTheProgramUsed) {
  run("-- profiled");
  auto by_name = calls();
  EXPECT_EQ(by_name["cudaLaunchKernel"]["calls"], 3);
  EXPECT_EQ(by_name["cudaMemcpyAsync"],
            R"({"name": "cudaMemcpyAsync", "calls": 2, "total_ns": 1000, "min_ns": 500, "max_ns": 500})"_json);
  EXPECT_GT(by_name["cudaMemcpy"]["max_ns"], 1048576 / 8);
  EXPECT_LT(by_name["cudaMemcpy"]["min_ns"], 10'000);
  EXPECT_EQ(by_name["cuMemsetD32"]["calls"], 1);
  EXPECT_EQ(by_name["cuStreamSynchronize"]["calls"], 1);
  EXPECT_FALSE(by_name.contains("cudaLaunchKernelExC") || by_name.contains("cudaStreamSynchronize"));

  double all_ns = 0;  // Time passes nowhere else.
  for (const auto& [name, call] : by_name) all_ns += call.at("total_ns").get<double>();
  EXPECT_NEAR(all_ns, report()["totals"]["time_ns"], 0.01);
}

TEST_F(Recording, SeveralProcessesFollowEachOther) {
  run("-- sh -c 'profiled && profiled'");
  json actual = report();
  ASSERT_EQ(actual["transfers"].size(), 14);
  EXPECT_NEAR(actual["transfers"][7]["start_ns"].get<double>() - actual["transfers"][0]["start_ns"].get<double>(),
              actual["totals"]["time_ns"].get<double>() / 2, 1e-3);
  EXPECT_EQ(calls()["cudaLaunchKernel"]["calls"], 6);
}

TEST_F(Recording, FunctionalModeHasNoTimesAndNoViewOfThem) {
  run("--mode functional -- profiled");
  EXPECT_EQ(report()["transfers"][1],
            R"({"kind": "fill", "stream": 0, "engine": 0, "target": "device", "bytes": 300})"_json);
  EXPECT_EQ(calls()["cudaLaunchKernel"], R"({"name": "cudaLaunchKernel", "calls": 3})"_json);
  shell("ls out");
  EXPECT_THAT(out, HasSubstr("ncu.csv"));
  EXPECT_THAT(out, Not(ContainsRegex("timeline|nvprof_summary|nvprof_trace")));
}

TEST_F(Recording, AHangReachesTheLog) {
  run("-- profiled hang", 3);
  EXPECT_EQ(report()["deadlock"], true);
  EXPECT_EQ(calls()["cudaStreamSynchronize"]["calls"], 1);
  shell("cat out/gpgpusim.log");
  EXPECT_THAT(out, HasSubstr("deadlock detected"));
}

TEST_F(Recording, TheViewsComeAgainFromTheRecordAlone) {
  run("--metrics ipc,gpu__time_duration.sum -- profiled hang", 3);
  const Report stored = read_report(folder.path() / "out");
  for (const View* view : choose_views({"ncu", "nvprof", "gpgpusim", "timeline"})) {
    std::ostringstream text;
    view->write(stored, text);
    EXPECT_EQ(text.str(), folder.read("out/" + std::string(view->file))) << view->file;
  }
}

TEST_F(Recording, ADamagedTransferOrCallIsRefused) {
  run("-- profiled");
  const auto expect_refused = [&](const char* path, const json& value, const char* cause) {
    json damaged = report();
    damaged[json::json_pointer(path)] = value;
    folder.write("damaged.json", damaged.dump());
    EXPECT_THAT([&] { read_report(folder.path() / "damaged.json"); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  expect_refused("/transfers/0/target", "tape", "unknown kind of memory tape");
  expect_refused("/transfers/0/end_ns", 1, "ends before it starts");
  expect_refused("/api_calls/0/calls", 0, "no calls");
}

TEST_F(Recording, TwoRunsGiveTheSameFiles) {
  run("--metrics ipc -- profiled");
  shell("mv out first");
  run("--metrics ipc -- profiled");
  EXPECT_EQ(shell("test -s out/timeline.json -a -s out/nvprof_metrics_trace.csv && diff -r first out"), 0) << out;
}

}  // namespace
}  // namespace warpline::test
