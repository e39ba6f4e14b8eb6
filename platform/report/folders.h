// Folders for results.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace warpline {

/// With its parents. True if it is new. Throws if it cannot be made.
bool make_folder(const std::filesystem::path& folder);

/// Makes the first of NAME, NAME-2, NAME-3 and so on that does not exist.
std::filesystem::path make_new_folder(const std::filesystem::path& name);

/// Moves files that would pass for a new run's into a new folder under `folder`/earlier. Gives that, if there are any.
std::optional<std::filesystem::path> set_aside(const std::vector<std::filesystem::path>& files,
                                               const std::filesystem::path& folder);

}  // namespace warpline
