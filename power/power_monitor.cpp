#include "warpline/power/power_monitor.h"

namespace warpline {

PowerMonitor::PowerMonitor(const sc_core::sc_module_name& name, Chip& chip, const PowerConfig& config,
                           const PoweredShape& shape)
    : sc_module(name),
      chip_(chip),
      config_(config),
      sm_count_(shape.sm_count),
      idle_w_(config.board_w + config.sm_leakage_w * shape.sm_count +
              config.l2_leakage_w_per_mib * shape.l2_kib / kKiB + config.dram_channel_w * shape.dram_channels),
      period_(config.sample_ns, sc_core::SC_NS) {
  SC_METHOD(end_period);
  sensitive << period_ended_;
  dont_initialize();
}

void PowerMonitor::kernel_started(const KernelRun& run) {
  sample();
  running_.push_back(run.id);
  period_ended_.notify(period_);
}

void PowerMonitor::kernel_finished(const KernelRun& run) {
  sample();
  accounts_[run.id].finished = true;
  std::erase(running_, run.id);
  if (running_.empty()) period_ended_.cancel();
}

void PowerMonitor::kernels_aborted() {
  sample();
  running_.clear();
  period_ended_.cancel();
}

void PowerMonitor::request_mhz(Domain domain, double mhz) {
  sample();
  chip_.wheel.request_mhz(domain, mhz);
}

void PowerMonitor::sample() {
  accounts_.resize(chip_.ledger.end());
  const double start_ns = last_sample_.end_ns;
  const double end_ns = now_ns();
  last_sample_ = {start_ns, end_ns, charge_dynamic_energy() + charge_static_energy((end_ns - start_ns) * 1e-9)};
  total_j_ += last_sample_.energy_j;
}

double PowerMonitor::kernel_energy_j(KernelId kernel) const {
  return accounts_.at(kernel).dynamic_j + accounts_.at(kernel).static_j;
}

std::vector<KernelId> PowerMonitor::take_late_charges() {
  std::vector<KernelId> kernels(charged_late_.begin(), charged_late_.end());
  charged_late_.clear();
  return kernels;
}

void PowerMonitor::end_period() {
  sample();
  // Sampling alone must not keep a hung simulation alive.
  if (sc_core::sc_pending_activity()) period_ended_.notify(period_);
}

// Each kernel's energy is worked out afresh from its counters, so it does not depend on where samples fall.
double PowerMonitor::charge_dynamic_energy() {
  double added_j = 0;
  for (const KernelId kernel : chip_.ledger.take_changed()) {
    Account& account = accounts_[kernel];
    const double energy_j = config_.dynamic_energy_j(chip_.ledger.of(kernel));
    added_j += energy_j - account.dynamic_j;
    account.dynamic_j = energy_j;
    if (account.finished) charged_late_.insert(kernel);
  }
  return added_j;
}

double PowerMonitor::charge_static_energy(double seconds) {
  if (running_.empty()) {
    accounts_[kNoKernel].static_j += idle_w_ * seconds;
    return idle_w_ * seconds;
  }
  const double clock_w = config_.sm_clock_pj * sm_count_ * chip_.clock(Domain::core).mhz() * 1e-6;
  const double energy_j = (idle_w_ + clock_w) * seconds;
  for (const KernelId kernel : running_) accounts_[kernel].static_j += energy_j / static_cast<double>(running_.size());
  return energy_j;
}

}  // namespace warpline
