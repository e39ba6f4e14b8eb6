#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpline {

/// A stretch or a moment of its own run that a program has named, through NVTX or the profiler's calls.
struct Annotation {
  enum class Kind : std::uint8_t {
    nested,    // Pushed and popped. It holds the launches of its own thread.
    free,      // Started and ended. It holds those of every thread.
    profiler,  // The same, from cudaProfilerStart to cudaProfilerStop.
    mark
  };

  Kind kind = Kind::mark;
  std::string name;
  std::string domain = {};   // Empty for the default one.
  std::uint32_t thread = 0;  // Threads count from 1, in the order of their first annotations.
  std::uint32_t parent = 0;  // The number of the nested range around a nested one. Ranges count from 1.
  double start_ns = 0;
};

/// By Kind, as in report.json.
inline constexpr std::array<std::string_view, 3> kRangeKindNames{"push_pop", "start_end", "profiler"};

}  // namespace warpline
