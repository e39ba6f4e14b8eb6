#include "warpline/report/run_settings.h"

#include <cstdlib>
#include <fstream>

#include "warpline/report/journal_entry.h"
#include "warpline/report/text_file.h"

namespace warpline {

std::optional<RunSettings> RunSettings::from_environment() {
  const char* path = std::getenv(kJournalVariable);
  if (path == nullptr) return std::nullopt;
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw file_error("read the journal", path);
  RunSettings settings = journal::decode_settings(line);
  settings.journal = path;
  return settings;
}

void RunSettings::start_journal() const {
  write_file(journal, [this](std::ostream& out) { out << journal::encode(*this); });
}

}  // namespace warpline
