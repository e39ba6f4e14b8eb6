#pragma once

#include <filesystem>

namespace warpline {

/// The folder that holds bin/, lib/, libexec/ and share/: the parent of the one that this code was loaded from.
std::filesystem::path installation_root();

/// The installed copy of configs/.
inline std::filesystem::path configs_folder() { return installation_root() / "share/warpline"; }

}  // namespace warpline
