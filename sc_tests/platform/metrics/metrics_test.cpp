#include <gmock/gmock.h>

#include <map>

#include "warpline/config/config_file.h"
#include "warpline/metrics/metric_set.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;

/// With x = 6, and y unknown.
Value evaluate(std::string_view text) {
  const Expression expression(text, [](std::string_view name) { return name == "x" ? 0 : 1; });
  return expression.evaluate(std::vector<Value>{6, std::nullopt});
}

TEST(Expression, FollowsPrecedenceAndGroupsFromTheLeft) {
  EXPECT_EQ(evaluate("1 + 2 * x"), 13);
  EXPECT_EQ(evaluate(" (1+2)*x "), 18);
  EXPECT_EQ(evaluate("10 - x - 1"), 3);
  EXPECT_EQ(evaluate("1.2e2 / x / 4"), 5);
}

TEST(Expression, IsUnknownRatherThanZeroOrNan) {
  EXPECT_EQ(evaluate("0 * y"), std::nullopt);
  EXPECT_EQ(evaluate("0 / (x - 6)"), std::nullopt);
  EXPECT_EQ(evaluate("1 / (1 / (x - 6))"), std::nullopt);
}

TEST(Expression, RefusesBadSyntax) {
  for (const char* text : {"", "1 +", "(x", "x)", "x x", "2x", "x % 2"}) {
    EXPECT_THROW(evaluate(text), ConfigError) << text;
  }
}

std::map<std::string, double> known_metrics(const MetricSet& metrics, const Activity& activity) {
  std::map<std::string, double> known;
  const std::vector<Value> values = metrics.evaluate(activity);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i]) known[metrics.names()[i]] = *values[i];
  }
  return known;
}

/// 1000 cycles and 500 ns, on 20 of the V100's 80 SMs with 16 of their 64 warps.
Activity example() {
  Activity activity{.counters = {}, .cycles = 1000, .time_ns = 500};
  Counters& counters = activity.counters;
  counters[Counter::warp_instructions] = 50'000;
  counters[Counter::thread_instructions] = 50'000 * 24;
  counters[Counter::issued_fp32] = 30'000;
  counters[Counter::issued_load_store] = 10'000;
  counters[Counter::sm_active_cycles] = 20 * 1000;
  counters[Counter::warp_active_cycles] = 20 * 1000 * 16;
  counters[Counter::tensor_active_cycles] = 20 * 4 * 300;
  counters[Counter::l1_load_sectors] = 800;
  counters[Counter::l1_load_hits] = 600;
  counters[Counter::dram_read_sectors] = 200;
  return activity;
}

TEST(DefaultMetrics, MatchAWorkedExample) {
  const auto metrics = known_metrics(MetricSet(load_config("v100"), Mode::timed), example());
  EXPECT_EQ(metrics.at("inst_executed"), 40'000);
  EXPECT_EQ(metrics.at("ipc"), 2);
  EXPECT_EQ(metrics.at("achieved_occupancy"), 0.25);
  EXPECT_EQ(metrics.at("sm_efficiency"), 25);
  EXPECT_EQ(metrics.at("tensor_utilization"), 30);
  EXPECT_EQ(metrics.at("l1_hit_rate"), 75);
  EXPECT_EQ(metrics.at("dram_read_bytes"), 6400);
  EXPECT_EQ(metrics.at("dram_read_throughput"), 12.8e9);
  EXPECT_FALSE(metrics.contains("l2_hit_rate"));  // Nothing was read from it.
}

TEST(DefaultMetrics, FunctionalModeKnowsOnlyAboutInstructions) {
  EXPECT_THAT(known_metrics(MetricSet(load_config("v100"), Mode::functional), example()),
              ElementsAre(Pair("warp_execution_efficiency", 75)));
}

TEST(Definitions, AMistakeNamesItsLine) {
  const test::ScratchFolder folder;
  const auto loading = [&](const char* text) {
    return [&folder, text] { return MetricSet(GpuConfig(), Mode::timed, folder.write("mine.yaml", text)); };
  };
  EXPECT_THAT(loading("a: 1\nb: l1_load_hit / a\n"),
              ThrowsMessage<ConfigError>(AllOf(HasSubstr("mine.yaml:2"), HasSubstr("nearest is l1_load_hits"))));
  EXPECT_THAT(loading("loop: loop + 1\n"), ThrowsMessage<ConfigError>(HasSubstr("mine.yaml:1: unknown name loop")));
  EXPECT_THAT(loading("cycles: 1\n"), ThrowsMessage<ConfigError>(HasSubstr("mine.yaml:1: the name cycles is taken")));
  EXPECT_THAT(loading("a: 1 +\n"), ThrowsMessage<ConfigError>(HasSubstr("mine.yaml:1: expected a number")));
}

}  // namespace
}  // namespace warpline
