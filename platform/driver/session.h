#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "warpline/driver/device.h"
#include "warpline/report/failure.h"

namespace warpline {
class Capturer;
class Journal;
class LaunchChooser;
class LaunchTally;
struct RunSettings;
class Tracer;
}  // namespace warpline

namespace warpline::driver {

class Annotator;
class CallTimer;

/// Whether the error that stopped a device is the input's fault.
inline FailureKind failure_kind(const Error& error) {
  return error.status() == Status::bad_code ? FailureKind::input : FailureKind::device;
}

/// The device of a process that `warpline run` started, with all that it says going to the run's journal.
/// A spin, or reaching the cycle bound, ends the process.
class Session final : private Listener {
 public:
  /// If the process was started any other way, or the GPU cannot be built, says so and exits.
  /// `recorded_code` is for GpuOptions.
  explicit Session(std::function<std::unique_ptr<isa::Module>()> recorded_code = nullptr);
  ~Session() override;

  /// The rest needs a turn at this device.
  [[nodiscard]] Device& device() { return *device_; }
  [[nodiscard]] Annotator& annotator() { return *annotator_; }
  [[nodiscard]] CallTimer& call_timer() { return *call_timer_; }
  /// For a caller that knows its launches in advance.
  [[nodiscard]] LaunchTally& launches();
  [[nodiscard]] const std::string& gpu_name() const { return gpu_name_; }
  /// A user's modules then run, whose library's statics the program's exit destroys.
  [[nodiscard]] bool has_platform() const { return has_platform_; }
  /// Whether close() has ended that platform's simulation.
  [[nodiscard]] bool has_ended() const { return has_platform_ && is_closed_; }
  /// A forked child has a copy of the device, but nowhere to put results.
  [[nodiscard]] bool is_inherited() const;

  /// The program asked for something that cannot be simulated, which fails the run whatever it does next.
  void refuse(std::string_view message);
  void warn_once(const std::string& message);
  /// For the program's exit: finishes the device's work and marks the results as whole.
  void close();

 private:
  void start(const RunSettings& settings, std::function<std::unique_ptr<isa::Module>()> recorded_code);
  void close_traces();
  void end_platform();
  void warned(std::string_view message) override;
  void raced(std::string_view reason) override;
  std::uint16_t launch_tag() override;
  void queued(const std::string& mangled_name, double threads) override;
  void stopped(const Error& error) override;

  int owner_;
  std::string gpu_name_;
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<Annotator> annotator_;
  std::unique_ptr<CallTimer> call_timer_;
  std::shared_ptr<Tracer> tracer_;
  std::unique_ptr<LaunchChooser> timed_launches_;
  std::shared_ptr<Capturer> capturer_;
  std::unique_ptr<Device> device_;
  std::set<std::string> warnings_;
  bool has_raced_ = false;
  bool has_platform_ = false;
  bool is_closed_ = false;
};

}  // namespace warpline::driver
