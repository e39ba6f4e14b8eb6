#include "warpline/wiring/gpu_model.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "warpline/command/command_processor.h"
#include "warpline/command/spin_watch.h"
#include "warpline/core/state.h"
#include "warpline/gcn/gcn.h"
#include "warpline/noc/routes.h"
#include "warpline/power/power_monitor.h"
#include "warpline/power/replaced_parts.h"
#include "warpline/ptx/ptx.h"
#include "warpline/sm/functional_sm.h"
#include "warpline/sm/sm.h"
#include "warpline/trace/tracer.h"
#include "warpline/wiring/memory_system.h"
#include "warpline/wiring/result_publisher.h"
#include "warpline/wiring/sampler_setup.h"

namespace warpline {
namespace {

DeviceShape shape_of(const GpuConfig& config) {
  return {.compute_capability = config.compute_capability,
          .sm_count = config.sm.count,
          .sm = config.sm.resources,
          .l2_kib = config.l2.size_kib,
          .memory_bus_bits = config.dram.channels * config.dram.bus_bits,
          .dram_bytes_per_cycle = config.dram.peak_bytes_per_cycle(),
          .singles_per_double = static_cast<std::uint32_t>(
              std::ceil(config.sm.unit(isa::Unit::fp32).lanes / config.sm.unit(isa::Unit::fp64).lanes))};
}

/// An L2 in front of shared memory cannot know what the host has written.
GpuConfig as_built(GpuConfig config) {
  config.l2.flush_before_kernel |= config.memory.shared;
  return config;
}

MemorySketch sketch_of(const GpuConfig& config) {
  const double core_mhz = config.clocks.core_mhz;
  const double hit_cycles = config.l1.latency + config.sm.write_back_latency;
  const NocExtent noc = noc_extent(config.noc, config.sm.count, config.dram.channels * config.l2.slices_per_channel);
  const double noc_cycles = 2 * config.noc.latency + noc.mean_hops * config.noc.hop_latency;
  const double l2_cycles = noc_cycles / config.clocks.noc_ratio + config.l2.latency / config.clocks.l2_ratio;
  const double mb_per_s = config.memory.shared ? 1000 * config.command.host_link_gb_per_s
                                               : config.dram.peak_bytes_per_cycle() * config.clocks.memory_mhz;
  return {.hit_cycles = hit_cycles,
          .miss_cycles = hit_cycles + l2_cycles + config.dram.latency_ns * core_mhz / 1000,
          .bytes_per_cycle = mb_per_s / core_mhz};
}

CodeLoader loader_of(const GpuConfig& config, const GpuOptions& gpu) {
  if (gpu.recorded_code) return [give = gpu.recorded_code](std::string_view, const std::string&) { return give(); };
  if (config.runs_gcn()) return [](std::string_view code, const std::string& name) { return gcn::load(code, name); };
  const ptx::Options options{.lower = config.lower_ptx, .objection_to = [sm = config.sm](isa::MatrixFormat format) {
                               return sm.objection_to(format);
                             }};
  return [options](std::string_view code, const std::string& name) { return ptx::load(code, name, options); };
}

}  // namespace

struct GpuModel::Inside {
  Inside(const GpuConfig& config, const GpuOptions& options)
      : tracer(options.tracer),
        chip(config.clocks, config.memory),
        command("command", chip, config.command, shape_of(config), loader_of(config, options),
                {options.mode, options.has_both_modes, options.access_ns, options.listener, options.launch_watcher}) {
    if (command.dispatcher().can_run(Mode::timed)) {
      if (options.counts_instances) chip.ledger.keep_instances();
      build_timed_sms(config, options);
    }
    if (command.dispatcher().can_run(Mode::functional)) build_functional_sms(config);
    if (options.sampled && memory) {
      sampler.emplace(chip, sampler_setup(config, sketch_of(config), *memory, options.counts_instances));
      command.dispatcher().sample_with(*sampler);
    }
    command.dispatcher().times_launch = options.times_launch;
    command.copy_engines().copies_data = !options.recorded_code;
    build_monitors(config, options);
  }

  void build_timed_sms(const GpuConfig& config, const GpuOptions& options) {
    memory.emplace(chip, config, options, command);
    const auto add_cache = [&](auto& cache) {
      command.caches.bind(cache);
      if (config.l2.flush_before_kernel) command.dispatcher().monitors.bind(cache);
    };
    for (L2Slice& slice : memory->l2()) add_cache(slice);
    if (config.l2.keeps_copies && !config.l2.flush_before_kernel && !memory->l2().empty()) {
      command.copy_engines().on_written = std::bind_front(&MemorySystem::keep_in_l2, &*memory);
    }
    if (foreign_parts() != nullptr) add_cache(*foreign_parts());
    if (options.observer != nullptr) options.observer->parts_replaced(memory->replaced());
    for (unsigned i = 0; i < config.sm.count; ++i) {
      Sm& sm = sms.emplace_back(numbered("sm", i).c_str(), memory->island_of_sm(i), config.sm, i);
      command.dispatcher().to_sm(i).bind(sm.from_dispatcher);
      sm.to_l1().bind(memory->from_sm(i));
    }
  }

  void build_functional_sms(const GpuConfig& config) {
    for (unsigned i = 0; i < config.sm.count; ++i) {
      FunctionalSm& sm =
          functional_sms.emplace_back(numbered("functional_sm", i).c_str(), chip, config.sm, sketch_of(config), i);
      command.dispatcher().to_sm(i, Mode::functional).bind(sm.from_dispatcher);
    }
  }

  void build_monitors(const GpuConfig& config, const GpuOptions& options) {
    if (command.dispatcher().can_run(Mode::timed)) {
      power.emplace("power", chip, leaving_out(config.power, memory->replaced()), config.powered_shape());
      power->accruals.bind(command.dispatcher());
      power->accruals.bind(command.copy_engines().counts);
      command.copy_engines().pace.bind(*power);
      if (config.power.enabled) command.sensors.bind(*power);
      command.dispatcher().monitors.bind(*power);
      command.clocks.bind(*power);
    } else {
      command.clocks.bind(chip.wheel);
    }
    if (options.observer != nullptr) {
      publisher.emplace(chip, command.dispatcher(), power ? &*power : nullptr, *options.observer);
      command.dispatcher().monitors.bind(*publisher);
      if (power) power->on_sample = std::bind_front(&ResultObserver::sampled, options.observer);
      command.copy_engines().on_finished = std::bind_front(&ResultObserver::transfer_finished, options.observer);
    }
  }

  [[nodiscard]] foreign::ForeignParts* foreign_parts() const { return memory ? memory->foreign() : nullptr; }

  void attach_tracer(GpuModel& gpu) {
    tracer->attach({gpu, chip, gpu.interrupt, gpu.reset});
    gpu.registers.bind(tracer->register_tap().in);
    tracer->register_tap().out.bind(command.registers);
    command.dma.bind(tracer->dma_tap().in);
    tracer->dma_tap().out.bind(gpu.dma);
    command.dma.on_direct_access = std::bind_front(&SocketTap::show_direct_access, &tracer->dma_tap());
    command.dispatcher().monitors.bind(*tracer);
    for (Sm& sm : sms) {
      if (tracer->wants_issues()) sm.show_issues_to(*tracer);
    }
    if (!power) return;
    power->on_sample = [this, publish = power->on_sample](const Sample& sample, bool open) {
      publish(sample, open);
      if (!open) tracer->sampled(sample);
    };
  }

  std::shared_ptr<Tracer> tracer;
  Chip chip;
  CommandProcessor command;
  SpinWatch spin_watch{command, chip.memory};
  std::optional<MemorySystem> memory;
  std::deque<Sm> sms;
  std::deque<FunctionalSm> functional_sms;
  std::optional<Sampler> sampler;
  std::optional<PowerMonitor> power;
  std::optional<ResultPublisher> publisher;
};

GpuModel::GpuModel(const sc_core::sc_module_name& name, const GpuConfig& config, const GpuOptions& options)
    : sc_module(name), inside_(std::make_unique<Inside>(as_built(config), options)) {
  if (options.tracer) {
    inside_->attach_tracer(*this);
  } else {
    registers.bind(inside_->command.registers);
    inside_->command.dma.bind(dma);
  }
  inside_->command.interrupt.bind(interrupt);
  inside_->command.reset.bind(reset);
}

GpuModel::~GpuModel() = default;

bool GpuModel::is_at_rest() const {
  const foreign::ForeignParts* parts = inside_->foreign_parts();
  return inside_->chip.wheel.is_idle() && inside_->command.is_waiting() && (parts == nullptr || parts->is_quiet());
}

Suspicion GpuModel::look_for_hang(bool afresh) { return inside_->spin_watch.look(afresh); }

unsigned GpuModel::threads() const { return inside_->chip.windows.threads(); }

void GpuModel::remove_parts() {
  if (foreign::ForeignParts* parts = inside_->foreign_parts()) parts->remove();
}

void GpuModel::publish_results() {
  if (inside_->publisher) inside_->publisher->publish();
}

Mode GpuModel::mode() const { return inside_->command.mode(); }

void GpuModel::set_mode(Mode mode) { inside_->command.set_mode(mode); }

const char* GpuModel::work_under_way() const {
  if (const char* work = inside_->command.work_under_way()) return work;
  const foreign::ForeignParts* parts = inside_->foreign_parts();
  return parts == nullptr || parts->is_quiet() ? nullptr : "a part of your own has yet to answer";
}

void GpuModel::wait_until_between_kernels(bool holds_streams) {
  inside_->command.wait_for_moment([this] { return work_under_way() == nullptr; }, holds_streams);
}

AddressSpace& GpuModel::memory() { return inside_->chip.memory; }

void GpuModel::keep_state(const State& state) {
  Inside& gpu = *inside_;
  gpu.chip.wheel.keep_state(state.section("time"));
  gpu.chip.windows.keep_state(state);
  gpu.chip.ledger.keep_state(state.section("ledger"));
  gpu.command.keep_state(state.section("command"));
  if (gpu.memory) gpu.memory->keep_state(state);
  state.keep_sections("sm", gpu.sms);
  state.keep_sections("functional_sm", gpu.functional_sms);
  if (gpu.sampler) gpu.sampler->keep_state(state);
  if (gpu.power) gpu.power->keep_state(state.section("power"));
  if (gpu.publisher) gpu.publisher->keep_state(state);
}

Outset GpuModel::outset() const {
  Clock& core = inside_->chip.clock(Domain::core);
  const double now_ns = inside_->chip.wheel.now_ns();
  Outset outset{.time_ns = now_ns, .fault = inside_->command.fault()};
  if (inside_->power) {
    const PowerMonitor::SampleStart start = inside_->power->open_sample_start();
    outset = {0, start.time_ns, start.energy_j, start.temperature_c, outset.fault};
  }
  outset.cycle = core.now() - std::min<Cycle>(core.now(), (now_ns - outset.time_ns) * core.mhz() / 1000);
  // With so few bits after the point, taking it from a later time rounds nothing, so every duration stays exact.
  constexpr double kStepsPerNs = 65536;
  outset.time_ns = std::floor(outset.time_ns * kStepsPerNs) / kStepsPerNs;
  return outset;
}

}  // namespace warpline
