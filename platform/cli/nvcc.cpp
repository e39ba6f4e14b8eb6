#include "warpline/cli/nvcc.h"

#include <fmt/format.h>
#include <unistd.h>

#include <stdexcept>

#include "warpline/cli/console.h"
#include "warpline/config/installation.h"
#include "warpline/report/text_file.h"

namespace warpline::cli {
namespace {

std::string architecture(const GpuConfig& gpu) {
  for (const unsigned candidate : {kNewestArchitecture, 86U, 80U}) {
    if (gpu.compute_capability >= candidate) return std::to_string(candidate);
  }
  return std::to_string(kOldestArchitecture);
}

std::string temporary_file() {
  std::string path = std::filesystem::temp_directory_path() / "warpline-XXXXXX";
  if (close(mkstemp(path.data())) != 0) throw file_error("create", path);
  return path;
}

}  // namespace

std::filesystem::path find_nvcc() {
  if (std::filesystem::exists(WARPLINE_NVCC)) return WARPLINE_NVCC;
  if (const auto on_path = find_program("nvcc")) return *on_path;
  throw std::runtime_error("cannot find nvcc, the CUDA compiler. scripts/quickstart installs it.");
}

std::string code_option(const std::string& architecture) {
  return fmt::format("-gencode=arch=compute_{0},code=[sm_{0},compute_{0}]", architecture);
}

Command nvcc_options(const GpuConfig& gpu) {
  return {"-cudart", "shared", "-lineinfo", code_option(architecture(gpu))};
}

Ending run_build(const Command& command, const GpuConfig& gpu) {
  if (!find_program("nvcc")) append_to_variable("PATH", ':', find_nvcc().parent_path());
  const std::filesystem::path root = installation_root();
  append_to_variable("LD_AUDIT", ':', root / "lib/libwarpline-intercept.so");
  append_to_variable("CMAKE_LIBRARY_PATH", ':', root / "lib");                  // For CUDA::cuda_driver.
  append_to_variable("CCACHE_NAMESPACE", '-', "warpline" + architecture(gpu));  // It cannot see the changes.
  setenv("WARPLINE_REWRITER", (root / "libexec/warpline-rewrite").c_str(), 1);
  setenv("WARPLINE_ARCHITECTURE", architecture(gpu).c_str(), 1);
  const std::string untouched = temporary_file();  // The first command that is changed removes it.
  setenv("WARPLINE_UNTOUCHED", untouched.c_str(), 1);

  const Ending ending = Supervisor().run(command);
  if (std::filesystem::remove(untouched) && ending.succeeded()) {
    say("this compiled and linked no CUDA code. If the project was built before, build all of it again, as in "
        "`warpline build -- make -B` or `warpline build -- cmake --build build --clean-first`.");
  }
  return ending;
}

}  // namespace warpline::cli
