#pragma once

#include <filesystem>

namespace warpline::cli {

inline constexpr const char* kRuntimeName = "libcudart.so.13";
inline constexpr const char* kHowToRebuild =
    "Rebuild it with `nvcc -cudart shared`, or run its build again as `warpline build -- make -B`.";

/// Throws if the program is tied to a CUDA runtime that Warpline cannot replace. Scripts and other tools pass.
void check_cuda_linkage(const std::filesystem::path& program);

}  // namespace warpline::cli
