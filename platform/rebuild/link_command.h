#pragma once

#include <filesystem>
#include <optional>

#include "warpline/cli/process.h"

namespace warpline::rebuild {

/// The linker's arguments with the shared CUDA runtime in place of the static one, and with `libraries` as one more
/// place to look for the driver. Empty if they link neither.
std::optional<cli::Command> rewrite_link(const cli::Command& arguments, const std::filesystem::path& libraries);

}  // namespace warpline::rebuild
