// No CUDA header may be included here: it would declare these functions with their true parameters.
#include "warpline/cuda/driver_api/entry_point_table.h"

#define WARPLINE_NAME(name) extern "C" void warpline_##name();
#include "driver_names.inc"

namespace warpline::cuda {

std::span<const EntryPoint> entry_points() {
  static constexpr EntryPoint kTable[] = {
#define WARPLINE_ENTRY_POINT(call, release, per_thread, function) {#call, release, per_thread, warpline_##function},
#include "driver_entry_points.inc"
  };
  return kTable;
}

}  // namespace warpline::cuda
