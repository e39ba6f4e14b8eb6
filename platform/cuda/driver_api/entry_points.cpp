// Finding the driver's calls by name.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>
#include <string_view>

#include "warpline/cuda/driver_api/driver_call.h"
#include "warpline/cuda/driver_api/entry_point_table.h"

using namespace warpline::cuda;

namespace {

/// The newest revision that `release` has, in its per-thread form if that is wanted and there is one.
CUdriverProcAddressQueryResult find(std::string_view name, int release, bool per_thread, void*& function) {
  CUdriverProcAddressQueryResult status = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  function = nullptr;
  for (const EntryPoint& entry : entry_points()) {
    if (entry.call != name || (entry.per_thread && !per_thread)) continue;
    if (entry.release <= release) function = reinterpret_cast<void*>(entry.function);
    status = function != nullptr ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
  }
  return status;
}

}  // namespace

CUresult cuGetProcAddress(const char* name, void** function, int release, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* status) {
  if (name == nullptr || function == nullptr || release > CUDA_VERSION + 999 ||
      flags > CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const auto found = find(name, release, flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, *function);
  give_if_wanted(status, found);
  return CUDA_SUCCESS;
}

#undef cuGetProcAddress
extern "C" CUresult cuGetProcAddress(const char* name, void** function, int release, cuuint64_t flags) {
  const CUresult result = cuGetProcAddress_v2(name, function, release, flags, nullptr);
  return result == CUDA_SUCCESS && *function == nullptr ? CUDA_ERROR_NOT_FOUND : result;
}

/// The door to NVIDIA's private interfaces, at which only its own code knocks.
CUresult cuGetExportTable(const void** table, const CUuuid* /*id*/) {
  give_if_wanted(table, nullptr);
  Dl_info caller{.dli_fname = "the program", .dli_fbase = nullptr, .dli_sname = nullptr, .dli_saddr = nullptr};
  dladdr(__builtin_return_address(0), &caller);
  const std::string_view file = basename(caller.dli_fname);
  // The compilers ask for the driver's cache, and do without it.
  if (file.starts_with("libnvrtc") || file.starts_with("libnvJitLink")) return CUDA_ERROR_NOT_SUPPORTED;
  return at_any_time([&]() -> cudaError_t {
    throw Unsupported(
        cudaErrorNotSupported,
        fmt::format("{} calls cuGetExportTable, the private interface of NVIDIA's driver. If it is your own code, it "
                    "has the CUDA runtime linked statically: rebuild it with `nvcc -cudart shared`, or as `warpline "
                    "build -- make`. NVIDIA's closed libraries, such as cuBLAS, cuDNN and cuFFT, cannot run on "
                    "Warpline.",
                    file));
  });
}
