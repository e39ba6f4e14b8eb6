// The power_cap governor, in a loop with a chip that is a formula.
#include <gmock/gmock.h>

#include <cmath>

#include "warpline/power/governors.h"

namespace warpline {
namespace {

/// The parameter is the length of a sample in nanoseconds.
class PowerCapTest : public testing::TestWithParam<double> {
 protected:
  static constexpr Clocks kRequested{1500, 900};

  /// The mean power of some samples of a load that draws `full_w` over 30 at the requested clock.
  double run(int samples, double full_w, double exponent = 2) {
    if (!governor) governor = governors().make("power_cap", setup);
    double sum_w = 0;
    for (int i = 0; i < samples; ++i) {
      const double watts = 30 + full_w * std::pow(clocks.core_mhz / kRequested.core_mhz, exponent);
      const double settled_c = setup.ambient_c + setup.c_per_w * watts;
      temperature_c = std::lerp(settled_c, temperature_c, std::exp(-GetParam() * 1e-9 / setup.time_constant_s));
      clocks = governor->choose({.span_ns = GetParam(),
                                 .power_w = watts,
                                 .temperature_c = temperature_c,
                                 .clocks = clocks,
                                 .requested = kRequested,
                                 .running_kernels = full_w > 0 ? 1U : 0U});
      sum_w += watts;
    }
    return sum_w / samples;
  }
  static int samples_in_us(double microseconds) { return std::max(100.0, microseconds * 1000 / GetParam()); }

  GovernorSetup setup{{100, 100}, {2000, 2000}, "", /*cap_w=*/150, /*limit_c=*/80, 30, 0.1, /*time_constant_s=*/1};
  std::unique_ptr<Governor> governor;
  Clocks clocks = kRequested;
  double temperature_c = 50;
};

INSTANTIATE_TEST_SUITE_P(SampleLengths, PowerCapTest, testing::Values(200, 5000, 100'000));

TEST_P(PowerCapTest, HoldsTheCapFromTheStartHoweverSteeplyPowerGrows) {
  for (const double exponent : {0.5, 1.0, 3.0}) {
    governor.reset();
    clocks = kRequested;
    EXPECT_THAT(run(samples_in_us(500), 220, exponent), testing::AllOf(testing::Gt(146), testing::Lt(150.5)));
    EXPECT_NEAR(clocks.core_mhz, 1500 * std::pow(120.0 / 220, 1 / exponent), 10) << exponent;
    EXPECT_EQ(clocks.memory_mhz, 900);
  }
}

TEST_P(PowerCapTest, GivesALightLoadTheRequestedClockAndNoCredit) {
  run(samples_in_us(500), 220);
  run(samples_in_us(5000), 50);
  EXPECT_EQ(clocks.core_mhz, 1500);
  EXPECT_LT(run(samples_in_us(500), 220), 151);
}

TEST_P(PowerCapTest, RecoversFromALoadThatNoClockCanCap) {
  run(samples_in_us(20'000), 200, /*exponent=*/0);
  EXPECT_EQ(clocks.core_mhz, 100);
  run(samples_in_us(500), 50);
  EXPECT_EQ(clocks.core_mhz, 1500);
}

TEST_P(PowerCapTest, ThrottlesToHoldTheTemperatureAtItsLimit) {
  setup.cap_w = 1000;
  setup.c_per_w = 0.5;  // So 100 W settles at the limit.
  setup.time_constant_s = 1e-3;
  run(samples_in_us(20'000), 220);
  EXPECT_NEAR(temperature_c, 80, 0.1);
  EXPECT_NEAR(run(100, 220), 100, 1);
}

}  // namespace
}  // namespace warpline
