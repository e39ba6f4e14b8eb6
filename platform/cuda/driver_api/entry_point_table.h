#pragma once

#include <span>

namespace warpline::cuda {

/// One revision of a driver call.
struct EntryPoint {
  const char* call;  // With no suffix.
  int release;       // The CUDA_VERSION that brought it.
  bool per_thread;
  void (*function)();
};

/// A call's revisions are in order, the oldest first, and each before its per-thread form.
std::span<const EntryPoint> entry_points();

}  // namespace warpline::cuda
