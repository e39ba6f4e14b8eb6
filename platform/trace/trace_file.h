#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "warpline/trace/trace_choice.h"

namespace warpline {

/// Nothing is buffered, so whatever ends the process loses nothing.
class TraceFile {
 public:
  /// If another GPU has the name, such as warps.trace, it takes warps.2.trace and so on. Throws if it cannot.
  TraceFile(const std::filesystem::path& folder, TraceChoice::Kind kind);
  TraceFile(const TraceFile&) = delete;
  TraceFile& operator=(const TraceFile&) = delete;
  ~TraceFile();

  /// After a failure, it writes no more, and the file's name ends in `.cut`.
  void write(std::string_view text);
  [[nodiscard]] const std::optional<std::string>& failure() const { return failure_; }

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::optional<std::string> failure_;
};

/// The folder's traces, in the order of their names.
std::vector<std::filesystem::path> trace_files(const std::filesystem::path& folder);
/// Those of them that no GPU is still writing.
std::vector<std::filesystem::path> finished_traces(const std::filesystem::path& folder);

}  // namespace warpline
