#include "warpline/cli/run_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <vector>

#include "warpline/cli/console.h"
#include "warpline/report/folders.h"
#include "warpline/trace/trace_file.h"
#include "warpline/views/views.h"

namespace warpline::cli {
namespace {

namespace fs = std::filesystem;
using Files = std::vector<fs::path>;

constexpr std::string_view kJournalPrefix = "journal-";
constexpr std::string_view kJournalSuffix = ".jsonl";

Files journals_in(const fs::path& folder) {
  Files files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(kJournalPrefix) && name.ends_with(kJournalSuffix)) files.push_back(entry);
  }
  return files;
}

void set_aside_aloud(const Files& files, const fs::path& folder) {
  if (const auto earlier = set_aside(files, folder)) {
    say(fmt::format("the results that were in {} are now in {}", folder.string(), earlier->string()));
  }
}

}  // namespace

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  make_folder(path_);
  // The lock ends with this process. A file system without locks does without.
  lock_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  close(lock_);
  throw std::runtime_error(
      fmt::format("a run is still writing to {}. Wait until it ends, or use another folder", path_.string()));
}

RunFolder::~RunFolder() { close(lock_); }

fs::path RunFolder::own_journal() const {
  return absolute(path_) / fmt::format("{}{}{}", kJournalPrefix, getpid(), kJournalSuffix);
}

std::optional<fs::path> RunFolder::abandoned_journal() const {
  const Files journals = journals_in(path_);
  return journals.empty() ? std::nullopt : std::optional(journals.front());
}

void RunFolder::set_aside_reports() const { set_aside_aloud(reports_in(path_), path_); }

void RunFolder::set_aside_all() const {
  Files files = reports_in(path_);
  for (const Files& more : {journals_in(path_), trace_files(path_)})
    files.insert(files.end(), more.begin(), more.end());
  set_aside_aloud(files, path_);
}

}  // namespace warpline::cli
