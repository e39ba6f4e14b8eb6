// Expressions, and the files in which users define metrics.
#include "metrics_fixture.h"

namespace warpline::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Expressions : public MetricsTest {
 protected:
  /// With six = 6.
  [[nodiscard]] static std::string file_of(const std::string& expression) {
    return "<global><metric name=six expr=6 ></metric>\n<metric name=it expr=\"" + expression + "\"></metric></global>";
  }
  [[nodiscard]] Value evaluate(const std::string& expression) const {
    return value(with_file(file_of(expression)), "it");
  }
  [[nodiscard]] bool needs_instances(const std::string& expression) const {
    return MetricSet(with_file(file_of(expression)), {"it"}).needs_instances();
  }
};

TEST_F(Expressions, FollowPrecedenceAndGroupFromTheLeft) {
  EXPECT_EQ(evaluate("1 + 2 * six"), 13);
  EXPECT_EQ(evaluate(" (1+2)*six "), 18);
  EXPECT_EQ(evaluate("10-six-1"), 3);  // rocprofiler itself would give 5.
  EXPECT_EQ(evaluate("cycles-six+1"), 995);
  EXPECT_EQ(evaluate("1.2e2 / six / 4"), 5);
  EXPECT_EQ(evaluate("2 - -six * .5"), 5);
  EXPECT_EQ(evaluate("greatest(1, cycles, six) + least(cycles, six) + floor(7 / 2) + ceil(cycles / 999)"), 1011);
}

TEST_F(Expressions, ADivisionByZeroIsUnknownRatherThanZeroOrNan) {
  for (const char* text : {"0 / (six - 6)", "1 / (1 / l1_requests)", "0 * (1 / l1_requests)", "1e308 * cycles",
                           "greatest(1, 1 / l1_requests)", "least(1 / l1_requests, 1)"}) {
    EXPECT_EQ(evaluate(text), std::nullopt) << text;
  }
  EXPECT_EQ(evaluate("first_known(1 / l1_requests, six, 7)"), 6);
}

TEST_F(Expressions, UseCountersConfigKeysBuiltInMetricsAndDeviceConstants) {
  count("dram_read_sectors", 10);
  EXPECT_EQ(evaluate("dram_read_sectors + dram__bytes_read.sum + dram_read_bytes"), 650);
  EXPECT_EQ(evaluate("clocks.core_mhz + time_ns"), 1880);
  EXPECT_EQ(evaluate("CU_NUM + SIMD_NUM + MAX_WAVE_SIZE + SE_NUM + XCC_NUM"), 80 + 320 + 32 + 1 + 1);
}

TEST_F(Expressions, RollUpTheFirstInstances) {
  count_by_instance("l1_requests", {5, 9, 1, 4});
  EXPECT_EQ(evaluate("l1_requests[1] * 10 + l1_requests[79]"), 90);
  EXPECT_EQ(evaluate("sum(l1_requests,3)"), 15);
  EXPECT_EQ(evaluate("avr(l1_requests,2)"), 7);
  EXPECT_EQ(evaluate("min(l1_requests,4)"), 1);
  EXPECT_EQ(evaluate("min(l1_requests,5)"), 0);
  EXPECT_EQ(evaluate("max(l1_requests, CU_NUM)"), 9);
  EXPECT_EQ(evaluate("sum(sm__cycles_elapsed, 3)"), 3000);
}

TEST_F(Expressions, OnlyWhatTotalsCannotGiveNeedsInstances) {
  EXPECT_FALSE(needs_instances("sum(l1_requests,80) + avr(l1_requests,80) + sm__cycles_elapsed.max"));
  EXPECT_TRUE(needs_instances("sum(l1_requests,79)"));
  EXPECT_TRUE(needs_instances("sm__cycles_active.max"));
  count("l1_requests", 8);
  EXPECT_EQ(evaluate("l1_requests[0]"), std::nullopt);  // They were not gathered.
}

TEST_F(Expressions, AMistakeNamesItsFileAndLine) {
  const std::string deep = std::string(5000, '(') + "1" + std::string(5000, ')');
  const std::pair<std::string, const char*> cases[] = {
      {"1 +", "expected a number"},
      {"(six", "expected ')'"},
      {"six six", "expected an operator at 'six'"},
      {"six % 2", "expected an operator"},
      {"sqrt(six)", "unknown function sqrt"},
      {"sum(l1_requests)", "sum(COUNTER, INSTANCES)"},
      {"l1_load_hit", "unknown name l1_load_hit. The nearest are l1_load_hits"},
      {"it + 1", "a cycle of definitions: it -> it"},
      {"l1_requests[80]", "from 0 to 79"},
      {"sum(l1_requests,81)", "from 1 to 80"},
      {"max(l1_requests,0)", "from 1 to 80"},
      {"l1_requests[cycles]", "takes a constant"},
      {"six[0]", "six is no counter"},
      {"sm__throughput", "needs a suffix"},
      {deep, "nested too deeply"},
  };
  for (const auto& [expression, message] : cases) {
    EXPECT_THAT(error_in(file_of(expression)), AllOf(HasSubstr("mine.xml:2: "), HasSubstr(message)));
  }
}

using DefinitionFiles = MetricsTest;

TEST_F(DefinitionFiles, FollowRocprofilersDialect) {
  folder.write("parts/more.xml",
               "<shared_expr>\n<metric name=A expr=1 ></metric><metric name=B expr=2 ></metric>\n</shared_expr>");
  const MetricCatalog catalog = with_file(
      "\xEF\xBB\xBF#include \"parts/more.xml\"\r\n#include \"parts/../parts/more.xml\"\r\n"
      "# A \"comment\r\n"
      "<v100 base=\"shared_expr\"><metric name=B expr=20 ></metric></v100>\r\n"
      "<global>\r\n  <metric\r\n name=\"Total\" # <no>\r\n descr=\"A #1 \\\"sum\\\" > 0\"\r\n "
      "expr=A+B+Later\r\n></metric>\r\n"
      "</global><sm_70><metric name=Later expr=300></metric></sm_70>\r\n"
      "<rtx3090><metric name=Later expr=Missing ></metric></rtx3090>");
  EXPECT_EQ(value(catalog, "Total"), 321);
  EXPECT_EQ(catalog.describe("Total").description, "A #1 \"sum\" > 0");
  EXPECT_THAT(catalog.file_names(), ElementsAre("A", "B", "Total", "Later"));
}

TEST_F(DefinitionFiles, WhatNeedsAnotherChipIsLeftAloneUnlessAskedFor) {
  const MetricCatalog catalog = with_file(R"(
    <gfx8><metric name=WAVES block=SQ event=4 ></metric></gfx8>
    <global>
      <metric name=HITS block=TCC event=18 ></metric>
      <metric name=Waves expr=2*WAVES ></metric>
      <metric name=Hits expr=sum(HITS,16)+HITS[3] ></metric>
      <metric name=Double expr=2*cycles ></metric>
    </global>)");
  EXPECT_THAT(MetricSet::for_run(catalog).requested(), ElementsAre("Double"));
  EXPECT_THAT(MetricSet::for_run(catalog, {"all"}).names(), AllOf(Contains("Double"), testing::Not(Contains("Waves"))));
  const auto asking_for = [&](const char* name) {
    return error_of([&] { return MetricSet::for_run(catalog, {name}); });
  };
  EXPECT_THAT(asking_for("Waves"), HasSubstr("Waves needs the counter WAVES, which v100 does not have"));
  EXPECT_THAT(asking_for("Hits"), HasSubstr("needs the counter HITS"));
  EXPECT_THAT(asking_for("WAVES"), AllOf(HasSubstr("only for GPUs other than v100"), HasSubstr("mine.xml:2")));
  EXPECT_THAT(catalog.warnings(), IsEmpty());
  EXPECT_THAT(with_file("<globl><metric name=A expr=1 /></globl>").warnings(),
              ElementsAre(HasSubstr("no metric for v100")));
}

TEST_F(DefinitionFiles, ReplaceEarlierDefinitionsWhereverTheyAreUsed) {
  count("sm_active_cycles", 10);
  const std::string first = folder.write("first.xml", "<global><metric name=inst_executed expr=1 /></global>");
  const std::string second = folder.write("second.xml", R"(<global>
    <metric name=inst_executed expr=70 /> <metric name=dram__bytes_read.sum expr=5 /> <metric name=sm__cycles_active expr=3 />
    </global>)");
  const MetricCatalog catalog(gpu, mode, {first, second});
  EXPECT_EQ(value(catalog, "ipc"), 7);
  EXPECT_EQ(value(catalog, "dram__bytes_read.sum.per_second"), 1e7);
  EXPECT_EQ(value(catalog, "sm__cycles_active"), 3);
  EXPECT_EQ(value(catalog, "sm__cycles_active.sum"), 10);
  EXPECT_EQ(catalog.describe("inst_executed").provider, Provider::nvprof);
  EXPECT_EQ(std::ranges::count(MetricSet::for_run(catalog).names(), "inst_executed"), 1);
}

TEST_F(DefinitionFiles, TakingTheNameOfAnUnlistedHelperLeavesBuiltInMetricsAlone) {
  count("issued_fp32", 10);
  const MetricCatalog catalog = with_file("<global><metric name=all_issued expr=3*inst_issued /></global>");
  EXPECT_EQ(value(catalog, "all_issued"), 30);
  EXPECT_EQ(value(catalog, "inst_executed"), 10);
}

TEST_F(DefinitionFiles, GroupsShareAttributesAndTablesRepeatThem) {
  count("l1_load_sectors", 3);
  count("l2_read_sectors", 5);
  const MetricCatalog catalog = with_file(R"(<global><group unit=byte for="cache | op; l1 | load
                                                                             l2 | read">
    <metric name={cache}_times_{n} expr="{n} * {cache}_{op}_sectors" for="n; 2; 32" /></group></global>)");
  EXPECT_THAT(catalog.file_names(), ElementsAre("l1_times_2", "l1_times_32", "l2_times_2", "l2_times_32"));
  EXPECT_EQ(value(catalog, "l2_times_32"), 160);
  EXPECT_EQ(catalog.describe("l1_times_2").unit, "byte");
}

TEST_F(DefinitionFiles, AMistakeNamesItsFileAndLine) {
  folder.write("loop.xml", "\n#include \"mine.xml\"\n");
  const std::pair<const char*, const char*> cases[] = {
      {"<global>\n<metric name=a expr=b ></metric>\n<metric name=b expr=a ></metric></global>",
       "mine.xml:2: a cycle of definitions: a -> b -> a"},
      {"<global>\n\n<metric name=inst_executed expr=ipc /></global>", "mine.xml:3: a cycle"},
      {"<global>\n<metric name=a\nexpr=nothing ></metric></global>", "mine.xml:3: unknown name nothing"},
      {"<gfx8>\n<metric name=a expr=1+ ></metric></gfx8>", "mine.xml:2: expected a number"},
      {"<global><metric name=a expr=1 /></global>\n<v100><metric name=a expr=1 /></v100>",
       "mine.xml:2: a is already defined"},
      {"<global>\n<metric name=cycles expr=1 /></global>", "mine.xml:2: the name cycles is taken"},
      {"<global>\n<metric name=\"a,b\" expr=1 /></global>", "mine.xml:2: 'a,b' is no name"},
      {"<global>\n<metric name=a exp=1 /></global>", "mine.xml:2: a needs expr"},
      {"<global>\n<metric expr=1 /></global>", "mine.xml:2: a <metric> needs a name"},
      {"<global>\n<metric name=a expr=1 + 2 /></global>", "mine.xml:2: expected KEY=VALUE"},
      {"<global>\n<metric name=a expr=1 >\n</global>", "mine.xml:2: <metric> has no </metric>"},
      {"\n<global><metric name=a expr=1 />", "mine.xml:2: <global> has no </global>"},
      {"<global>\n<metric name=a descr=\"open\n></metric></global>", "mine.xml:2: a quote is not closed"},
      {"<global>\n<metrik name=a expr=1 /></global>", "mine.xml:2: expected <metric>, not <metrik>"},
      {"\n<metric name=a expr=1 ></metric>", "mine.xml:2: a <metric> must be inside a scope"},
      {"\n<v100 base=\"later\"></v100><later></later>", "mine.xml:2: the base later is no earlier scope"},
      {"\n#include \"absent.xml\"", "mine.xml:2: cannot read"},
      {"#include \"loop.xml\"", "loop.xml:2: "},
      {"<global>\n<throughput name=t parts=t /></global>", "mine.xml:2: a cycle"},
      {"<global>\n<counter name=sm__x per=sm peak=1 expr=l2_read_hits /></global>",
       "mine.xml:2: l2_read_hits is counted"},
      {"pmc: SQ_WAVES", "mine.xml:1: expected '<'"},
      {"# Nothing.", "mine.xml defines no metric"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(error_in(text), HasSubstr(message));
}

TEST_F(DefinitionFiles, ALongChainIsAnErrorRatherThanACrash) {
  std::string text = "<global>";
  for (int i = 0; i < 5000; ++i)
    text += "<metric name=m" + std::to_string(i) + " expr=m" + std::to_string(i + 1) + " />";
  EXPECT_THAT(error_in(text + "<metric name=m5000 expr=1 /></global>"), HasSubstr("deep"));
}

TEST_F(DefinitionFiles, TheDefaultListTakesNamesAndDefinitions) {
  const auto with_defaults = [&](const char* text) {
    return MetricCatalog(gpu, mode, {}, folder.write("d.yaml", text));
  };
  const MetricSet set = MetricSet::for_run(with_defaults("twice: 2 * half\nhalf: cycles / 2\nlaunch__sm_count:\n"));
  EXPECT_THAT(set.evaluate(activity), ElementsAre(1000, 500, 80));
  EXPECT_THAT(set.requested(), IsEmpty());
  EXPECT_THAT(error_of([&] { return with_defaults("a: 1\nb: a +\n"); }), HasSubstr("d.yaml:2: expected a number"));
  EXPECT_THAT(error_of([&] { return with_defaults("a: 1\nipk:\n"); }), HasSubstr("d.yaml:2: unknown metric ipk"));
}

TEST_F(DefinitionFiles, AStoredReportNeedsNoneOfTheFiles) {
  const std::string file = folder.write("mine.xml", R"(<gfx8><metric name=W block=SQ event=4 /></gfx8>
    <v100><metric name=Mine expr="2 * from_yaml" unit=x descr="a \"b\" \\ {c}" /><metric name=Amd expr=W /></v100>)");
  const std::string stored =
      MetricCatalog(gpu, mode, {file}, folder.write("d.yaml", "from_yaml: cycles +\n  1\n")).user_definitions();
  std::filesystem::remove(file);
  const MetricCatalog restored = MetricCatalog::restore(gpu, mode, stored);
  EXPECT_EQ(value(restored, "Mine"), 2002);
  EXPECT_EQ(restored.describe("Mine").description, R"(a "b" \ {c})");
  EXPECT_EQ(restored.user_definitions(), stored);
  EXPECT_EQ(built_in().user_definitions(), "");
}

}  // namespace
}  // namespace warpline::test
