#include <gmock/gmock.h>

#include "warpline/config/config_file.h"
#include "warpline/config/parameter_table.h"
#include "warpline/test_support/scratch_folder.h"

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
