// A weak stand-in for every name that NVIDIA's library exports. A real definition in another file takes its place.
// No CUDA header may be included here: it would declare these functions with their true parameters.
namespace warpline::cuda {
int report_missing(const char* name);
}

#define WARPLINE_EXPORT(name) \
  extern "C" [[gnu::weak]] int name() { return warpline::cuda::report_missing(#name); }
#include "cuda_exports.inc"
