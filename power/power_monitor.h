#pragma once

#include <cstdint>
#include <set>
#include <systemc>
#include <vector>

#include "warpline/core/chip.h"
#include "warpline/core/control_ports.h"
#include "warpline/power/power_config.h"

namespace warpline {

/// How much hardware there is to draw static power.
struct PoweredShape {
  std::uint32_t sm_count = 0;
  std::uint32_t l2_kib = 0;
  std::uint32_t dram_channels = 0;
};

struct PowerSample {
  double start_ns = 0;
  double end_ns = 0;
  double energy_j = 0;
};

/// Turns counters into energy. Dynamic energy goes to the kernel that caused it, however late. Static and clock energy
/// is split equally among the kernels that are running. The rest is unattributed.
///
/// A sample closes at each kernel start and end, at each clock change, and periodically while a kernel runs.
/// Every reading is as of the last one. The monitor is the only caller of Ledger::take_changed().
class PowerMonitor final : public sc_core::sc_module, public KernelMonitor, public ClockControl {
 public:
  PowerMonitor(const sc_core::sc_module_name& name, Chip& chip, const PowerConfig& config, const PoweredShape& shape);

  void kernel_started(const KernelRun& run) override;
  void kernel_finished(const KernelRun& run) override;
  void kernels_aborted() override;
  /// Closes a sample at the old frequency, then tells the timing wheel.
  void request_mhz(Domain domain, double mhz) override;

  /// Closes a sample now.
  void sample();

  [[nodiscard]] double kernel_energy_j(KernelId kernel) const;
  [[nodiscard]] double unattributed_energy_j() const { return kernel_energy_j(kNoKernel); }
  [[nodiscard]] double total_energy_j() const { return total_j_; }
  [[nodiscard]] const PowerSample& last_sample() const { return last_sample_; }

  /// The finished kernels whose counters have grown since they ended, or since the last call.
  std::vector<KernelId> take_late_charges();

 private:
  SC_HAS_PROCESS(PowerMonitor);

  struct Account {
    double dynamic_j = 0;
    double static_j = 0;
    bool finished = false;
  };

  void end_period();
  double charge_dynamic_energy();
  double charge_static_energy(double seconds);

  Chip& chip_;
  const PowerConfig config_;
  const std::uint32_t sm_count_;
  const double idle_w_;
  const sc_core::sc_time period_;
  sc_core::sc_event period_ended_;

  std::vector<Account> accounts_{1};  // By KernelId.
  std::vector<KernelId> running_;
  std::set<KernelId> charged_late_;
  PowerSample last_sample_;
  double total_j_ = 0;
};

}  // namespace warpline
