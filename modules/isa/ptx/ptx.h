// The PTX front end.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/isa/kernel.h"

namespace warpline::ptx {

/// The host instructions that execute lanes. Every path gives the same bits.
enum class SimdPath { portable, avx2, avx512 };

/// The paths that this host can run, fastest last.
std::vector<SimdPath> supported_simd_paths();

struct Options {
  bool lower = true;  // Drop, fuse, merge and hoist instructions as the real assembler does.
  SimdPath simd = supported_simd_paths().back();
  /// Why the GPU cannot multiply such matrices; empty if it can. A kernel that would is refused with this reason.
  std::function<std::string(isa::MatrixFormat)> objection_to{};
};

/// Parses `text`, or throws isa::CodeError. `file_name` is what messages call it.
/// The text may be several files end to end, which are then linked.
std::unique_ptr<isa::Module> load(std::string_view text, const std::string& file_name, const Options& options = {});

}  // namespace warpline::ptx
