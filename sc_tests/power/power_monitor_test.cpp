#include "warpline/power/power_monitor.h"

#include "round_numbers.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::Optional;

PowerConfig table(double sample_ns) {
  PowerConfig config = round_table();
  config.sample_ns = sample_ns;
  config.samples_per_doubling = 1000;
  return config;
}

auto joules(double expected) { return Optional(about(expected)); }

/// The parameter is the sample period in nanoseconds, which must not change any energy.
class PowerMonitorTest : public testing::TestWithParam<double> {
 protected:
  PowerMonitorTest() {
    monitor.on_sample = [this](const Sample& sample, bool open) {
      if (!open && sample.span_ns() > 0) samples.push_back(sample);
    };
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  KernelId start() {
    const KernelId id = chip.ledger.open();
    monitor.kernel_started(run_of(id));
    return id;
  }
  void finish(KernelId id) { monitor.kernel_finished(run_of(id)); }
  void count(KernelId id, Counter counter, std::uint64_t events) { chip.ledger.charge(id)[counter] += events; }

  void pass_us(double microseconds) {
    hardware_busy.notify(microseconds, sc_core::SC_US);
    sc_core::sc_start(microseconds, sc_core::SC_US);
  }

  static KernelRun run_of(KernelId id) {
    KernelRun run;
    run.id = id;
    return run;
  }

  Chip chip{{.core_mhz = 1000}, {}};
  PowerMonitor monitor{"monitor", chip, table(GetParam()), kShape};
  std::vector<Sample> samples;
  sc_core::sc_event hardware_busy;
};

INSTANTIATE_TEST_SUITE_P(SamplePeriods, PowerMonitorTest, testing::Values(70, 1e6));

TEST_P(PowerMonitorTest, KernelsAndIdleTimeAddUpToTheTotal) {
  pass_us(3);
  count(kNoKernel, Counter::dram_write_sectors, 100);
  const KernelId kernel = start();
  pass_us(4);
  count(kernel, Counter::lanes_fp32, 1'000'000);
  pass_us(6);
  finish(kernel);
  pass_us(2);
  monitor.update();

  const double kernel_j = (kIdleW + kClockW) * 10e-6 + 1'000'000 * kFmaJ;
  const double unattributed_j = kIdleW * 5e-6 + 100 * kSectorJ;
  EXPECT_THAT(monitor.kernel_energy_j(kernel), joules(kernel_j));
  EXPECT_THAT(monitor.kernel_energy_j(kNoKernel), joules(unattributed_j));
  EXPECT_THAT(monitor.total_energy_j(), joules(kernel_j + unattributed_j));
}

TEST_P(PowerMonitorTest, OverlappingKernelsShareStaticEnergyAndKeepTheirOwnEvents) {
  const KernelId first = start();
  pass_us(2);
  const KernelId second = start();
  count(first, Counter::lanes_fp32, 3'000'000);
  count(second, Counter::dram_write_sectors, 500);
  pass_us(4);
  finish(first);
  pass_us(1);
  finish(second);

  EXPECT_THAT(monitor.kernel_energy_j(first), joules((kIdleW + kClockW) * (2e-6 + 4e-6 / 2) + 3'000'000 * kFmaJ));
  EXPECT_THAT(monitor.kernel_energy_j(second), joules((kIdleW + kClockW) * (4e-6 / 2 + 1e-6) + 500 * kSectorJ));
  EXPECT_EQ(monitor.kernel_energy_j(kNoKernel), 0);
}

TEST_P(PowerMonitorTest, ALateWriteBackIsChargedToTheKernelThatWrote) {
  const KernelId writer = start();
  count(writer, Counter::lanes_fp32, 1000);
  pass_us(1);
  finish(writer);
  EXPECT_THAT(monitor.take_late_charges(), IsEmpty());

  const KernelId evictor = start();
  count(writer, Counter::dram_write_sectors, 2000);
  pass_us(1);
  finish(evictor);

  EXPECT_THAT(monitor.take_late_charges(), ElementsAre(writer));
  EXPECT_THAT(monitor.take_late_charges(), IsEmpty());
  EXPECT_THAT(monitor.kernel_energy_j(writer), joules((kIdleW + kClockW) * 1e-6 + 1000 * kFmaJ + 2000 * kSectorJ));
  EXPECT_THAT(monitor.kernel_energy_j(evictor), joules((kIdleW + kClockW) * 1e-6));
}

TEST_P(PowerMonitorTest, ClockEnergyFollowsAChangeOfFrequency) {
  const KernelId kernel = start();
  pass_us(3);
  monitor.request_mhz(Domain::core, 500);
  pass_us(4);
  finish(kernel);

  EXPECT_THAT(monitor.kernel_energy_j(kernel), joules(kIdleW * 7e-6 + kClockW * 3e-6 + kClockW / 2 * 4e-6));
}

TEST_P(PowerMonitorTest, AnAbortedKernelIsChargedNoFurther) {
  const KernelId kernel = start();
  pass_us(1);
  monitor.kernels_aborted();
  pass_us(5);
  monitor.update();

  EXPECT_THAT(monitor.kernel_energy_j(kernel), joules((kIdleW + kClockW) * 1e-6));
  EXPECT_THAT(monitor.kernel_energy_j(kNoKernel), joules(kIdleW * 5e-6));
}

TEST_P(PowerMonitorTest, SamplesPeriodicallyUntilTheHardwareFallsSilent) {
  const double period_ns = GetParam();
  start();
  hardware_busy.notify(2.5 * period_ns, sc_core::SC_NS);
  sc_core::sc_start();

  ASSERT_EQ(samples.size(), 3U);
  EXPECT_DOUBLE_EQ(samples.back().start_ns, 2 * period_ns);
  EXPECT_DOUBLE_EQ(samples.back().end_ns, 3 * period_ns);
  EXPECT_THAT(samples.back().energy->joules.total(), about((kIdleW + kClockW) * period_ns * 1e-9));
}

TEST_P(PowerMonitorTest, SamplesGrowLongerInALongRun) {
  start();
  pass_us((1000 + 2000 + 4000 + 8) * GetParam() / 1000 + 0.001);
  ASSERT_EQ(samples.size(), 3001U);
  EXPECT_THAT(samples.back().span_ns(), about(8 * GetParam()));
}

TEST_P(PowerMonitorTest, IdleTimeIsOneSampleHoweverOftenItIsRead) {
  for (int i = 1; i <= 5; ++i) {
    count(kNoKernel, Counter::dram_write_sectors, 1'000'000);
    pass_us(2000);
    monitor.update();
    EXPECT_THAT(monitor.read_sensors(),
                FieldsAre(about(kIdleW + 0.5), about(i * (kIdleW + 0.5) * 2e-3), testing::DoubleNear(60, 1e-6)));
  }
  start();
  ASSERT_EQ(samples.size(), 1U);
  EXPECT_THAT(samples[0].counts, ElementsAre(Count{kNoKernel, Counter::dram_write_sectors, 5'000'000}));
}

}  // namespace
}  // namespace warpline::test
