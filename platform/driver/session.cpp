#include "warpline/driver/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "warpline/capture/capturer.h"
#include "warpline/driver/annotator.h"
#include "warpline/driver/call_timer.h"
#include "warpline/driver/host.h"
#include "warpline/report/journal.h"
#include "warpline/report/run_settings.h"
#include "warpline/trace/launch_chooser.h"
#include "warpline/trace/tracer.h"
#include "warpline/wiring/gpu_model.h"

namespace warpline::driver {
namespace {

/// The program's exit handlers would call back into a device that is in the middle of a call.
[[noreturn]] void exit_at_once(FailureKind kind) {
  std::fflush(nullptr);
  std::_Exit(static_cast<int>(kind));
}

/// SystemC prints its reports to stdout, which belongs to the program, and would abort that after a fatal one.
void report_off_stdout(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  using namespace sc_core;
  const bool aborts = (actions & SC_ABORT) != 0;
  if ((actions & SC_DISPLAY) != 0 && !aborts) {
    constexpr std::array kSeverities{"info", "warning", "error", "fatal"};
    fmt::print(stderr, "warpline: {}: {}\n", kSeverities.at(report.get_severity()), describe(report));
  }
  sc_report_handler::default_handler(report, aborts ? sc_actions{SC_THROW} : actions & ~SC_DISPLAY);
}

}  // namespace

Session::Session(std::function<std::unique_ptr<isa::Module>()> recorded_code) : owner_(getpid()) {
  try {
    if (const auto settings = RunSettings::from_environment()) {
      start(*settings, std::move(recorded_code));
      return;
    }
    fmt::print(stderr, "warpline: this program needs a simulated GPU. Start it with: warpline run -- {}\n",
               program_invocation_name);
  } catch (const std::exception& error) {
    const std::string message = fmt::format("cannot start the GPU: {}", describe(error));
    if (journal_) {
      refuse(message);
    } else {
      fmt::print(stderr, "warpline: {}\n", message);
    }
  }
  exit_at_once(FailureKind::input);
}

Session::~Session() = default;

void Session::start(const RunSettings& settings, std::function<std::unique_ptr<isa::Module>()> recorded_code) {
  gpu_name_ = settings.gpu.name;
  journal_ = std::make_unique<Journal>(settings.journal);
  annotator_ = std::make_unique<Annotator>(*journal_);
  call_timer_ = std::make_unique<CallTimer>();
  sc_core::sc_report_handler::set_handler(report_off_stdout);
  GpuOptions gpu_options;
  gpu_options.mode = settings.mode;
  gpu_options.counts_instances = settings.counts_instances;
  gpu_options.threads = settings.threads;
  gpu_options.observer = journal_.get();
  gpu_options.sampled = settings.sampled;
  gpu_options.recorded_code = std::move(recorded_code);
  if (!settings.timed_launches.empty()) {
    timed_launches_ = std::make_unique<LaunchChooser>("--time", settings.timed_launches);
    gpu_options.has_both_modes = true;
    gpu_options.times_launch = [this](const KernelRun& run) {
      return timed_launches_->offer(run, annotator_->ranges_of(run.tag));
    };
  }
  if (!settings.traces.empty()) {
    tracer_ = std::make_shared<Tracer>(settings.traces, settings.gpu, settings.mode, settings.journal.parent_path());
    gpu_options.tracer = tracer_;
  }
  if (!settings.captures.empty()) {
    capturer_ =
        std::make_shared<Capturer>(settings, *journal_, std::bind_front(&Annotator::ranges_of, annotator_.get()));
    gpu_options.launch_watcher = capturer_.get();
  }
  DeviceOptions options{.max_cycles = settings.max_cycles, .listener = this, .has_watchdog = true};
  has_platform_ = settings.platform.has_value();
  if (settings.platform) options.make_platform = platform_from(*settings.platform);
  device_ = std::make_unique<Device>(settings.gpu, gpu_options, options);
}

bool Session::is_inherited() const { return getpid() != owner_; }

void Session::refuse(std::string_view message) { journal_->failed(FailureKind::input, message); }

void Session::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) journal_->warned(message);
}

void Session::close() {
  if (std::exchange(is_closed_, true)) return;
  try {
    device_->close();
  } catch (const Error&) {
    // stopped() has put it in the journal.
  }
  close_traces();
  if (timed_launches_) {
    for (const std::string& warning : timed_launches_->warnings()) journal_->warned(warning);
  }
  journal_->timed_calls(call_timer_->totals(Host::now()));
  end_platform();
  journal_->closed();
}

void Session::close_traces() {
  if (capturer_) capturer_->close();
  if (!tracer_) return;
  for (const std::string& warning : tracer_->close()) journal_->warned(warning);
}

void Session::end_platform() {
  try {
    device_->end_platform();
  } catch (const std::exception& error) {
    journal_->failed(FailureKind::device, "the platform failed as the simulation ended: " + describe(error));
  }
}

void Session::warned(std::string_view message) { warn_once(std::string{message}); }

void Session::raced(std::string_view reason) {
  if (!std::exchange(has_raced_, true)) journal_->raced(reason);
}

std::uint16_t Session::launch_tag() { return annotator_->launch_tag(); }

LaunchTally& Session::launches() { return journal_->launches(); }

void Session::queued(const std::string& mangled_name, double threads) { launches().queued(mangled_name, 1, threads); }

void Session::stopped(const Error& error) {
  journal_->timed_calls(call_timer_->totals(Host::now()));
  const bool spins = error.status() == Status::spin;
  journal_->failed(failure_kind(error), error.what(), spins || error.status() == Status::deadlock);
  // A program that ignores errors could otherwise loop for ever on a result that never comes.
  if (!spins && error.status() != Status::cycle_bound) return;
  close_traces();
  end_platform();
  exit_at_once(FailureKind::device);
}

}  // namespace warpline::driver
