// power.csv and the power logs, read as a user's script would.
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>
#include <set>

#include "stored_runs.h"

namespace warpline::test {
namespace {

using Numbers = std::map<std::string, double>;

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  return boost::split(parts, boost::trim_copy(text), boost::is_any_of(separators), boost::token_compress_on);
}

std::vector<Numbers> rows_of(const std::string& csv) {
  const std::vector<std::string> lines = split(csv, "\n");
  const std::vector<std::string> columns = split(lines.front(), ",");
  std::vector<Numbers> rows(lines.size() - 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<std::string> cells = split(lines[row + 1], ",");
    for (std::size_t i = 0; i < columns.size(); ++i) rows[row][columns[i]] = std::stod(cells.at(i));
  }
  return rows;
}

struct LogBlock {
  std::string name;
  std::vector<std::string> labels = {};  // Of the averages, in order.
  Numbers numbers = {};
};

std::vector<LogBlock> blocks_of(const std::string& log) {
  std::vector<LogBlock> blocks;
  for (const std::string& line : split(log, "\n")) {
    const std::size_t equals = line.find(" = ");
    if (equals == std::string::npos) continue;
    const std::string key = line.substr(0, equals);
    if (key == "kernel_name") {
      blocks.push_back({line.substr(equals + 3)});
      continue;
    }
    blocks.back().numbers[key] = std::stod(line.substr(equals + 3));
    if (key.starts_with("gpu_avg_")) blocks.back().labels.push_back(key.substr(8));
  }
  return blocks;
}

class PowerViews : public StoredRuns {
 protected:
  /// Overlapping kernels, then one that is over within a sample, under a cap that changes the clocks.
  PowerViews() {
    run("a",
        "--set power.sample_ns=500 --set power.governor=power_cap --set power.cap_w=50 --views "
        "power,accelwattch,gpuwattch",
        {"grid: 256, stream: 1", "grid: 256, stream: 2, repeat: 3", "grid: 1"});
  }

  /// `components` are the labels that the log must start with.
  void expect_sound_log(const std::string& file, const std::string& components) const {
    const std::vector<LogBlock> blocks = blocks_of(folder.read("a/" + file));
    const nlohmann::json kernels = record("a")["kernels"];
    ASSERT_EQ(blocks.size(), kernels.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      const Numbers& numbers = blocks[i].numbers;
      EXPECT_EQ(blocks[i].name, "vector_add");
      EXPECT_EQ(numbers.at("kernel_launch_uid"), kernels[i]["id"]);
      expect_ordered(numbers);
      for (const std::string word : {"avg", "min", "max"}) {
        EXPECT_FLOAT_EQ(numbers.at("kernel_" + word + "_power"), kernels[i][word + "_power_w"]);
      }
      const std::vector<std::string> expected = split(components, " ");
      EXPECT_EQ(std::vector(blocks[i].labels.begin(), blocks[i].labels.begin() + expected.size()), expected);
      double watts = 0;
      for (const std::string& label : expected) watts += numbers.at("gpu_avg_" + label);
      EXPECT_FLOAT_EQ(watts, kernels[i]["avg_power_w"]);
    }
  }

  static void expect_ordered(const Numbers& numbers) {
    for (const auto& [key, number] : numbers) {
      EXPECT_TRUE(std::isfinite(number) && number >= 0) << key;
      if (key.find("_max_") == std::string::npos) continue;
      const double avg = numbers.at(boost::replace_first_copy(key, "_max_", "_avg_"));
      EXPECT_LE(numbers.at(boost::replace_first_copy(key, "_max_", "_min_")), avg) << key;
      EXPECT_LE(avg, number) << key;
    }
  }
};

TEST_F(PowerViews, TheIntegralOfTheCsvIsTheTotalEnergy) {
  double end_ns = 0;
  double joules = 0;
  double joules_of_components = 0;
  std::set<double> clocks;
  std::set<double> running;
  for (const Numbers& row : rows_of(folder.read("a/power.csv"))) {
    EXPECT_EQ(row.at("start_ns"), std::exchange(end_ns, row.at("end_ns")));
    const double seconds = (end_ns - row.at("start_ns")) * 1e-9;
    for (const auto& [column, watts] : row) {
      if (column.ends_with("_w")) (column == "power_w" ? joules : joules_of_components) += watts * seconds;
    }
    clocks.insert(row.at("core_mhz"));
    running.insert(row.at("kernels"));
  }
  const nlohmann::json totals = record("a")["totals"];
  EXPECT_EQ(end_ns, totals["time_ns"]);
  EXPECT_NEAR(joules / totals["energy_j"].get<double>(), 1, 1e-12);
  EXPECT_NEAR(joules_of_components / totals["energy_j"].get<double>(), 1, 1e-6);
  EXPECT_GT(clocks.size(), 1);
  EXPECT_THAT(running, testing::ElementsAre(0, 1, 2));
}

TEST_F(PowerViews, EveryBlockOfTheAccelWattchLogIsNamedFiniteAndOrdered) {
  expect_sound_log("accelwattch_power_report.log",
                   "IBP, ICP, DCP, TCP, CCP, SHRDP, RFP, INTP, FPUP, DPUP, INT_MUL24P, INT_MUL32P, INT_MULP, INT_DIVP, "
                   "FP_MULP, FP_DIVP, FP_SQRTP, FP_LGP, FP_SINP, FP_EXP, DP_MULP, DP_DIVP, TENSORP, TEXP, SCHEDP, "
                   "L2CP, MCP, NOCP, DRAMP, PIPEP, IDLE_COREP, CONSTP STATICP");
  // Though others overlap it, the first kernel has its own counts: it reads 65,536 floats twice, and writes as many.
  const Numbers first = blocks_of(folder.read("a/accelwattch_power_report.log")).at(0).numbers;
  EXPECT_EQ(first.at("gpu_tot_DC_RH,") + first.at("gpu_tot_DC_RM,"), 2 * 65536 / 8);
  EXPECT_EQ(first.at("gpu_tot_DC_WM,"), 65536 / 8);
  EXPECT_EQ(first.at("gpu_avg_threads_per_warp"), 32);
  EXPECT_GT(first.at("gpu_max_DC_WM,"), first.at("gpu_avg_DC_WM,"));
}

TEST_F(PowerViews, SoIsEveryBlockOfTheGpuWattchLog) {
  expect_sound_log("gpuwattch_power_report.log",
                   "IBP, ICP, DCP, TCP, CCP, SHRDP, RFP, SPP, SFUP, FPUP, SCHEDP, L2CP, MCP, NOCP, DRAMP, PIPEP, "
                   "IDLE_COREP, CONST_DYNAMICP");
}

TEST_F(PowerViews, AnEmptyKernelGetsASoundBlock) {
  folder.write("empty.ptx", ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry nothing() { ret; }\n");
  folder.write("empty.yaml", "{format: 1, ptx: empty.ptx, launches: [{kernel: nothing, grid: 1, block: 1}]}");
  expect_ending(
      "warpline run --out b --set command.kernel_start_cycles=1 --set command.kernel_end_cycles=1 --set "
      "sm.block_start_latency=2 empty.yaml",
      0);
  const LogBlock block = blocks_of(folder.read("b/accelwattch_power_report.log")).at(0);
  EXPECT_EQ(block.name, "nothing");
  EXPECT_GT(block.numbers.at("kernel_min_power"), 0);
  expect_ordered(block.numbers);
  EXPECT_FALSE(exists(folder.path() / "b/gpuwattch_power_report.log"));
}

}  // namespace
}  // namespace warpline::test
