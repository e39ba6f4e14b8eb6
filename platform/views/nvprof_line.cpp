#include "warpline/views/nvprof_line.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/report/csv.h"
#include "warpline/report/json_text.h"
#include "warpline/views/bulk_text.h"
#include "warpline/views/profiler_habits.h"

namespace warpline::nvprof {

// Three lines, which is how many some readers skip.
void write_banner(const Report& report, std::ostream& out) {
  std::string program = profiler::process_name(report);
  std::ranges::replace_if(
      program, [](unsigned char c) { return c < ' ' || c == ','; }, '_');
  const std::string opening =
      report.complete() ? "Simulated by Warpline" : std::string("Error: ") + profiler::kIncomplete;
  out << fmt::format("=={0}== {1}\n=={0}== Profiling application: {2}\n=={0}== Profiling result:\n",
                     profiler::kProcessId, opening, program);
}

std::string device_name(const Report& report) { return report.settings.gpu.name + " (0)"; }

Line& Line::text(std::string_view text) {
  csv::append_text(cells_, text);
  return skip(1);
}

Line& Line::count(std::uint64_t count) {
  json_text::append(cells_, count);
  return skip(1);
}

Line& Line::number(double number, std::string_view unit) {
  append_fixed(cells_, number, 6);
  return bare(unit);
}

Line& Line::bare(std::string_view text) {
  cells_ += text;
  return skip(1);
}

Line& Line::skip(std::size_t cells) {
  cells_.append(cells, ',');
  return *this;
}

Line& Line::place(std::string_view device, std::uint32_t stream) {
  return text(device).text("1").text(std::to_string(profiler::stream_id(stream)));
}

void Line::write(std::ostream& out) {
  cells_.back() = '\n';
  out << cells_;
  cells_.clear();
}

}  // namespace warpline::nvprof
