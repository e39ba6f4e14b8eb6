// `warpline report` and `warpline compare`.
#include "stored_runs.h"

#include <algorithm>

namespace warpline::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using ReportCommand = StoredRuns;
using CompareCommand = StoredRuns;

TEST_F(ReportCommand, RebuildsEveryViewByteForByte) {
  for (const char* options : {"--metrics gld_transactions", "--mode functional", "--set power.enabled=false"}) {
    run("a", options);
    const std::string summary = err.substr(err.find("v100, "), err.find("Results: ") - err.find("v100, "));
    expect_ending("mkdir b && cp a/report.json b && warpline report b && diff -r a b", 0);
    EXPECT_EQ(out, summary + "Results: b\n");
    expect_ending("warpline report a/report.json --out c && diff -r a c && test -s c/report.html && rm -r a b c", 0);
  }
}

TEST_F(ReportCommand, WritesOnlyTheChosenViews) {
  run("a", "--views none");
  expect_ending("warpline report a --views power.csv,gpuwattch >/dev/null && ls a", 0);
  EXPECT_EQ(out, "gpuwattch_power_report.log\npower.csv\nreport.json\n");
  expect_ending("warpline report a --views powre", 2, {"no view powre", "power.csv"});
}

TEST_F(ReportCommand, AddsMetricsAsARunWould) {
  folder.write("one.xml", "<global>\n<metric name=Twice expr=2*warp_instructions ></metric>\n</global>\n");
  folder.write("two.xml", "<global>\n<metric name=Sixfold expr=3*Twice ></metric>\n</global>\n");
  run("a", "--metrics-file one.xml");
  const std::string original = folder.read("a/report.json");
  expect_ending("rm one.xml && warpline report a --metrics-file two.xml --metrics Sixfold,gld_transactions --out b", 0);
  const nlohmann::json kernel = record("b")["kernels"][0];
  EXPECT_EQ(kernel["metrics"]["Twice"], 2 * kernel["warp_instructions"].get<int>());
  EXPECT_EQ(kernel["metrics"]["Sixfold"], 6 * kernel["warp_instructions"].get<int>());
  EXPECT_EQ(kernel["metrics"]["gld_transactions"], 2 * 65536 * 4 / 32);

  expect_ending("warpline report a --metrics sm__inst_executed.max", 0, {"no counts by instance"});
  EXPECT_THAT(folder.read("a/kernels.csv"), HasSubstr("sm__inst_executed.max"));
  EXPECT_EQ(folder.read("a/report.json"), original);
  expect_ending("warpline report a --metrics gld_transaction", 2, {"unknown metric", "gld_transactions"});
}

TEST_F(ReportCommand, TheSummaryShowsTheMetricsThatWereAskedFor) {
  // Two loads of 4 bytes by each of 65,536 and of 16,384 threads, in sectors of 32 bytes.
  run("a", "--metrics gld_transactions");
  EXPECT_THAT(err, ContainsRegex("\nmetric +vector_add x2\ngld_transactions +20,480\n"));
  expect_ending("warpline report a --metrics gld_efficiency", 0);
  EXPECT_THAT(out, ContainsRegex("\ngld_efficiency +100.00%\n"));
  expect_ending("warpline report a --metrics all", 0);
  EXPECT_THAT(out, HasSubstr(" more, which kernels.csv has\n"));
  EXPECT_LT(std::ranges::count(out, '\n'), 30);
}

TEST_F(ReportCommand, ARunNamesItsPageOnlyIfItWroteOne) {
  run("a");
  EXPECT_THAT(err, HasSubstr("\nPage: a/report.html\n"));
  run("a", "--views none");
  EXPECT_THAT(err, Not(HasSubstr("Page: ")));
}

TEST_F(ReportCommand, AnotherTableGivesTheEnergiesOfARunWithIt) {
  expect_ending("sed 's/board_w: *[0-9.]*/board_w: 100/' " SOURCE_FOLDER "/configs/energy/volta.yaml >mine.yaml", 0);
  run("a");
  run("b", "--set energy_table=mine.yaml");
  ASSERT_GT(record("b")["totals"]["energy_j"], record("a")["totals"]["energy_j"]);
  expect_ending("cp -r a before && warpline report a --energy-table mine.yaml", 0);
  EXPECT_THAT(out, HasSubstr("Results: a/repriced\n"));
  expect_ending("diff -r b a/repriced && diff -r -x repriced before a", 0);
  expect_ending("warpline report a --set power.board_w=100 && diff b/power.csv a/repriced-2/power.csv", 0);
}

TEST_F(ReportCommand, NeverReplacesARecord) {
  run("a");
  run("b", "--set sm.count=4");
  expect_ending("mkdir before && cp -r a b before && ln -s a link", 0);
  for (const char* options : {"--out b", "--set power.board_w=1 --out a", "--set power.board_w=1 --out link/"}) {
    expect_ending(std::string("warpline report a ") + options, 2, {"report.json holds other results", "--out"});
  }
  expect_ending("warpline report a --set sm.count=4", 2, {"sm.count", "new run"});
  expect_ending("warpline report a --set power.board_w=-1", 2, {"power.board_w"});
  expect_ending("warpline report a --energy-table missing.yaml", 2, {"missing.yaml"});
  expect_ending("diff -r a before/a && diff -r b before/b", 0);
}

TEST_F(ReportCommand, OpensAReportOfTheFirstRelease) {
  expect_ending("warpline report \"$FIRST\" --out a && cmp \"$FIRST/report.json\" a/report.json", 0);
  EXPECT_THAT(out, ContainsRegex("vector_add +1 +3,335 +2.42 us +0.50 +50.0% +0.0% +131 uJ +54.1 W +- +-\n"));
  expect_ending("warpline report a --metrics flop_count_sp,l1_load_hits --out b", 0,
                {"1 metric, such as flop_count_sp"});
  expect_ending("warpline report b --metrics flop_count_sp", 0, {"such as flop_count_sp"});
  EXPECT_EQ(record("b")["kernels"][0]["metrics"]["l1_load_hits"], 8192);
  expect_ending("warpline report a --views power.csv", 2, {"power.csv cannot be made"});
  expect_ending("warpline report a --energy-table volta", 2, {"no samples"});
}

TEST_F(StoredRuns, BothCommandsNameAReportThatTheyCannotRead) {
  run("a");
  expect_ending(
      "mkdir empty cut newer other && head -c 9000 a/report.json >cut/report.json && echo [] >other/report.json && "
      "sed 's/\"format\": 1/\"format\": 2/' a/report.json >newer/report.json",
      0);
  for (const std::string command : {"warpline report ", "warpline compare a "}) {
    expect_ending(command + "absent", 2, {"absent", "No such file"});
    expect_ending(command + "empty", 2, {"empty/report.json", "No such file"});
    expect_ending(command + "cut", 2, {"cut/report.json"});
    expect_ending(command + "other", 2, {"other/report.json"});
    expect_ending(command + "newer", 2, {"newer/report.json", "format is 2"});
    EXPECT_EQ(out, "");
    expect_ending(command, 2, {"is required"});
  }
  expect_ending("warpline compare a a >/dev/full", 2, {"cannot write"});
}

TEST_F(CompareCommand, FindsNothingBetweenARunAndItself) {
  run("a");
  expect_ending("warpline compare a a/report.json", 0);
  EXPECT_THAT(out, HasSubstr("The configs are the same."));
  EXPECT_THAT(out, ContainsRegex("vector_add #2 +1 .* same .* same\n"));
  EXPECT_THAT(out, Not(HasSubstr("%")));
}

TEST_F(CompareCommand, ShowsTheConfigAndEachLaunch) {
  run("a");
  run("b", "--set sm.count=4", {"grid: 64, stream: 2", "grid: 256, stream: 1"});  // The other starts first.
  expect_ending("warpline compare a b --all", 0);
  EXPECT_THAT(out, ContainsRegex("config +A +B\nsm.count +80 +4\n\n"));
  const nlohmann::json before = record("a")["kernels"][0];
  const nlohmann::json after = record("b")["kernels"][1];
  ASSERT_EQ(before["stream"], after["stream"]);
  const double slowdown = after["time_ns"].get<double>() / before["time_ns"].get<double>();
  const std::string tenths = std::to_string(std::lround(1000 * (slowdown - 1)));
  const std::string percent = tenths.substr(0, tenths.size() - 1) + "." + tenths.back();
  EXPECT_THAT(out, ContainsRegex("\nvector_add #1 +1 +[0-9.]+ us +[0-9.]+ us +\\+" + percent + "% "));
  EXPECT_THAT(out, ContainsRegex("\nachieved_occupancy +0\\.[0-9]+ +0\\.[0-9]+ +\\+"));
  EXPECT_THAT(out, Not(HasSubstr("launch__grid_size")));
}

TEST_F(CompareCommand, AddsUpLaunchesThatAreManyOrDoNotMatch) {
  run("a", "", {"grid: 1, repeat: 100"});
  run("b", "", {"grid: 2, repeat: 150"});
  expect_ending("warpline compare a b", 0);
  EXPECT_THAT(out, ContainsRegex("\nwarp instructions +[0-9,]+ +[0-9,]+ +\\+200.0%\n"));
  EXPECT_THAT(out, ContainsRegex("\nvector_add +100 -> 150 "));
  EXPECT_THAT(out, HasSubstr("\ntime a launch "));
  EXPECT_LT(std::ranges::count(out, '\n'), 40);
  expect_ending("warpline compare a a --launches", 0);
  EXPECT_THAT(out, HasSubstr("and 80 more, which --all shows"));
  expect_ending("warpline compare a a --launches --all | grep -c '^vector_add #'", 0);
  EXPECT_EQ(out, "100\n");
}

TEST_F(CompareCommand, MarksWhatOnlyOneRunHas) {
  run("a", "--mode functional");
  expect_ending("mkdir b && sed 's/\"name\":\"vector_add\"/\"name\":\"other\"/' \"$FIRST/report.json\" >b/report.json",
                0);
  expect_ending("warpline compare a b", 0);
  EXPECT_THAT(out, ContainsRegex("\ntime +- +35.6 us +-\n"));
  EXPECT_THAT(out, ContainsRegex("\nvector_add +2 -> 0 +48,640 +- +- "));
  EXPECT_THAT(out, ContainsRegex("\nother +0 -> 2 +- +48,640 +- +- +185 uJ +-\n"));
}

}  // namespace
}  // namespace warpline::test
