#pragma once

#include <filesystem>

#include "warpline/config/gpu_config.h"

namespace warpline::cli {

/// The executable for a .cu file. It is compiled only if the source, a header, the compiler or its options changed.
/// Throws if it does not compile.
std::filesystem::path compiled_program(const std::filesystem::path& source, const GpuConfig& gpu);

}  // namespace warpline::cli
