// Slows the core while a kernel mostly waits for DRAM. power.governor_options gives the slow clock in MHz.
//   c++ -shared -fPIC -I build/include/power examples/governor/memory_aware.cpp -o memory_aware.so
#include <string>

#include "warpline/power/governor.h"

namespace {

class MemoryAware final : public warpline::Governor {
 public:
  explicit MemoryAware(double slow_mhz) : slow_mhz_(slow_mhz) {}

  warpline::Clocks choose(const warpline::PowerReading& reading) override {
    constexpr int kBytesPerInstruction = 8;
    const bool waits_for_dram = reading.dram_bytes > kBytesPerInstruction * reading.issued_instructions;
    if (reading.running_kernels == 0 || !waits_for_dram) return reading.requested;
    return {slow_mhz_, reading.requested.memory_mhz};
  }

 private:
  double slow_mhz_;
};

}  // namespace

warpline::Governor* warpline_make_governor(const warpline::GovernorSetup& setup) {
  return new MemoryAware(setup.options.empty() ? 945 : std::stod(setup.options));
}
