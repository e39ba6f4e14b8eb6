#include "warpline/cli/nvcc.h"

#include <fmt/format.h>

#include <stdexcept>

namespace warpline::cli {
namespace {

/// The newest architecture that the GPU has, from the oldest that nvcc 13 knows.
unsigned architecture(const GpuConfig& gpu) {
  for (const unsigned candidate : {90, 89, 86, 80}) {
    if (gpu.compute_capability >= candidate) return candidate;
  }
  return 75;
}

}  // namespace

std::filesystem::path find_nvcc() {
  if (std::filesystem::exists(WARPLINE_NVCC)) return WARPLINE_NVCC;
  if (const auto on_path = find_program("nvcc")) return *on_path;
  throw std::runtime_error("cannot find nvcc, the CUDA compiler. scripts/quickstart installs it.");
}

Command nvcc_options(const GpuConfig& gpu) {
  return {"-cudart", "shared", fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", architecture(gpu))};
}

Ending run_build(const Command& command, const GpuConfig& gpu) {
  if (!find_program("nvcc")) append_to_variable("PATH", ':', find_nvcc().parent_path());
  for (const std::string& option : nvcc_options(gpu)) append_to_variable("NVCC_APPEND_FLAGS", ' ', option);
  return Supervisor().run(command);
}

}  // namespace warpline::cli
