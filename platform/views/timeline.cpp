#include "warpline/views/timeline.h"

#include <fmt/core.h>

#include <map>
#include <numeric>

#include "warpline/report/transfers_json.h"
#include "warpline/views/gpu_work.h"
#include "warpline/views/trace_events.h"

namespace warpline {
namespace {

using trace::Track;

std::string arguments_of(const KernelResult& kernel) {
  JsonRow row;
  row.add("id", cell_of(kernel.run.id));
  row.add_size("grid", kernel.run.grid);
  row.add_size("block", kernel.run.block);
  row.add("registers", cell_of(kernel.run.registers));
  row.add("shared_bytes", cell_of(kernel.run.shared_bytes));
  row.add("cycles", cell_of(kernel.usage.activity.cycles));
  row.add("warp_instructions", kernel.usage.activity.counters[Counter::warp_instructions]);
  row.add("energy_j", cell_of(kernel.usage.energy_j));
  return row.finish();
}

using WorkByTrack = std::map<std::uint32_t, std::vector<const GpuWork*>>;

void write_group(trace::Writer& writer, std::string_view kind, const WorkByTrack& tracks) {
  if (tracks.empty()) return;
  const std::uint32_t group = writer.add_group(fmt::format("{}s", kind));
  for (const auto& [number, items] : tracks) {
    Track track(writer, group, fmt::format("{} {}", kind, number));
    for (const GpuWork* work : items) {
      const bool is_kernel = work->kernel != nullptr;
      track.add({work->name(), is_kernel ? "kernel" : "transfer", work->start_ns, work->end_ns,
                 is_kernel ? arguments_of(*work->kernel) : transfer_json(*work->transfer, /*with_times=*/false)});
    }
  }
}

void write_gpu_work(trace::Writer& writer, const Report& report) {
  const std::vector<GpuWork> all = gpu_work(report);
  WorkByTrack streams;
  WorkByTrack engines;
  for (const GpuWork& work : all) {
    streams[work.stream].push_back(&work);
    if (work.transfer != nullptr) engines[work.transfer->engine].push_back(&work);
  }
  write_group(writer, "Stream", streams);
  write_group(writer, "Copy engine", engines);
}

/// A thread has tracks for each domain: one for its marks and the ranges that it pushes, and one for those it starts.
class HostTracks {
 public:
  explicit HostTracks(trace::Writer& writer) : writer_(writer), group_(writer.add_group("Host")) {}

  Track& of(const Annotation& annotation) {
    const bool nests = annotation.kind == Annotation::Kind::nested || annotation.kind == Annotation::Kind::mark;
    std::string name = fmt::format("Thread {}", annotation.thread);
    if (!annotation.domain.empty()) name += ": " + annotation.domain;
    if (!nests) name += ", started ranges";
    const Track::Slices slices = nests ? Track::Slices::nest : Track::Slices::overlap;
    return tracks_.try_emplace({name, nests}, writer_, group_, name, slices).first->second;
  }

 private:
  trace::Writer& writer_;
  std::uint32_t group_;
  std::map<std::pair<std::string, bool>, Track> tracks_;
};

void write_annotations(trace::Writer& writer, const Report& report) {
  if (report.ranges.empty() && report.marks.empty()) return;
  HostTracks tracks(writer);
  for (const NamedRange& range : report.ranges) {
    const Annotation& annotation = range.annotation;
    const double end_ns = range.end_ns.value_or(std::max(report.totals.time_ns, annotation.start_ns));
    tracks.of(annotation)
        .add({annotation.name, "range", annotation.start_ns, end_ns,
              fmt::format(R"({{"id":{},"kernels":{},"ended":{}}})", &range - report.ranges.data() + 1,
                          range.kernels.size(), range.end_ns.has_value())});
  }
  for (const Annotation& mark : report.marks) tracks.of(mark).mark(mark.name, mark.start_ns);
}

void write_counters(trace::Writer& writer, const Report& report) {
  if (report.samples.empty()) return;
  const std::uint32_t group = writer.add_group("Counters");
  const auto gauge = [&](std::string_view name) { return trace::Gauge(writer, group, name); };
  std::array gauges{gauge("SM"),    gauge("L2"),    gauge("DRAM"),       gauge("Host link"),
                    gauge("Clock"), gauge("Power"), gauge("Temperature")};
  auto& [sm, l2, dram, link, clock, power, temperature] = gauges;
  for (const Sample& sample : report.samples) {
    using enum Counter;
    std::array<double, kScalarCounterCount> per_ns{};
    for (const Count& count : sample.counts) {
      per_ns.at(static_cast<std::size_t>(count.counter)) += static_cast<double>(count.events) / sample.span_ns();
    }
    const auto rate = [&per_ns](Counter counter) { return &per_ns[static_cast<std::size_t>(counter)]; };
    const auto gb_per_s = [&rate](Counter sectors) { return *rate(sectors) * kSectorBytes; };
    const double issued = std::accumulate(rate(issued_integer), rate(issued_load_store) + 1, 0.0);

    const double time = sample.start_ns;
    sm.set(time, {{"IPC", issued / (sample.clocks.core_mhz / 1000) / report.settings.gpu.sm.count}});
    l2.set(time, {{"read GB/s", gb_per_s(l2_read_sectors)},
                  {"write GB/s", gb_per_s(l2_write_sectors) + gb_per_s(l2_atomic_sectors)}});
    dram.set(time, {{"read GB/s", gb_per_s(dram_read_sectors)}, {"write GB/s", gb_per_s(dram_write_sectors)}});
    link.set(time, {{"GB/s", *rate(host_link_bytes)}});
    clock.set(time, {{"core MHz", sample.clocks.core_mhz}, {"memory MHz", sample.clocks.memory_mhz}});
    if (!sample.energy) continue;
    power.set(time, {{"W", sample.watts(sample.energy->joules.total())}});
    temperature.set(sample.end_ns, {{"C", sample.energy->temperature_c}});
  }
  for (trace::Gauge& each : gauges) each.hold_until(report.samples.back().end_ns);
}

}  // namespace

void write_timeline(const Report& report, std::ostream& out) {
  trace::Writer writer(out);
  if (report.error)
    Track(writer, writer.add_group("Incomplete run"), "Error").mark(*report.error, report.totals.time_ns);
  write_gpu_work(writer, report);
  write_annotations(writer, report);
  write_counters(writer, report);
  writer.finish();
}

}  // namespace warpline
