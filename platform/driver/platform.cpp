#include "warpline/driver/platform.h"

#include <optional>
#include <systemc>

#include "warpline/command/suspicion.h"
#include "warpline/driver/host.h"
#include "warpline/driver/host_memory.h"
#include "warpline/driver/platform_library.h"
#include "warpline/wiring/gpu_model.h"

namespace warpline::driver {
namespace {

class Computer final : public sc_core::sc_module, public Platform {
 public:
  Computer(const sc_core::sc_module_name& name, Host& host, const GpuConfig& config, GpuOptions options,
           const PlatformChoice* choice)
      : sc_module(name) {
    if (choice != nullptr) options.parts = library_.emplace(*choice, config, interrupt_, reset_).parts;
    if (options.mode == Mode::functional && !options.parts.empty()) {
      throw ConfigError("the platform has parts for the memory system, and --mode functional has no memory system");
    }
    GpuModel& gpu = gpu_.emplace("gpu", config, options);
    if (library_) {
      library_->join({host.registers, gpu.registers}, {gpu.dma, memory_.socket});
    } else {
      host.registers.bind(gpu.registers);
      gpu.dma.bind(memory_.socket);
    }
    gpu.interrupt.bind(interrupt_);
    host.interrupt.bind(interrupt_);
    host.reset.bind(reset_);
    gpu.reset.bind(reset_);
  }

  void publish_results() override { gpu_->publish_results(); }

  // A user's clock or refresh may never stop.
  [[nodiscard]] bool is_still() const override {
    return !sc_core::sc_pending_activity() || (library_ && library_->is_quiet() && gpu_->is_at_rest());
  }

  // A user's module may write to memory at any time.
  [[nodiscard]] Suspicion look_for_hang(bool afresh) override {
    return library_ ? Suspicion{} : gpu_->look_for_hang(afresh);
  }

  [[nodiscard]] unsigned threads() const override { return gpu_->threads(); }

  void end() override {
    if (!library_) return;
    sc_core::sc_report_handler::set_actions("/OSCI/SystemC", sc_core::SC_INFO, sc_core::SC_DO_NOTHING);  // "Stopped".
    if (sc_core::sc_get_status() != sc_core::SC_STOPPED) sc_core::sc_stop();
    gpu_->remove_parts();
    library_->remove_modules();
  }

 private:
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
  sc_core::sc_signal<bool> reset_{"reset"};
  HostMemory memory_{"host_memory"};
  std::optional<PlatformLibrary> library_;
  std::optional<GpuModel> gpu_;
};

}  // namespace

std::unique_ptr<Platform> make_default_platform(Host& host, const GpuConfig& config, const GpuOptions& options) {
  return std::make_unique<Computer>("platform", host, config, options, nullptr);
}

PlatformFactory platform_from(const PlatformChoice& choice) {
  return [choice](Host& host, const GpuConfig& config, const GpuOptions& options) {
    return std::make_unique<Computer>("platform", host, config, options, &choice);
  };
}

}  // namespace warpline::driver
