// A weak stand-in for every name that NVIDIA's libraries export. A real definition in another file takes its place.
// No CUDA header may be included here: it would declare these functions with their true parameters.
namespace warpline::cuda {
int report_missing(const char* name);
int report_missing_driver_call(const char* name);
}  // namespace warpline::cuda

#define WARPLINE_STAND_IN(name, report)                                     \
  extern "C" int missing_##name() { return warpline::cuda::report(#name); } \
  extern "C" [[gnu::weak, gnu::alias("missing_" #name)]] int name();

#define WARPLINE_NAME(name) WARPLINE_STAND_IN(name, report_missing)
#include "runtime_names.inc"
#undef WARPLINE_NAME

#define WARPLINE_NAME(name) WARPLINE_STAND_IN(name, report_missing_driver_call)
#include "driver_names.inc"
