#include "warpline/trace/trace_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "warpline/report/text_file.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::array kNames{"warps.trace", "links.trace", "activity.vcd"};  // By TraceChoice::Kind.
constexpr const char* kCutShort = ".cut";

fs::path numbered(fs::path name, int number) {
  return number == 1 ? name : name.replace_extension(std::to_string(number) + name.extension().string());
}

}  // namespace

TraceFile::TraceFile(const fs::path& folder, TraceChoice::Kind kind) {
  for (int number = 1; descriptor_ < 0; ++number) {
    path_ = folder / numbered(kNames[static_cast<std::size_t>(kind)], number);
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0 && errno != EEXIST) throw file_error("create", path_);
  }
  flock(descriptor_, LOCK_EX);
}

TraceFile::~TraceFile() { close(descriptor_); }

void TraceFile::write(std::string_view text) {
  if (failure_ || write_all(descriptor_, text)) return;
  failure_ = file_error("write all of", path_).what();
  const fs::path marked = path_.string() + kCutShort;
  if (std::rename(path_.c_str(), marked.c_str()) == 0) *failure_ += ". Its start is in " + marked.filename().string();
}

std::vector<fs::path> trace_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path file = entry.path().extension() == kCutShort ? entry.path().stem() : entry.path();
    const std::string number = file.stem().extension();
    const auto is_named = [&](const char* name) {
      return file.filename() == numbered(name, number.empty() ? 1 : std::atoi(&number[1]));
    };
    if (std::ranges::any_of(kNames, is_named)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> finished_traces(const fs::path& folder) {
  std::vector<fs::path> files = trace_files(folder);
  std::erase_if(files, [](const fs::path& file) {
    const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_in_use = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_in_use;
  });
  return files;
}

}  // namespace warpline
