#include "warpline/sass/kernel_list.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "warpline/sass/fields.h"
#include "warpline/sass/header.h"

namespace warpline::sass {
namespace {

ListEntry read_copy(Fields fields, const LineReader& list) {
  ListEntry copy{list.number()};
  if (!fields.take(",")) fields.refuse("',' and an address");
  copy.address = fields.hex<std::uint64_t>("an address");
  if (!fields.take(",")) fields.refuse("',' and a number of bytes");
  copy.bytes = fields.decimal<std::uint64_t>("a number of bytes");
  fields.expect_end();
  return copy;
}

ListEntry read_launch(std::string_view name, const LineReader& list) {
  if (name.ends_with(".trace") || name.ends_with(".trace.xz")) {
    list.fail(quoted(name) + " is as the tracer wrote it; run Accel-Sim's post-traces-processing first");
  }
  if (!name.ends_with(".traceg") && !name.ends_with(".xz")) list.fail(quoted(name) + " must end in .traceg or .xz");
  const std::filesystem::path trace = list.file().parent_path() / name;
  if (access(trace.c_str(), R_OK) != 0) {
    const char* const reason = std::strerror(errno);
    list.fail(fmt::format("cannot read {}: {}", trace.string(), reason));
  }
  if (!is_regular_file(trace)) list.fail(trace.string() + " is not a regular file");
  LineReader reader(trace);
  std::string_view body;
  read_header(reader, body);
  return {list.number(), trace};
}

}  // namespace

bool is_kernel_list(const std::filesystem::path& file) { return file.extension() == ".g"; }

std::vector<ListEntry> read_kernel_list(const std::filesystem::path& file) {
  std::vector<ListEntry> entries;
  LineReader list(file);
  for (std::string_view line = list.next(); !line.empty(); line = list.next()) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());  // Lists get joined by `cat`.
    if (Fields fields(line, list); fields.take("MemcpyHtoD")) {
      entries.push_back(read_copy(fields, list));
    } else if (line.starts_with("kernel")) {
      entries.push_back(read_launch(line, list));
    }
  }
  if (std::ranges::all_of(entries, [](const ListEntry& entry) { return entry.trace.empty(); })) {
    list.fail("the list names no trace, such as kernel-1.traceg");
  }
  return entries;
}

}  // namespace warpline::sass
