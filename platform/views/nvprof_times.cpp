// nvprof's summary and trace.
#include <algorithm>
#include <array>
#include <map>

#include "warpline/views/gpu_work.h"
#include "warpline/views/nvprof_csv.h"
#include "warpline/views/nvprof_line.h"

namespace warpline {
namespace {

using nvprof::Line;

/// The longest first.
void write_shares(std::string_view type, const std::map<std::string, Durations>& by_name, std::ostream& out) {
  std::vector<std::pair<std::string_view, Durations>> rows(by_name.begin(), by_name.end());
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) { return row.second.total_ns; });
  double all_ns = 0;
  for (const auto& [name, times] : rows) all_ns += times.total_ns;
  Line line;
  for (const auto& [name, times] : rows) {
    line.text(type).number(all_ns > 0 ? 100 * times.total_ns / all_ns : 0).microseconds(times.total_ns);
    line.count(times.count).microseconds(times.total_ns / static_cast<double>(times.count));
    line.microseconds(times.min_ns).microseconds(times.max_ns).text(name).write(out);
  }
}

void add_launch(Line& line, const KernelRun& run) {
  for (const isa::Dim3& size : {run.grid, run.block}) line.count(size.x).count(size.y).count(size.z);
  line.count(run.registers).count(run.static_shared_bytes).count(run.shared_bytes - run.static_shared_bytes).skip(4);
}

void add_transfer(Line& line, const Transfer& transfer) {
  constexpr std::array kTypes{"", "Device", "Array", "Managed", "Unknown", "Pinned", "Pageable"};
  const auto add_type = [&](MemoryType type) { line.text(kTypes.at(static_cast<std::size_t>(type))); };
  const double seconds = (transfer.end_ns - transfer.start_ns) * 1e-9;
  line.skip(9).count(transfer.bytes);
  line.number(seconds > 0 ? static_cast<double>(transfer.bytes) / nvprof::kGiga / seconds : 0);
  if (!transfer.is_fill()) add_type(transfer.source);
  add_type(transfer.target);  // nvprof has a fill's in the column of the source.
  if (transfer.is_fill()) line.skip(1);
}

}  // namespace

void write_nvprof_summary(const Report& report, std::ostream& out) {
  std::map<std::string, Durations> activities;
  for (const GpuWork& work : gpu_work(report)) activities[work.name()] += Durations::one(work.time_ns());
  nvprof::write_banner(report, out);
  out << R"x("Type","Time(%)","Time","Calls","Avg","Min","Max","Name")x"
      << "\n,%,us,,us,us,us,\n";
  write_shares("GPU activities", activities, out);
  write_shares("API calls", report.api_calls, out);
}

void write_nvprof_trace(const Report& report, std::ostream& out) {
  nvprof::write_banner(report, out);
  out << R"("Start","Duration","Grid X","Grid Y","Grid Z","Block X","Block Y","Block Z","Registers Per Thread",)"
         R"("Static SMem","Dynamic SMem","Size","Throughput","SrcMemType","DstMemType","Device","Context","Stream",)"
         R"("Name","Correlation_ID")"
      << "\nus,us,,,,,,,,B,B,B,GB/s,,,,,,,\n";
  const std::string device = nvprof::device_name(report);
  Line line;
  std::uint64_t row = 0;
  for (const GpuWork& work : gpu_work(report)) {
    line.microseconds(work.start_ns).microseconds(work.time_ns());
    if (work.kernel != nullptr) {
      add_launch(line, work.kernel->run);
    } else {
      add_transfer(line, *work.transfer);
    }
    line.place(device, work.stream).text(work.name()).count(++row).write(out);
  }
}

}  // namespace warpline
