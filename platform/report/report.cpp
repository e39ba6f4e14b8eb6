#include "warpline/report/report.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "warpline/report/pricing.h"

namespace warpline {
namespace {

void add(Value& sum, const Value& part) {
  if (part) sum = sum.value_or(0) + *part;
}

/// More digits would be false precision, and would not survive being stored.
double rounded_pct(double fraction) { return std::max(std::round(fraction * 1e4), 1.0) / 100; }

void forget_energy(Usage& usage) {
  usage.energy_j.reset();
  usage.energy.reset();
}

/// The GPU counts more of a functional kernel than means anything.
void keep_only_instructions(Usage& usage) {
  Activity known{.counters = {}, .launch = usage.activity.launch, .mode = Mode::functional};
  const Knowledge knowledge(Mode::functional);
  usage.activity.counters.for_each([&](Counter counter, std::uint64_t count) {
    if (knowledge.has(counter)) known.counters[counter] = count;
  });
  usage.activity = std::move(known);
  forget_energy(usage);
}

std::optional<std::string> why_incomplete(const RunRecord& record, const Outcome& outcome) {
  if (record.failure) return record.failure->message;
  if (outcome.stopped) return outcome.stopped;
  for (const ProcessRecord& process : record.processes) {
    if (!process.running.empty()) return "the program ended while " + *process.running.begin() + " was running";
    if (!process.closed) return "a process that used the GPU did not reach its normal exit";
  }
  return std::nullopt;
}

MetricSet without_parts(MetricSet metrics, const GpuConfig& gpu, const PartSet& replaced) {
  if (replaced.empty()) return metrics;
  Knowledge known = metrics.catalog().knowledge();
  known.replace(replaced);
  return {MetricCatalog::restore(gpu, known, metrics.catalog().user_definitions()), metrics.names(),
          metrics.requested(), metrics.filter()};
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  launches += other.launches;
  activity += other.activity;
  error_cycles += other.error_cycles;
  add(energy_j, other.energy_j);
  if (other.energy) set_energy(energy.value_or(Energy{}) += *other.energy);
  if (!timed()) forget_energy(*this);
  return *this;
}

Value Usage::error_pct() const {
  if (!timed() || error_cycles == 0) return std::nullopt;
  return rounded_pct(error_cycles / static_cast<double>(activity.cycles));
}

void Usage::set_energy(const Energy& spent) {
  energy = spent;
  energy_j = spent.joules().total();
}

Value Usage::avg_power_w() const {
  if (energy && activity.time_ns != 0) return energy->total().avg_w;
  if (!energy_j || activity.time_ns == 0) return std::nullopt;
  return *energy_j / (activity.time_ns * 1e-9);
}

std::optional<MainStall> Usage::main_stall() const {
  if (!timed()) return std::nullopt;
  InstructionCounts counts;
  for (std::size_t i = 0; i < kStallCount; ++i)
    counts.slots[i] = activity.counters[kStallCounters(Stall(i), StallCount::slots)];
  return main_stall_of(counts, counts.all_slots());
}

std::optional<MainStall> main_stall_of(const InstructionCounts& part, std::uint64_t kernel_slots) {
  const auto* most = std::max_element(part.slots.begin() + 1, part.slots.end());  // The first are the used ones.
  if (*most == 0) return std::nullopt;
  return MainStall{kStallNames[most - part.slots.begin()], 100.0 * *most / kernel_slots};
}

Report::Report(RunSettings run_settings, MetricSet metric_set, RunRecord record, Outcome run_outcome)
    : settings(std::move(run_settings)),
      metrics(without_parts(std::move(metric_set), settings.gpu, record.replaced)),
      limiter(metrics.catalog()),
      outcome(std::move(run_outcome)),
      error(why_incomplete(record, outcome)),
      deadlocked(record.failure && record.failure->is_deadlock),
      warnings(record.warnings),
      race(record.race) {
  if (timed() && settings.gpu.power.enabled) totals.energy_j = totals.unattributed_energy_j = 0;
  std::size_t launches = 0;
  for (const ProcessRecord& process : record.processes) launches += process.kernels.size();
  kernels.reserve(launches);
  for (ProcessRecord& process : record.processes) append(std::move(process));
  if (!timed(all_kernels)) totals.energy_j = totals.unattributed_energy_j = std::nullopt;
  if (mixed()) std::erase_if(functions, [](const FunctionProfile& function) { return function.instructions.empty(); });
  price(*this);
}

bool Report::timed(const Sample& sample) const {
  return !mixed() || std::ranges::none_of(sample.running, [this](KernelId id) {
    const KernelResult* running = kernel(id);
    return running != nullptr && !running->usage.timed();
  });
}

const char* Report::mode_text() const {
  if (mixed()) return kMixedMode;
  return settings.sampled ? kSampledMode : mode_name(settings.mode);
}

// Kernels have a greater share of the energy than of the time.
Value Report::avg_power_w() const {
  return totals.energy_j && totals.time_ns > 0 ? Value(*totals.energy_j / totals.time_ns * 1e9) : std::nullopt;
}

Value Report::error_pct() const {
  if (!all_kernels.error_pct() || totals.cycles == 0) return std::nullopt;
  double error_j = 0;
  for (const KernelResult& kernel : kernels) error_j += kernel.run.sampling.error * kernel.usage.energy_j.value_or(0);
  const double of_energy = totals.energy_j.value_or(0) > 0 ? error_j / totals.energy_j.value_or(1) : 0;
  return rounded_pct(std::max(all_kernels.error_cycles / static_cast<double>(totals.cycles), of_energy));
}

const KernelResult* Report::kernel(KernelId id) const {
  const auto found = std::ranges::lower_bound(kernels, id, {}, [](const KernelResult& each) { return each.run.id; });
  return found != kernels.end() && found->run.id == id ? &*found : nullptr;
}

Usage Report::usage_of(const NamedRange& range) const {
  Usage usage;
  for (const KernelId id : range.kernels) {
    const KernelResult* launch = kernel(id);
    if (launch == nullptr) throw std::runtime_error("a range holds a kernel that is not there");
    usage += launch->usage;
  }
  return usage;
}

void Report::add_kernel(KernelResult kernel) {
  if (!timed()) kernel.run.mode = Mode::functional;
  if (kernel.run.mode == Mode::functional) keep_only_instructions(kernel.usage);
  Sampling& sampling = kernel.run.sampling;
  if (sampling.skipped_blocks != 0) sampling.error = rounded_pct(sampling.error) / 100;
  kernel.usage.error_cycles = sampling.error * static_cast<double>(kernel.usage.activity.cycles);
  all_kernels += kernel.usage;
  streams[kernel.run.stream] += kernel.usage;
  kernels.push_back(std::move(kernel));
}

// Each process starts where the one before it ended.
void Report::append(ProcessRecord process) {
  const KernelId last_id = kernels.empty() ? kNoKernel : kernels.back().run.id;
  const std::uint32_t last_function = functions.empty() ? 0 : functions.back().id;
  for (auto& [id, kernel] : process.kernels) {
    KernelRun& run = kernel.run;
    Activity activity{std::move(kernel.cost.counters), run.end_cycle - run.start_cycle, run.end_ns - run.start_ns,
                      launch_facts(run), std::move(kernel.cost.instances)};
    Usage usage{1, std::move(activity), kernel.cost.energy_j};
    run.id += last_id;
    run.function += last_function;
    run.start_cycle += totals.cycles;
    run.end_cycle += totals.cycles;
    run.start_ns += totals.time_ns;
    run.end_ns += totals.time_ns;
    add_kernel({std::move(run), std::move(usage)});
  }
  const double end_ns = std::max(process.totals.time_ns, process.samples.end_ns());
  if (timed()) {
    append_functions(process, last_function);
    process.samples.move_to(samples, totals.time_ns,
                            [&](KernelId id) { return process.kernels.contains(id) ? last_id + id : kNoKernel; });
  }
  append_annotations(process, last_id);
  append_transfers(process);
  for (const auto& [name, durations] : process.api_calls) api_calls[name] += durations;
  totals.cycles += process.totals.cycles;
  totals.time_ns += end_ns;
  add(totals.energy_j, process.totals.energy_j);
  add(totals.unattributed_energy_j, process.totals.unattributed_energy_j);
}

void Report::append_functions(const ProcessRecord& process, std::uint32_t last_id) {
  for (const auto& [id, function] : process.functions) functions.emplace_back(function).id += last_id;
}

void Report::append_annotations(const ProcessRecord& process, KernelId last_kernel) {
  const auto last_range = static_cast<std::uint32_t>(ranges.size());
  for (NamedRange range : process.ranges) {
    range.annotation.start_ns += totals.time_ns;
    if (range.end_ns) *range.end_ns += totals.time_ns;
    if (range.annotation.parent != 0) range.annotation.parent += last_range;
    for (KernelId& kernel : range.kernels) kernel += last_kernel;
    std::ranges::sort(range.kernels);
    ranges.push_back(std::move(range));
  }
  for (const Annotation& mark : process.marks) marks.emplace_back(mark).start_ns += totals.time_ns;
}

void Report::append_transfers(const ProcessRecord& process) {
  const auto first = transfers.insert(transfers.end(), process.transfers.begin(), process.transfers.end());
  const std::span added(first, transfers.end());
  std::ranges::stable_sort(added, {}, &Transfer::start_ns);
  for (Transfer& transfer : added) {
    transfer.start_ns += totals.time_ns;
    transfer.end_ns += totals.time_ns;
  }
}

}  // namespace warpline
