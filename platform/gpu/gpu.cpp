#include "warpline/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <map>
#include <stdexcept>

#include "warpline/config/config_file.h"
#include "warpline/core/float_environment.h"
#include "warpline/gpu/recorder.h"
#include "warpline/report/folders.h"
#include "warpline/report/writers.h"
#include "warpline/snapshot/snapshot.h"
#include "warpline/trace/tracer.h"
#include "warpline/views/views.h"
#include "warpline/wiring/gpu_model.h"

namespace warpline {
namespace {

constexpr double kMaxAccessNs = 1e9;

double access_ns_of(const Settings& settings) {
  if (settings.access_ns >= 0 && settings.access_ns <= kMaxAccessNs) return settings.access_ns;
  throw ConfigError(fmt::format("access_ns is {}, but must be from 0 to {}", settings.access_ns, kMaxAccessNs));
}

MetricSet metrics_of(const Settings& settings, const GpuConfig& config, Mode mode) {
  const MetricCatalog catalog(config, mode, {settings.metrics_files.begin(), settings.metrics_files.end()});
  return choose_metrics(catalog, settings.metrics);
}

/// It is there even with nothing to write, as sc_trace() comes only after the sockets are bound.
std::shared_ptr<Tracer> tracer_of(const Settings& settings, const GpuConfig& config, const std::string& name) {
  const std::string folder = settings.trace_folder.empty() ? "warpline-out/" + name : settings.trace_folder;
  parse_traces(settings.trace, config, Mode::timed);  // A mistake must leave the folder as it is.
  if (!settings.trace.empty()) std::filesystem::create_directories(folder);
  if (!settings.trace.empty() || (!settings.trace_folder.empty() && std::filesystem::exists(folder)))
    set_aside(finished_traces(folder), folder);
  return std::make_shared<Tracer>(settings.trace, config, Mode::timed, folder);
}

/// Tells a file from one that has taken its place.
using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

Stamp stamp_of(const std::filesystem::path& file) { return {last_write_time(file), file_size(file)}; }

}  // namespace

Settings settings_in(const std::string& snapshot) {
  const DefaultFloatEnvironment environment;
  Settings settings;
  try {
    settings.set = snapshot::overrides_in(snapshot);
    for (const std::string& gpu : shipped_gpus()) {  // For the keys that came after the snapshot's release.
      if (std::ranges::count(settings.set, "name=" + gpu) != 0) settings.gpu = gpu;
    }
  } catch (const std::exception& error) {
    SC_REPORT_ERROR("warpline/snapshot", fmt::format("cannot read {}: {}", snapshot, error.what()).c_str());
  }
  return settings;
}

struct GpuBase::Inside {
  Inside(const sc_core::sc_object& gpu, const Settings& settings)
      : messages(gpu),
        config(load_config(settings.gpu, settings.set)),
        timed_metrics(metrics_of(settings, config, Mode::timed)),
        functional_metrics(metrics_of(settings, config, Mode::functional)),
        views(choose_views(settings.views)),
        tracer(tracer_of(settings, config, gpu.name())),
        is_sampled(settings.sampled),
        model("model", config, options_of(settings)) {
    for (const std::string& warning : timed_metrics.catalog().warnings()) messages.warning("settings", warning);
  }

  GpuOptions options_of(const Settings& settings) {
    GpuOptions options;
    options.mode = settings.mode;
    options.has_both_modes = true;
    options.sampled = is_sampled;
    options.observer = &recorder;
    options.listener = &recorder;
    options.counts_instances = timed_metrics.needs_instances();
    options.threads = settings.threads;
    options.access_ns = access_ns_of(settings);
    options.tracer = tracer;
    options.parts = settings.parts;
    return options;
  }

  /// It is a functional one unless there is timing to show.
  Report report(const std::string& command) {
    model.publish_results();
    const bool timed =
        recorder.has_run(Mode::timed) || (!recorder.has_run(Mode::functional) && model.mode() == Mode::timed);
    RunSettings settings;
    settings.gpu = config;
    settings.mode = timed ? Mode::timed : Mode::functional;
    settings.sampled = timed && is_sampled;
    return recorder.report(settings, timed ? timed_metrics : functional_metrics, command);
  }

  /// A report holds all that this GPU's last one did, so only that one may be replaced.
  void write(const Report& latest, const std::filesystem::path& folder) {
    make_folder(folder);
    const std::filesystem::path record = canonical(folder) / kRecordFile;
    const auto own = own_records.find(record);
    if (own != own_records.end() && exists(record) && own->second == stamp_of(record)) {
      remove_views(folder);  // The earlier record stays until the new one is whole.
    } else {
      set_aside(reports_in(folder), folder);
    }
    write_record(latest, folder);
    own_records[record] = stamp_of(record);
    write_views(latest, views, folder);
  }

  /// Calls `work` with what a snapshot needs.
  template <typename Work>
  void between_kernels(const char* verb, const std::string& path, const Work& work) {
    const DefaultFloatEnvironment environment;
    try {
      if (const char* busy = model.work_under_way()) {
        throw std::runtime_error(fmt::format("{}. Call wait_until_between_kernels() first", busy));
      }
      work(snapshot::Subject{config, model.memory(), std::bind_front(&GpuModel::keep_state, &model)});
    } catch (const std::exception& error) {
      messages.error("snapshot", fmt::format("cannot {} {}: {}", verb, path, error.what()));
    }
  }

  const Messages messages;
  const GpuConfig config;
  const MetricSet timed_metrics;
  const MetricSet functional_metrics;
  const Views views;
  const std::shared_ptr<Tracer> tracer;
  const bool is_sampled;
  std::map<std::filesystem::path, Stamp> own_records;
  Recorder recorder{messages};
  GpuModel model;
  sc_core::sc_signal<bool> unused_interrupt{"unused_interrupt"};
  sc_core::sc_signal<bool> unused_reset{"unused_reset"};
};

GpuBase::GpuBase(const sc_core::sc_module_name& name, const Settings& settings) : sc_module(name) {
  const DefaultFloatEnvironment environment;
  try {
    inside_ = std::make_unique<Inside>(*this, settings);
  } catch (const sc_core::sc_report&) {
    throw;
  } catch (const std::exception& error) {
    Messages(*this).error("settings", error.what());
    throw;  // There is no GPU to go on with, whatever the handler did.
  }
  inside_->model.interrupt.bind(interrupt);
  inside_->model.reset.bind(reset);
}

GpuBase::~GpuBase() {
  try {
    if (sc_core::sc_start_of_simulation_invoked()) GpuBase::end_of_simulation();
  } catch (const sc_core::sc_report&) {
    // The user's handler throws on warnings, which a destructor cannot.
  }
}

Mode GpuBase::mode() const { return inside_->model.mode(); }

void GpuBase::set_mode(Mode mode) { inside_->model.set_mode(mode); }

void GpuBase::write_reports(const std::string& folder) {
  const DefaultFloatEnvironment environment;
  try {
    inside_->write(inside_->report(name()), folder);
  } catch (const std::exception& error) {
    inside_->messages.error("reports", error.what());
  }
}

void GpuBase::add_signals_to(sc_core::sc_trace_file& file, const std::string& name) const {
  if (sc_core::sc_is_running())
    return inside_->messages.error("trace", "sc_trace() must come before the simulation starts");
  inside_->tracer->add_signals_to(file, name);
}

void GpuBase::end_of_simulation() {
  for (const std::string& warning : inside_->tracer->close()) inside_->messages.warning("trace", warning);
}

bool GpuBase::is_between_kernels() const { return inside_->model.work_under_way() == nullptr; }

void GpuBase::wait_until_between_kernels(Hold hold) {
  inside_->model.wait_until_between_kernels(hold == Hold::streams);
}

void GpuBase::save(const std::string& path) {
  inside_->between_kernels("save", path, [&](const snapshot::Subject& gpu) { snapshot::save(path, gpu); });
}

void GpuBase::restore(const std::string& path) {
  inside_->between_kernels("restore", path, [&](const snapshot::Subject& gpu) {
    snapshot::restore(path, gpu);
    inside_->recorder.start_anew(inside_->model.outset());
    inside_->own_records.clear();
  });
}

tlm::tlm_target_socket<>& GpuBase::inner_registers() { return inside_->model.registers; }

tlm::tlm_initiator_socket<>& GpuBase::inner_dma() { return inside_->model.dma; }

void GpuBase::before_end_of_elaboration() {
  if (interrupt.bind_count() == 0) interrupt.bind(inside_->unused_interrupt);
  if (reset.bind_count() == 0) reset.bind(inside_->unused_reset);
}

}  // namespace warpline
