// `--mode sampled` and `--time`, against timed runs of the same programs. A wave of the tiny GPU has 32 of their
// blocks.
#include <cmath>
#include <map>

#include "warpline/test_shell/shell.h"

namespace warpline::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

double sum_of(const json& kernels, const char* field) {
  double sum = 0;
  for (const json& kernel : kernels) sum += kernel.value(field, 0.0);
  return sum;
}

class Sampling : public ShellTest {
 protected:
  json run(const std::string& options, const std::string& program) {
    expect_ending("warpline run --gpu tiny --out out " + options + " -- " + program, 0);
    return report();
  }

  /// Both runs must give the same output, and each estimate must lie within its error bar.
  void compare(const std::string& pattern, const std::string& options = "") {
    timed = run("--views none " + options, "patterns " + pattern)["kernels"];
    const std::string output = out;
    sampled = run("--mode sampled " + options, "patterns " + pattern)["kernels"];
    EXPECT_EQ(out, output);
    ASSERT_EQ(sampled.size(), timed.size());
    for (std::size_t i = 0; i < timed.size(); ++i) {
      EXPECT_NE(sampled[i].contains("error_pct"), sampled[i].contains("timed_in_full_because")) << i;
      if (!sampled[i].contains("error_pct")) continue;
      for (const char* field : {"cycles", "time_ns", "energy_j"}) {
        const double estimate = sampled[i][field];
        EXPECT_NEAR(estimate, timed[i][field], estimate * sampled[i]["error_pct"].get<double>() / 100) << field << i;
      }
    }
  }

  [[nodiscard]] double error_in(const char* field) const {
    return std::abs(sum_of(sampled, field) / sum_of(timed, field) - 1);
  }
  [[nodiscard]] double timed_share() const {
    return sum_of(sampled, "timed_blocks") / sampled[0]["grid"][0].get<double>() / static_cast<double>(sampled.size());
  }
  void expect_exact_instructions() const {
    for (const char* counter : {"warp_instructions", "thread_instructions", "issued_integer", "issued_load_store",
                                "lanes_fp32", "register_words", "blocks_launched", "warps_launched"}) {
      EXPECT_EQ(sampled.back()["counters"][counter], timed.back()["counters"][counter]) << counter;
    }
  }

  json timed;
  json sampled;
};

TEST_F(Sampling, RegularKernelsAreWithin3PercentOnAverageAnd10AtWorst) {
  const std::vector<std::string> patterns{"copy 4000",    "sum 3000",    "compute 2000", "banks 2000",  "gather 3000",
                                          "contend 3000", "blur 3000 2", "blur 128 100", "compute 8 60"};
  std::map<std::string, double> mean_errors;
  for (const std::string& pattern : patterns) {
    SCOPED_TRACE(pattern);
    compare(pattern);
    expect_exact_instructions();
    EXPECT_LT(timed_share(), 0.25);
    EXPECT_LT(report()["streams"][0]["error_pct"], 20);
    for (const char* field : {"cycles", "energy_j"}) {
      EXPECT_LT(error_in(field), 0.1) << field;
      mean_errors[field] += error_in(field) / static_cast<double>(patterns.size());
    }
  }
  for (const auto& [field, error] : mean_errors) EXPECT_LT(error, 0.03) << field;
}

TEST_F(Sampling, KernelsThatChangeStayWithinTheirErrorBars) {
  for (const char* pattern :
       {"triangle 3000", "late_banks 2000", "late_gather 2000", "late_contend 3000", "patchy 2000"}) {
    SCOPED_TRACE(pattern);
    compare(pattern);
    expect_exact_instructions();
    EXPECT_LT(error_in("cycles"), 0.1);
  }
}

TEST_F(Sampling, AChangeOfTrafficAmongUnwatchedBlocksIsFound) {
  for (const char* pattern : {"late_misses 3000", "brief_misses 3000", "late_unshared 4000"}) {
    SCOPED_TRACE(pattern);
    compare(pattern);
    EXPECT_LT(timed_share(), 0.25);
    EXPECT_LT(error_in("cycles"), 0.1);
  }
}

TEST_F(Sampling, AChangeThatUntimedBlocksDoNotShowWidensTheErrorBar) {
  compare("late_constants 3000");
  EXPECT_GT(sampled[0]["error_pct"], 5);
}

TEST_F(Sampling, ThePaceOfTheFirstWavesYieldsToALaterOne) {
  // Its blocks take four of its 40 waves to fall out of step, and are slower until then.
  const auto kernels = [&](const std::string& mode) {
    expect_ending("warpline run --gpu v100 --out out --mode " + mode + " -- histogram 104857600", 0);
    return report()["kernels"];
  };
  timed = kernels("timed");
  sampled = kernels("sampled");
  EXPECT_LT(timed_share(), 0.25);
  EXPECT_LT(error_in("cycles"), 0.06);
}

TEST_F(Sampling, ABlockThatWaitsOrIsFarLongerGoesOnAsTimePasses) {
  compare("atomic_chain 600");
  EXPECT_EQ(sampled[0]["timed_blocks"], 599);
  compare("outlier 2000");
  expect_exact_instructions();
  EXPECT_LT(error_in("cycles"), 0.25);
}

TEST_F(Sampling, SaysWhyAKernelWasTimedInFullAndChangesNothingThen) {
  const std::vector<std::array<std::string, 3>> cases{{"copy 100", "", "few_blocks"},
                                                      {"chain 500", "", "waits"},
                                                      {"growing 32 8", "", "irregular"},
                                                      {"streams 32 12", "", "overlaps"},
                                                      {"copy 1000", "--trace block=500", "traced"},
                                                      {"copy 1000", "--set memory.shared=true", "outside_memory"}};
  for (const auto& [pattern, options, reason] : cases) {
    compare(pattern, options);
    EXPECT_EQ(sampled.back()["timed_in_full_because"], reason);
    EXPECT_THAT(err, HasSubstr("Nothing is estimated. Timed in full: "));
    for (json& kernel : sampled) {
      kernel.erase("timed_in_full_because");
      kernel.erase("timed_blocks");
    }
    EXPECT_TRUE(sampled == timed) << reason;
  }
}

TEST_F(Sampling, ALaunchThatDiffersFromItsRepeatsIsTimed) {
  compare("new_argument 32 12");
  EXPECT_EQ(sampled[6]["timed_blocks"], 0);
  EXPECT_EQ(sampled[7]["timed_blocks"], 32);
  compare("new_data 32 12");
  EXPECT_EQ(sampled[6]["timed_blocks"], 0);
  EXPECT_EQ(sampled[7]["timed_blocks"], 31);  // Its first block showed the difference.
}

TEST_F(Sampling, AKernelOfAnotherStreamStartsWhenItWouldHave) {
  compare("streams 4000 2");
  EXPECT_LT(timed_share(), 0.25);
  EXPECT_NEAR(sampled[1]["start_cycle"], timed[1]["start_cycle"], 0.03 * timed[0]["cycles"].get<double>());
}

TEST_F(Sampling, WriteBacksGoToTheKernelThatWrote) {
  compare("copy 3000 2");
  for (std::size_t i = 0; i < 2; ++i) {
    for (const char* counter : {"dram_read_sectors", "dram_write_sectors"}) {
      const double expected = timed[i]["counters"][counter];
      EXPECT_NEAR(sampled[i]["counters"][counter], expected, 0.005 * expected) << counter;
    }
  }
}

TEST_F(Sampling, ThePowerCapHoldsOverEstimatedTime) {
  const double free_w = run("", "patterns compute 500")["kernels"][0]["avg_power_w"];
  const double cap_w = 0.9 * free_w;
  compare("compute 4000", "--set power.governor=power_cap --set power.cap_w=" + std::to_string(cap_w));
  EXPECT_LT(timed_share(), 0.5);
  EXPECT_LT(error_in("time_ns"), 0.03);
  EXPECT_NEAR(sampled[0]["avg_power_w"], cap_w, 0.02 * cap_w);
}

TEST_F(Sampling, CountsByInstanceAddUp) {
  compare("compute 2000", "--metrics smsp__inst_executed.max,smsp__inst_executed.min");
  for (const char* metric : {"smsp__inst_executed.max", "smsp__inst_executed.min"}) {
    const double expected = timed[0]["metrics"][metric];
    EXPECT_NEAR(sampled[0]["metrics"][metric], expected, 0.05 * expected);
  }
}

TEST_F(Sampling, AFaultInAnUntimedBlockEndsTheRun) {
  expect_ending("warpline run --gpu tiny --mode sampled --out out -- patterns stray 2000", 3, {"block (1000,0,0)"});
}

TEST_F(Sampling, EveryViewMarksEstimatesAndAStoredRunGivesThemAgain) {
  const json record = run("--mode sampled", "patterns compute 2000 6");
  EXPECT_EQ(record["mode"], "sampled");
  EXPECT_GT(record["totals"]["error_pct"], 0);
  EXPECT_THAT(err, testing::ContainsRegex("compute .* ~[0-9,]+ +\\+-[0-9.]+%"));
  EXPECT_THAT(folder.read("out/kernels.csv"),
              testing::ContainsRegex(",timed_blocks,timed_in_full_because,.*,error_pct,"));
  EXPECT_THAT(folder.read("out/report.html"), HasSubstr("Estimated, but for instruction counts: 6 kernels."));
  expect_ending("warpline report out --out again", 0);
  for (const std::string view : {"/kernels.csv", "/report.html"}) {
    EXPECT_TRUE(folder.read("again" + view) == folder.read("out" + view)) << view;
  }
  EXPECT_TRUE(run("--mode sampled", "patterns compute 2000 6") == record);
}

class Choosing : public Sampling {
 protected:
  /// Of three graphs of `copy` and `compute`, in the ranges "step 0" to "step 2".
  std::vector<int> timed_ids(const std::string& options) {
    std::vector<int> ids;
    const json record = run(options, "patterns graph 16 3");
    for (const json& kernel : record["kernels"]) {
      if (kernel.contains("cycles")) ids.push_back(kernel["id"]);
    }
    return ids;
  }
};

TEST_F(Choosing, TakesNamesNumbersAndRanges) {
  EXPECT_THAT(timed_ids("--time 'kernel=comp*'"), ElementsAre(2, 4, 6));
  EXPECT_THAT(timed_ids("--time launch=1,4-5"), ElementsAre(1, 4, 5));
  EXPECT_THAT(timed_ids("--time 'range=step 1'"), ElementsAre(3, 4));
  EXPECT_THAT(timed_ids("--time 'range=step [12],kernel=copy' --time launch=2"), ElementsAre(2, 3, 5));
  EXPECT_THAT(report()["warnings"], testing::IsEmpty());
}

TEST_F(Choosing, TheOthersAreExecutedButHaveNoFigures) {
  const std::string options = "--set l2.flush_before_kernel=true";
  const json all = run(options, "patterns graph 2000");
  const std::string output = out;
  const json some = run(options + " --mode sampled --time kernel=compute", "patterns graph 2000");
  EXPECT_EQ(out, output);
  EXPECT_EQ(some["mode"], "mixed");
  EXPECT_EQ(some["totals"], json({{"warp_instructions", all["totals"]["warp_instructions"]}}));
  for (const char* field : {"cycles", "energy_j", "timed_blocks", "error_pct"}) {
    EXPECT_FALSE(some["kernels"][0].contains(field)) << field;
    EXPECT_TRUE(some["kernels"][1].contains(field)) << field;
  }
  const double cycles = all["kernels"][1]["cycles"];
  EXPECT_NEAR(some["kernels"][1]["cycles"], cycles, cycles * some["kernels"][1]["error_pct"].get<double>() / 100);
}

TEST_F(Choosing, WarnsOfAChoiceThatMatchedNothing) {
  EXPECT_THAT(timed_ids("--time range=solve --time launch=9"), testing::IsEmpty());
  EXPECT_THAT(report()["warnings"],
              ElementsAre("--time 'range=solve' matched nothing: launches 1 to 6 were of compute, copy, in the ranges "
                          "step 0, step 1, step 2",
                          "--time 'launch=9' matched nothing: launches 1 to 6 were of compute, copy"));
  EXPECT_FALSE(run("--time kernel=other", EXAMPLE)["kernels"][0].contains("cycles"));
  EXPECT_THAT(err, HasSubstr("were of vector_add"));
}

TEST_F(Choosing, ABadChoiceStopsTheRunBeforeItWritesAnything) {
  expect_ending("warpline run --out out --time kernal=a -- patterns", 2, {"--time 'kernal=a'", "did you mean kernel"});
  expect_ending("warpline run --out out --time launch=0 -- patterns", 2, {"launches count from 1"});
  expect_ending("warpline run --out out --time launch=1 --mode functional -- patterns", 2, {"times nothing"});
  EXPECT_FALSE(exists(folder.path() / "out"));
}

}  // namespace
}  // namespace warpline::test
