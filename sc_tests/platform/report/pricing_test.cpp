// From samples in a journal to the energies of a report.
#include "warpline/report/pricing.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "warpline/config/config_file.h"
#include "warpline/report/energy_json.h"
#include "warpline/report/journal.h"
#include "warpline/test_support/config_error.h"
#include "warpline/test_support/scratch_folder.h"

namespace warpline {
namespace {

using nlohmann::json;
using test::is_refused_with;
using testing::ElementsAre;
using testing::FieldsAre;

auto about(double expected) { return testing::DoubleNear(expected, expected * 1e-9); }

/// The board draws 10 W, a flit costs 1 uJ, and nothing else costs anything.
class PricingTest : public testing::Test {
 protected:
  PricingTest() {
    settings.gpu = load_config("v100");
    settings.gpu.power = {.board_w = 10};
    apply_overrides(settings.gpu, {"power.event_pj.noc_flits=1e6"});
    settings.journal = folder.path() / "journal";
    settings.start_journal();
  }

  static Count flits(KernelId kernel, std::uint64_t events) { return {kernel, Counter::noc_flits, events}; }
  static Sample sample(double start_us, double end_us, std::vector<KernelId> running, std::vector<Count> counts = {}) {
    return {start_us * 1000, end_us * 1000, {1000, 877}, std::move(running), std::move(counts)};
  }
  static void finish(Journal& journal, KernelId id, std::uint32_t stream, double start_us, double end_us) {
    const KernelRun run{.id = id,
                        .name = "k",
                        .stream = stream,
                        .grid = {},
                        .block = {},
                        .start_ns = start_us * 1000,
                        .end_ns = end_us * 1000};
    journal.kernel_finished(run, {}, {0, run.end_ns, {}, {}});
  }

  /// Kernel 1 runs from 1 to 4 us, and kernel 2 from 2 to 5. Kernel 3 starts at 6 and never ends.
  void record_process() const {
    Journal journal(settings.journal);
    journal.sampled(sample(0, 1, {}, {flits(kNoKernel, 1)}), false);
    journal.sampled(sample(1, 2, {1}, {flits(1, 20)}), false);
    journal.sampled(sample(2, 3, {1, 2}, {flits(2, 999)}), true);
    journal.progressed({0, 3000, {}, {}}, 0);
    journal.sampled(sample(2, 4, {1, 2}, {flits(1, 2), flits(2, 4)}), false);
    finish(journal, 1, 7, 1, 4);
    journal.sampled(sample(4, 5, {2}, {flits(1, 6)}), false);
    finish(journal, 2, 7, 2, 5);
    journal.sampled(sample(5, 6, {}), false);
    journal.sampled(sample(6, 6, {}, {flits(1, 3)}), false);
    journal.sampled(sample(6, 8, {3}, {flits(kNoKernel, 1), flits(3, 4)}), true);
    journal.progressed({0, 8000, {}, {}}, 0);
  }

  Report report() {
    JournalReader reader(settings.journal);
    reader.catch_up();
    metrics.emplace(MetricSet::for_run({settings.gpu, settings.mode}));
    return {settings, *metrics, reader.record(), {}};
  }

  test::ScratchFolder folder;
  RunSettings settings;
  std::optional<MetricSet> metrics;
};

TEST_F(PricingTest, EachKernelGetsItsEventsAndItsShareOfTheTime) {
  record_process();
  const Report priced = report();
  // Kernel 1 draws 30 W and then 6 W, and 9 uJ that come late add 3 W to both.
  EXPECT_THAT(priced.kernels[0].usage.energy->total(),
              FieldsAre(about(51e-6), about(17), about(9), about(33), about(51e-6 * 3e-6)));
  EXPECT_THAT(priced.kernels[1].usage.energy->total(),
              FieldsAre(about(24e-6), about(8), about(7), about(10), about(24e-6 * 3e-6)));
  EXPECT_THAT(priced.streams.at(7).energy->total(),
              FieldsAre(about(75e-6), about(12.5), about(7), about(33), about(75e-6 * 6e-6)));
  EXPECT_THAT(*priced.usage_of({.annotation = {}, .kernels = {1, 2}}).energy_j, about(75e-6));
  EXPECT_THAT(priced.unattributed[Component::noc], about(6e-6));
  EXPECT_THAT(*priced.totals.unattributed_energy_j, about(46e-6));
  EXPECT_THAT(*priced.totals.energy_j, about(121e-6));
}

TEST_F(PricingTest, ProcessesLieEndToEnd) {
  record_process();
  record_process();
  const Report priced = report();
  ASSERT_EQ(priced.samples.size(), 12U);
  for (std::size_t i = 1; i < 12; ++i) EXPECT_EQ(priced.samples[i].start_ns, priced.samples[i - 1].end_ns);
  EXPECT_THAT(priced.samples[8].running, ElementsAre(3, 4));
  EXPECT_THAT(*priced.kernels[2].usage.energy_j, about(51e-6));
  EXPECT_THAT(*priced.totals.energy_j, about(242e-6));
}

TEST_F(PricingTest, ARunCanBePricedAgainEvenIfPowerWasOff) {
  record_process();
  settings.gpu.power.enabled = false;
  Report priced = report();
  EXPECT_FALSE(priced.totals.energy_j);
  reprice(priced, {"power.board_w=0"});
  EXPECT_THAT(*priced.kernels[0].usage.energy_j, about(31e-6));
  reprice(priced, {"power.event_pj.noc_flits=2e6"});
  EXPECT_THAT(*priced.all_kernels.energy_j, about(70e-6));
  EXPECT_THAT(*priced.totals.energy_j, about(82e-6));

  for (const char* key : {"clocks.core_mhz", "l2.size_kib", "power.sample_ns", "power.cap_w"}) {
    EXPECT_THAT([&] { reprice(priced, {key + std::string("=768")}); }, is_refused_with(key));
  }
  EXPECT_THAT([&] { reprice(priced, {"power.core.mhz=100,1200"}); }, is_refused_with("clocks.core_mhz is 1380"));
  priced.samples.clear();
  EXPECT_THAT([&] { reprice(priced, {}); }, is_refused_with("no samples"));
}

TEST_F(PricingTest, SamplesSurviveJson) {
  record_process();
  const json names(kScalarCounterNames);
  const std::vector<Sample> written = report().samples;
  SampleReader reader;
  for (const Sample& sample : written) reader.read(json::parse(sample_json(sample)));
  const std::vector<Sample> read = SampleReader(reader).finish(names);
  ASSERT_EQ(read.size(), written.size());
  for (std::size_t i = 0; i < read.size(); ++i) {
    const Sample& want = written[i];
    EXPECT_THAT(read[i],
                FieldsAre(want.start_ns, want.end_ns, FieldsAre(1000, 877), want.running, want.counts, testing::_));
  }
  for (const char* row : {"[1,1000,877,[]]", "[9e9,0,877,[]]", "[9e9,1000]", "[9e9,1000,877,[],[1,999,1]]",
                          "[9e9,1000,877,[],[1,2,-1]]", "[9e9,1000,877,[],[1,2]]", "[9e9,1000,877,[],7]", "{}"}) {
    SampleReader further = reader;
    EXPECT_ANY_THROW((further.read(json::parse(row)), further.finish(names))) << row;
  }
}

}  // namespace
}  // namespace warpline
