// Which kernels of two runs are the same.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "warpline/report/report.h"

namespace warpline {

/// One launch in each run, or all of a name. A side with no launches lacks the kernel.
struct KernelPair {
  std::string_view name;
  std::size_t launch = 0;  // Which of the name's launches, from 1; or 0 for all.
  Usage before = {};
  Usage after = {};
};

enum class Pairing : std::uint8_t {
  by_name,
  by_launch  // Where both runs launch a name equally often; otherwise by name.
};

/// In the order of first launches, with the kernels that only `after` has at the end.
std::vector<KernelPair> pair_kernels(const Report& before, const Report& after, Pairing pairing);

}  // namespace warpline
