#pragma once

#include <functional>
#include <memory>
#include <systemc>
#include <tlm>

#include "warpline/config/gpu_config.h"
#include "warpline/core/types.h"
#include "warpline/parts.h"
#include "warpline/report/results.h"
#include "warpline/wiring/outset.h"

namespace warpline {

class AddressSpace;
class DeviceListener;
class LaunchWatcher;
struct Suspicion;
class Tracer;

struct GpuOptions {
  Mode mode = Mode::timed;
  ResultObserver* observer = nullptr;
  std::shared_ptr<Tracer> tracer = nullptr;
  /// Whether the observer gets counts by SM, slice and so on too.
  bool counts_instances = false;
  Parts parts = {};
  /// Builds the other mode's SMs too, so that the mode can change between kernels.
  bool has_both_modes = false;
  double access_ns = 0;  // Of the register socket.
  DeviceListener* listener = nullptr;
  LaunchWatcher* launch_watcher = nullptr;
  /// Of a timed kernel, times only enough to estimate the rest.
  bool sampled = false;
  /// If set, the launches that it refuses are functional. That needs has_both_modes. It may be asked more than once.
  std::function<bool(const KernelRun&)> times_launch = nullptr;
  unsigned threads = 1;  // Of the host. No result depends on it.
  /// If set, it gives every module that software loads, in place of the PTX front end. Such code has no data, so copies
  /// only take their time. Software cannot ask for this: it is for whoever builds the GPU to decide.
  std::function<std::unique_ptr<isa::Module>()> recorded_code = nullptr;
};

/// A whole GPU. Software drives it through `registers`, as warpline/command/device_interface.h describes.
class GpuModel final : public sc_core::sc_module {
 public:
  tlm::tlm_target_socket<> registers{"registers"};
  tlm::tlm_initiator_socket<> dma{"dma"};
  sc_core::sc_out<bool> interrupt{"interrupt"};
  sc_core::sc_in<bool> reset{"reset"};

  GpuModel(const sc_core::sc_module_name& name, const GpuConfig& config, const GpuOptions& options = {});
  ~GpuModel() override;

  /// Brings the observer up to the present: the totals, and what finished kernels have cost since they ended.
  /// It changes nothing in the simulation.
  void publish_results();

  [[nodiscard]] Mode mode() const;
  /// As WL_REG_MODE does. It needs GpuOptions::has_both_modes.
  void set_mode(Mode mode);

  /// Whether nothing in it will happen until software acts, whatever clocks a user's modules keep running.
  [[nodiscard]] bool is_at_rest() const;
  /// As SpinWatch::look().
  [[nodiscard]] Suspicion look_for_hang(bool afresh);
  /// The threads that simulate, the caller's included.
  [[nodiscard]] unsigned threads() const;
  /// Destroys a user's modules, after which the simulation cannot go on.
  void remove_parts();

  // For snapshots.

  /// Null between kernels, which is when state can be kept.
  [[nodiscard]] const char* work_under_way() const;
  void wait_until_between_kernels(bool holds_streams);
  [[nodiscard]] AddressSpace& memory();
  void keep_state(const State& state);
  [[nodiscard]] Outset outset() const;

 private:
  struct Inside;
  std::unique_ptr<Inside> inside_;
};

}  // namespace warpline
