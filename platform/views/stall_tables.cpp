#include "warpline/views/stall_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "warpline/report/csv.h"
#include "warpline/report/json_text.h"

namespace warpline {
namespace {

class Line {
 public:
  explicit Line(const FunctionProfile& function) { add(function.id).add(function.name); }

  Line& add(std::uint64_t number) {
    json_text::append(text_, number);
    text_ += ',';
    return *this;
  }
  Line& add(std::string_view text) {
    csv::append_text(text_, text);
    text_ += ',';
    return *this;
  }
  Line& add_source(std::string_view file, std::uint32_t line) {
    if (!file.empty()) return add(file).add(line);
    text_ += ",,";
    return *this;
  }

  void end_with(const InstructionCounts& counts, std::ostream& out) {
    add(counts.lanes).add(counts.all_slots());
    for (const std::uint64_t slots : counts.slots) add(slots);
    text_.back() = '\n';
    out << text_;
  }

 private:
  std::string text_;
};

void write_header(std::string_view own_columns, std::ostream& out) {
  out << fmt::format("function,name,{},lanes,slots,{}\n", own_columns, fmt::join(kStallNames, ","));
}

}  // namespace

void write_instructions(const Report& report, std::ostream& out) {
  write_header("number,operation,text,line,source_file,source_line", out);
  for (const FunctionProfile& function : report.functions) {
    for (const auto& [number, origin, counts] : function.instructions) {
      Line line(function);
      line.add(number).add(isa::kOperationNames[static_cast<std::size_t>(origin.operation)]);
      line.add(origin.text).add(origin.line).add_source(origin.source_file, origin.source_line).end_with(counts, out);
    }
  }
}

void write_source_lines(const Report& report, std::ostream& out) {
  write_header("source_file,source_line", out);
  for (const FunctionProfile& function : report.functions) {
    for (const ProfiledLine& line : function.source_lines()) {
      Line(function).add_source(line.file, line.line).end_with(line.counts, out);
    }
  }
}

bool has_source_lines(const Report& report) {
  return std::ranges::any_of(report.functions, [](const FunctionProfile& function) {
    return std::ranges::any_of(function.instructions,
                               [](const auto& each) { return !each.origin.source_file.empty(); });
  });
}

}  // namespace warpline
