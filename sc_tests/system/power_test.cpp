#include "system_fixture.h"

namespace warpline::test {
namespace {

using namespace std::chrono_literals;

/// A tenth of a V100, with a DRAM channel for every two SMs.
class PowerTest : public SystemTest {
 protected:
  static constexpr unsigned kBlocks = 64, kBlockThreads = 256, kThreads = kBlocks * kBlockThreads;

  void start_with(std::vector<std::string> overrides) {
    overrides.insert(overrides.end(), {"sm.count=8", "dram.channels=4", "l2.size_kib=512", "power.board_w=1"});
    start("v100", overrides);
    results_ = zeros(kThreads);
  }
  void launch_arithmetic(int rounds = 2048) { launch("stir", {{kBlocks}, {kBlockThreads}}, results_, rounds); }

  [[nodiscard]] double ns_of(KernelId id) const { return kernels.at(id).run.end_ns - kernels.at(id).run.start_ns; }
  [[nodiscard]] double watts_of(KernelId id) const { return kernels.at(id).cost.energy_j.value() / ns_of(id) * 1e9; }

  double register_joules() {
    const std::uint64_t low = device->read_register(WL_REG_ENERGY_NJ_LOW);
    return static_cast<double>(std::uint64_t{device->read_register(WL_REG_ENERGY_NJ_HIGH)} << 32 | low) * 1e-9;
  }

  std::vector<Sample> samples;

 private:
  void sampled(const Sample& sample, bool open) override {
    if (!open && sample.span_ns() > 0) samples.push_back(sample);
  }

  driver::Address results_ = 0;
};

TEST_F(PowerTest, FirmwareReadsPowerEnergyAndTemperature) {
  start_with({"power.thermal.start_c=50", "power.thermal.c_per_w=3", "power.thermal.time_constant_s=0.001"});
  device->advance(20us);
  const double idle_w = device->read_register(WL_REG_POWER_MW) * 1e-3;
  const double before_j = register_joules();
  launch_arithmetic();
  device->advance(50us);
  const double busy_w = device->read_register(WL_REG_POWER_MW) * 1e-3;
  device->synchronize();

  EXPECT_GT(busy_w, 3 * idle_w);
  EXPECT_NEAR(busy_w, watts_of(1), 0.1 * busy_w);
  EXPECT_NEAR(register_joules() - before_j, kernels[1].cost.energy_j.value(), idle_w * 10e-6);
  EXPECT_NEAR(register_joules(), totals_so_far.energy_j.value(), 1e-9);
  const double temperature_c = device->read_register(WL_REG_TEMPERATURE_MC) * 1e-3;
  EXPECT_GT(temperature_c, 52);
  EXPECT_NEAR(temperature_c, samples.back().energy->temperature_c, 0.2);
}

TEST_F(PowerTest, TheEnergyRegisterCarriesIntoItsHighHalf) {
  start_with({"power.sm_leakage_w=100", "power.thermal.time_constant_s=1e9"});
  device->advance(10ms);
  device->synchronize();
  EXPECT_GT(register_joules(), 8);
  EXPECT_NEAR(register_joules(), totals_so_far.energy_j.value(), 1e-9);
}

TEST_F(PowerTest, WithPowerOffThereAreSamplesButNoSensors) {
  start_with({"power.enabled=false"});
  launch_arithmetic(64);
  device->synchronize();
  EXPECT_THROW(std::ignore = device->read_register(WL_REG_POWER_MW), driver::Error);
  ASSERT_FALSE(samples.empty());
  EXPECT_FALSE(samples.back().energy);
  EXPECT_THAT(samples.back().running, testing::ElementsAre(1));
}

TEST_F(PowerTest, ASteadyKernelAndACopyBesideItHaveNoSpike) {
  start_with({});
  constexpr std::size_t kBytes = 256 * kKiB;
  const std::vector<unsigned> host(kBytes / sizeof(unsigned));
  launch("stir", {{kBlocks}, {kBlockThreads}, 0, device->streams().create(/*blocking=*/false)}, zeros(kThreads), 2048);
  [[maybe_unused]] const driver::Address copy = device->upload(host);
  device->synchronize();

  std::uint64_t copied = 0;
  for (const Sample& sample : samples) {
    const double cycles = sample.span_ns() * sample.clocks.core_mhz / 1000;
    EXPECT_LE(sample.count(Counter::sm_active_cycles), config.sm.count * (cycles + 1));
    EXPECT_LE(sample.count(Counter::host_link_bytes), sample.span_ns() * config.command.host_link_gb_per_s + 1);
    copied += sample.running.empty() ? 0 : sample.count(Counter::host_link_bytes);
  }
  EXPECT_GT(copied, kBytes / 2);
}

TEST_F(PowerTest, UnderAGovernorAKernelsCyclesAndTimeAgreeWithItsSamples) {
  start_with({"power.governor=power_cap", "power.cap_w=12"});
  launch_arithmetic();
  device->advance(60us);
  const double throttled_mhz = device->read_register(WL_REG_CORE_KHZ) / 1000.0;
  device->write_register(WL_REG_MEMORY_KHZ, 400'000);
  device->synchronize();

  double core_cycles = 0, memory_cycles = 0, changes = 0;
  for (const Sample& sample : samples) {
    if (sample.running.empty()) continue;
    core_cycles += sample.span_ns() * sample.clocks.core_mhz / 1000;
    memory_cycles += sample.span_ns() * sample.clocks.memory_mhz / 1000;
    ++changes;  // Each may lose a part of a cycle.
  }
  const auto& [run, cost] = kernels[1];
  EXPECT_LT(throttled_mhz, 1200);
  EXPECT_EQ(samples.back().clocks.memory_mhz, 400);
  EXPECT_NEAR(run.end_cycle - run.start_cycle, core_cycles, changes);
  EXPECT_NEAR(cost.counters[Counter::l2_cycles], core_cycles * config.clocks.l2_ratio, changes);
  EXPECT_NEAR(cost.counters[Counter::memory_cycles], memory_cycles, changes);
}

}  // namespace
}  // namespace warpline::test
