#include "warpline/report/folders.h"

#include <string>
#include <system_error>

namespace warpline {

bool make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (folder.has_parent_path()) create_directories(folder.parent_path(), error);
  const bool created = !error && create_directory(folder, error);
  if (error) throw std::system_error(error, "cannot create the folder " + folder.string());
  return created;
}

std::filesystem::path make_new_folder(const std::filesystem::path& name) {
  std::filesystem::path folder = name;
  for (int attempt = 2; !make_folder(folder); ++attempt) folder = name.string() + '-' + std::to_string(attempt);
  return folder;
}

std::optional<std::filesystem::path> set_aside(const std::vector<std::filesystem::path>& files,
                                               const std::filesystem::path& folder) {
  if (files.empty()) return std::nullopt;
  std::filesystem::path earlier = make_new_folder(folder / "earlier" / "run");
  for (const std::filesystem::path& file : files) rename(file, earlier / file.filename());
  return earlier;
}

}  // namespace warpline
