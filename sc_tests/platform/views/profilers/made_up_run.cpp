#include "made_up_run.h"

#include <algorithm>
#include <sstream>

#include "warpline/config/config_file.h"

namespace warpline::test {

Table::Table(const std::string& text) {
  std::istringstream in(text);
  while (in.peek() == '=') std::getline(in, banner.emplace_back());
  Fields row{""};
  bool quoted = false;
  for (char c = 0; in.get(c);) {
    if (c == '"' && quoted && in.peek() == '"') {
      row.back() += static_cast<char>(in.get());
    } else if (c == '"') {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      row.emplace_back();
    } else if (c == '\n' && !quoted) {
      rows.push_back(std::exchange(row, {""}));
      EXPECT_EQ(rows.back().size(), rows.front().size()) << "row " << rows.size();
    } else {
      row.back() += c;
    }
  }
  EXPECT_EQ(row, Fields{""}) << "the last line has no end";
}

Fields Table::column(const std::string& name) const {
  const auto index = std::ranges::find(rows.at(0), name) - rows[0].begin();
  Fields cells;
  for (std::size_t i = 1; i < rows.size(); ++i) cells.push_back(rows[i].at(index));
  return cells;
}

MadeUpRun::MadeUpRun() {
  settings.gpu = load_config("v100", {"clocks.core_mhz=1000"});
  process.closed = true;
}

FinishedKernel& MadeUpRun::launch(const std::string& name, std::uint32_t stream, double start_ns, double time_ns) {
  const auto id = static_cast<KernelId>(process.kernels.size() + 1);
  FinishedKernel& kernel = process.kernels[id];
  KernelRun& run = kernel.run;
  run.id = id;
  run.name = run.mangled_name = name;
  run.stream = stream;
  run.grid = {4, 2, 1};
  run.block = {128, 1, 1};
  run.registers = 20;
  run.shared_bytes = 1536;
  run.static_shared_bytes = 512;
  run.start_ns = start_ns;
  run.end_ns = start_ns + time_ns;
  run.start_cycle = static_cast<Cycle>(run.start_ns);
  run.end_cycle = static_cast<Cycle>(run.end_ns);
  kernel.cost.counters[Counter::warp_instructions] = 100;
  kernel.cost.counters[Counter::thread_instructions] = 3200;
  process.totals.time_ns = std::max(process.totals.time_ns, run.end_ns);
  return kernel;
}

std::string MadeUpRun::view(void (*write)(const Report&, std::ostream&)) const {
  Knowledge known(settings.mode);
  known.counters &= ~counters_lacking;
  const MetricSet metrics = MetricSet::for_run(MetricCatalog(settings.gpu, known), requested_metrics);
  std::ostringstream text;
  write(Report(settings, metrics, record, outcome), text);
  return text.str();
}

}  // namespace warpline::test
