#include <gmock/gmock.h>

#include "warpline/config/config_changes.h"
#include "warpline/config/config_file.h"
#include "warpline/config/parameter_table.h"
#include "warpline/dram/dram_channel.h"
#include "warpline/test_support/bench.h"
#include "warpline/test_support/scratch_folder.h"
#include "warpline/test_support/traffic.h"

namespace warpline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;

/// Expects loading to fail with a message that has each of `words`.
void expect_refusal(const std::string& gpu, const std::vector<std::string>& overrides,
                    const std::vector<std::string>& words) {
  try {
    load_config(gpu, overrides);
    ADD_FAILURE() << "accepted; expected a message with " << words.front();
  } catch (const ConfigError& error) {
    for (const std::string& word : words) EXPECT_THAT(error.what(), HasSubstr(word));
  }
}

TEST(Shipped, EveryGpuLoadsUnderItsName) {
  ASSERT_THAT(shipped_gpus(), IsSupersetOf({"rtx3090", "tiny", "v100"}));
  for (const std::string& name : shipped_gpus()) EXPECT_EQ(load_config(name).name, name);
  EXPECT_EQ(load_config("V100").name, "v100");
}

TEST(Shipped, ShapesAreThoseOfTheDataSheets) {
  const GpuConfig v100 = load_config("v100");
  EXPECT_EQ(v100.sm.count, 80);
  EXPECT_EQ(v100.l2.size_kib, 6144);
  EXPECT_EQ(v100.dram.channels * v100.dram.bus_bits, 4096);
  const GpuConfig rtx3090 = load_config("rtx3090");
  EXPECT_EQ(rtx3090.sm.count, 82);
  EXPECT_EQ(rtx3090.compute_capability, 86);
  EXPECT_EQ(rtx3090.dram.channels * rtx3090.dram.bus_bits, 384);
}

TEST(Shipped, AnUnknownGpuListsTheOthers) { expect_refusal("rtx309", {}, {"'rtx309'", "v100", "name is rtx3090"}); }

TEST(Parameters, EachIsDeclaredOnceWithADescriptionAndAnAllowedDefault) {
  GpuConfig config;
  ParameterTable table(config);
  for (const Parameter& parameter : table.all()) {
    EXPECT_EQ(table.find(parameter.key), &parameter) << parameter.key;
    EXPECT_THAT(parameter.description, testing::EndsWith(".")) << parameter.key;
    EXPECT_NO_THROW(table.set(parameter.key, value_text(parameter))) << parameter.key;
  }
}

TEST(Overrides, SetEachKindOfValueInOrder) {
  const GpuConfig config =
      load_config("v100", {"sm.count=2", "sm.count = 010", "clocks.core_mhz=1.2345e3", "power.enabled=False",
                           "l2.flush_before_kernel=1", "sm.shared_carveouts_kib=0, 48", "name=a=b"});
  EXPECT_EQ(config.sm.count, 10);
  EXPECT_EQ(config.clocks.core_mhz, 1234.5);
  EXPECT_FALSE(config.power.enabled);
  EXPECT_TRUE(config.l2.flush_before_kernel);
  EXPECT_THAT(config.sm.shared_carveouts_kib, ElementsAre(0, 48));
  EXPECT_EQ(config.name, "a=b");
}

TEST(Overrides, ABadValueNamesTheKeyTheValueAndWhatIsAllowed) {
  for (const std::string value : {"8x", "0", "-1", "1.5", "", "nan", "4294967297", "1,000", "8 8"}) {
    expect_refusal("v100", {"sm.count=" + value}, {"sm.count", "'" + value + "'", "whole number from 1 to"});
  }
  expect_refusal("v100", {"power.enabled=maybe"}, {"power.enabled", "'maybe'", "true or false"});
  expect_refusal("v100", {"l2.replacement=best"}, {"l2.replacement", "'best'", "lru"});
  expect_refusal("v100", {"sm.shared_carveouts_kib=[8, x]"}, {"'[8, x]'", "list of whole numbers"});
  expect_refusal("v100", {"sm.count"}, {"'sm.count'", "KEY=VALUE"});
}

TEST(Overrides, AnUnknownKeyNamesTheNearest) {
  expect_refusal("v100", {"sm.cuont=8"}, {"sm.cuont", "'8'", "key is sm.count,", "from 1 to"});
  expect_refusal("v100", {"core_mhz=900"}, {"key is clocks.core_mhz,"});
  expect_refusal("v100", {"l2.size=1"}, {"key is l2.size_kib,"});
  expect_refusal("v100", {"DRAM.Channels=1"}, {"key is dram.channels,"});
}

TEST(Overrides, ImpossibleCombinationsAreRefused) {
  expect_refusal("v100", {"l2.size_kib=1"}, {"l2.size_kib is 1", "at least"});
  expect_refusal("v100", {"l1.size_kib=64"}, {"l1.size_kib is 64", "96"});
  expect_refusal("v100", {"memory.line_bytes=96"}, {"memory.line_bytes is 96"});
  expect_refusal("v100", {"sm.sub_cores=1"}, {"sm.max_warps", "sm.sub_cores"});
}

TEST(Overrides, OddShapesAreAccepted) {
  for (const std::string& gpu : shipped_gpus()) {
    for (const char* shape : {"sm.count=1", "sm.count=81", "dram.channels=3", "dram.channels=80"}) {
      EXPECT_NO_THROW(load_config(gpu, {shape})) << gpu << ' ' << shape;
    }
  }
}

struct Memory {
  const char* type;
  unsigned channels;  // Of a stack or a device.
  double gb_per_s;    // Likewise, as the makers give it.
  double rcd_ns;
  double rp_ns;
  double rc_ns;
};

class MemoryType : public testing::TestWithParam<Memory> {
 protected:
  /// From a GPU that has none of the types.
  [[nodiscard]] static GpuConfig with_type(const char* gpu) {
    GpuConfig config = load_config(gpu, {"dram.type=custom"});
    apply_overrides(config, {std::string("dram.type=") + GetParam().type});
    return config;
  }
};

TEST_P(MemoryType, AChannelHasItsBandwidthAndItsLatencies) {
  const Memory& memory = GetParam();
  const GpuConfig gpu = with_type("v100");
  test::Bench bench(gpu.clocks);
  test::Requester slice("slice", bench.chip, Domain::memory);
  DramChannel channel("channel", bench.chip, gpu.dram, AddressMap(128, 1, 1));
  bench.link(slice.port, channel.from_slice(0));
  const double cycle_ns = 1000 / gpu.clocks.memory_mhz;
  const auto in_row = [&](unsigned row) {
    return test::read(Interleave(gpu.dram.banks()).number_at({gpu.dram.banks() - 1, row}) * gpu.dram.row_bytes, 1);
  };
  const auto ns_each = [&](unsigned count, const auto& make) {
    const std::size_t first = slice.records().size();
    for (unsigned i = 0; i <= count; ++i) slice.add(make(i));
    sc_core::sc_start();
    return slice.span_from(first) * cycle_ns / count;
  };

  // Answers come on a grid of bursts.
  const double grid_ns = (gpu.dram.sector_cycles() + 1) * cycle_ns;
  const double closed_ns = slice.time(in_row(0)) * cycle_ns;
  const double hit_ns = slice.time(in_row(0)) * cycle_ns;
  EXPECT_NEAR(closed_ns - hit_ns, memory.rcd_ns, grid_ns);
  EXPECT_NEAR(slice.time(in_row(1)) * cycle_ns - hit_ns, memory.rp_ns + memory.rcd_ns, grid_ns);
  EXPECT_NEAR(ns_each(10, in_row), memory.rc_ns, 0.1 * memory.rc_ns);

  const double gb_per_s = memory.channels * 128 / ns_each(8000, [](unsigned i) { return test::read(i * 128); });
  EXPECT_THAT(gb_per_s / memory.gb_per_s, testing::AllOf(testing::Gt(0.9), testing::Lt(1.005)));
}

TEST_P(MemoryType, LeavesNoTraceOfTheTypeBeforeIt) {
  for (const char* gpu : {"h100", "rtx3090"}) {
    for (const ConfigChange& change : config_changes(with_type("v100"), with_type(gpu))) {
      if (!change.key.starts_with("dram.") && change.key.find("dram_") == std::string::npos) continue;
      EXPECT_THAT(change.key, testing::AnyOf("dram.channels", "dram.latency_ns", "dram.write_queue", "dram.write_batch",
                                             "dram.write_hold_ns", "power.event_pj.dram_activates"));
    }
    EXPECT_EQ(with_type(gpu).clocks.memory_mhz, with_type("v100").clocks.memory_mhz);
    EXPECT_EQ(with_type(gpu).dram.channels, load_config(gpu).dram.channels);
    EXPECT_NO_THROW(with_type(gpu).validate());
  }
}

// The delays are Ramulator 2's clock cycles times their length. HBM2e has those of HBM2 at 2.4 Gb/s.
INSTANTIATE_TEST_SUITE_P(Dram, MemoryType,
                         testing::Values(Memory{"hbm2", 8, 256, 14, 14, 48},
                                         Memory{"hbm2e", 8, 410, 17 * 0.833, 17 * 0.833, 57 * 0.833},
                                         Memory{"hbm3", 8, 819, 31 * 0.625, 26 * 0.625, 72 * 0.625},
                                         Memory{"gddr6", 2, 56, 27 * 0.57, 27 * 0.57, 79 * 0.57},
                                         Memory{"gddr6x", 2, 76, 27 * 0.57, 27 * 0.57, 79 * 0.57},
                                         Memory{"lpddr5", 1, 12.8, 15 * 1.25, 15 * 1.25, 49 * 1.25}),
                         [](const auto& test) { return test.param.type; });

TEST(Overrides, AMemoryTypeComesBeforeTheOthers) {
  const GpuConfig config = load_config("v100", {"clocks.memory_mhz=8000", "dram.type=hbm3", "dram.type= GDDR6"});
  EXPECT_EQ(config.dram.type, "gddr6");
  EXPECT_EQ(config.dram.channels * config.dram.bus_bits, 512);
  EXPECT_EQ(config.clocks.memory_mhz, 8000);
  EXPECT_TRUE(config_changes(load_config("h100"), load_config("h100", {"dram.type=hbm3"})).empty());
  expect_refusal("v100", {"dram.type=ddr9"}, {"dram.type is 'ddr9'", "gddr6, gddr6x, hbm2", "custom"});
}

class Files : public testing::Test {
 protected:
  void expect_bad_file(const std::string& text, const std::vector<std::string>& words) const {
    expect_refusal(folder.write("gpu.yaml", text), {}, words);
  }

  test::ScratchFolder folder;
};

TEST_F(Files, ChangeTheDefaultGpuAndTakeTheirOwnName) {
  const GpuConfig config = load_config(folder.write("mine.yaml", "sm:\n  count: 7\nl2.ways: 8\nnoc:\n"));
  EXPECT_EQ(config.name, "mine");
  EXPECT_EQ(config.sm.count, 7);
  EXPECT_EQ(config.l2.ways, 8);
  EXPECT_EQ(config.power.event_pj, load_config("v100").power.event_pj);
}

TEST_F(Files, PullInOthersRelativeToThemselvesBeforeTheirOwnKeys) {
  folder.write("parts/base.yaml", "extends: rtx3090\nsm: {count: 5}\nl2: {ways: 4}\n");
  folder.write("parts/energy.yaml", "power: {board_w: 3, sm_leakage_w: 2}\n");
  const GpuConfig config = load_config(folder.write(
      "top.yaml", "sm.count: 6\npower.board_w: 4\nenergy_table: parts/energy.yaml\nextends: parts/base.yaml\n"));
  EXPECT_EQ(config.compute_capability, 86);
  EXPECT_EQ(config.l2.ways, 4);
  EXPECT_EQ(config.sm.count, 6);
  EXPECT_EQ(config.power.sm_leakage_w, 2);
  EXPECT_EQ(config.power.board_w, 4);
}

TEST_F(Files, TheirOwnKeysAndEnergyTableOverrideTheirMemoryType) {
  folder.write("energy.yaml", "power.dram_channel_w: 3\n");
  const GpuConfig config =
      load_config(folder.write("mine.yaml", "energy_table: energy.yaml\ndram: {row_bytes: 4096, type: lpddr5}\n"));
  EXPECT_EQ(config.dram.bus_bits, 16);
  EXPECT_EQ(config.dram.row_bytes, 4096);
  EXPECT_EQ(config.power.dram_channel_w, 3);
  expect_bad_file("\ndram.type:\n", {"gpu.yaml:2", "dram.type is ''"});
}

TEST_F(Files, ReadTheSameAsWindowsSavesThem) {
  const std::string text = "# Mine\r\nsm:\r\n  count: 7\r\n";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : text) utf16 += {letter, '\0'};
  EXPECT_EQ(load_config(folder.write("bom.yaml", "\xEF\xBB\xBF" + text)).sm.count, 7);
  EXPECT_EQ(load_config(folder.write("utf16.yaml", utf16)).sm.count, 7);
}

TEST_F(Files, PrintedConfigReadsBackExactly) {
  GpuConfig original = load_config("rtx3090", {"clocks.core_mhz=1234.5678901234567", "name=null", "description=a: #b"});
  GpuConfig copy = load_config(folder.write("copy.yaml", config_to_yaml(original)));
  EXPECT_EQ(copy.clocks.core_mhz, 1234.5678901234567);
  const ParameterTable expected(original);
  const ParameterTable actual(copy);
  for (const Parameter& parameter : expected.all()) {
    EXPECT_EQ(value_text(*actual.find(parameter.key)), value_text(parameter)) << parameter.key;
  }
}

TEST_F(Files, MistakesNameTheLine) {
  expect_bad_file("sm:\n  count: 4\n  cuont: 8\n", {"gpu.yaml:3", "sm.cuont", "sm.count"});
  expect_bad_file("sm:\n  count:\n", {"gpu.yaml:2", "sm.count is ''"});
  expect_bad_file("sm:\n  count: 4\nsm.count: 8\n", {"gpu.yaml:3", "already set at", "gpu.yaml:2"});
  expect_bad_file("sm: {count: 4\n", {"gpu.yaml:2", "not valid YAML"});
  expect_bad_file("sm.count=4\n", {"gpu.yaml:1", "key: value"});
  expect_bad_file("sm: &self {sm: *self}\n", {"gpu.yaml:1", "nested too deeply"});
  expect_bad_file("# Nothing\n", {"gpu.yaml sets no key"});
  expect_bad_file("extends: ./gpu.yaml\n", {"gpu.yaml:1", "extends itself"});
  expect_bad_file("energy_table: volt\n", {"gpu.yaml:1", "name is volta"});
  expect_refusal(folder.path(), {}, {"is a folder"});
}

}  // namespace
}  // namespace warpline
