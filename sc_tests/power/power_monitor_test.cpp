#include "warpline/power/power_monitor.h"

#include <gmock/gmock.h>

namespace warpline {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr double kIdleW = 10 + 4 * 0.5 + 2 * 1.5 + 8 * 0.625;  // 20 W.
constexpr double kClockW = 4 * 250e-12 * 1000e6;               // 1 W at 1000 MHz.
constexpr double kFmaJ = 5e-12;
constexpr double kSectorJ = 1000e-12;

PowerConfig table(double sample_ns) {
  PowerConfig config{.sample_ns = sample_ns,
                     .board_w = 10,
                     .sm_leakage_w = 0.5,
                     .l2_leakage_w_per_mib = 1.5,
                     .dram_channel_w = 0.625,
                     .sm_clock_pj = 250};
  config.event_pj[static_cast<std::size_t>(Counter::lanes_fp32)] = 5;
  config.event_pj[static_cast<std::size_t>(Counter::dram_write_sectors)] = 1000;
  return config;
}

auto joules(double expected) { return testing::DoubleNear(expected, expected * 1e-9); }

/// The parameter is the sample period in nanoseconds, which must not change any energy.
class PowerMonitorTest : public testing::TestWithParam<double> {
 protected:
  PowerMonitorTest() { sc_core::sc_start(sc_core::SC_ZERO_TIME); }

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
  PowerMonitor monitor{"monitor", chip, table(GetParam()), {.sm_count = 4, .l2_kib = 2048, .dram_channels = 8}};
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
  monitor.sample();

  const double kernel_j = (kIdleW + kClockW) * 10e-6 + 1'000'000 * kFmaJ;
  const double unattributed_j = kIdleW * 5e-6 + 100 * kSectorJ;
  EXPECT_THAT(monitor.kernel_energy_j(kernel), joules(kernel_j));
  EXPECT_THAT(monitor.unattributed_energy_j(), joules(unattributed_j));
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
  EXPECT_EQ(monitor.unattributed_energy_j(), 0);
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
  monitor.sample();

  EXPECT_THAT(monitor.kernel_energy_j(kernel), joules((kIdleW + kClockW) * 1e-6));
  EXPECT_THAT(monitor.unattributed_energy_j(), joules(kIdleW * 5e-6));
}

TEST_P(PowerMonitorTest, SamplesPeriodicallyUntilTheHardwareFallsSilent) {
  const double period_ns = GetParam();
  start();
  hardware_busy.notify(2.5 * period_ns, sc_core::SC_NS);
  sc_core::sc_start();

  EXPECT_DOUBLE_EQ(monitor.last_sample().start_ns, 2 * period_ns);
  EXPECT_DOUBLE_EQ(monitor.last_sample().end_ns, 3 * period_ns);
  EXPECT_THAT(monitor.last_sample().energy_j, joules((kIdleW + kClockW) * period_ns * 1e-9));
}

}  // namespace
}  // namespace warpline
