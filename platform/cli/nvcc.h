// Compiling CUDA so that Warpline can run it.
#pragma once

#include <filesystem>

#include "warpline/cli/process.h"
#include "warpline/config/gpu_config.h"

namespace warpline::cli {

/// The nvcc that Warpline was built with, or else the one on the PATH. Throws if there is none.
std::filesystem::path find_nvcc();

/// These link the shared runtime and embed PTX, with machine code beside it to give the real register counts.
Command nvcc_options(const GpuConfig& gpu);

/// Runs a build with those options added to every call of nvcc.
Ending run_build(const Command& command, const GpuConfig& gpu);

}  // namespace warpline::cli
