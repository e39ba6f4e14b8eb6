// The device as a whole, and errors.

#include <map>

#include "warpline/cuda/program_code.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

namespace {

/// Hints that a program may set and read back. None of them changes the simulation.
struct Preferences {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> limits{{cudaLimitStackSize, warpline::kKiB},
                                     {cudaLimitPrintfFifoSize, warpline::kMiB},
                                     {cudaLimitMallocHeapSize, 8 * warpline::kMiB},
                                     {cudaLimitMaxL2FetchGranularity, warpline::kSectorBytes}};

  size_t& limit(cudaLimit which) {
    require(limits.contains(which), cudaErrorUnsupportedLimit);
    return limits[which];
  }
} preferences;

}  // namespace

namespace warpline::cuda {

int report_missing(const char* name) {
  return inquire([name](Device&) { throw Unsupported(name); });
}

}  // namespace warpline::cuda

cudaError_t cudaGetLastError() { return take_last_error(); }
cudaError_t cudaPeekAtLastError() { return peek_last_error(); }
const char* cudaGetErrorName(cudaError_t error) { return name_of(error); }
const char* cudaGetErrorString(cudaError_t error) { return description_of(error); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return inquire([&](Device&) { out(version) = CUDART_VERSION; });
}

cudaError_t cudaDriverGetVersion(int* version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaGetDeviceCount(int* count) {
  return inquire([&](Device&) { out(count) = 1; });
}

cudaError_t cudaGetDevice(int* ordinal) {
  return inquire([&](Device&) { out(ordinal) = 0; });
}

cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp* /*wanted*/) { return cudaGetDevice(ordinal); }

cudaError_t cudaSetDevice(int ordinal) {
  return inquire([&](Device&) { require_device(ordinal); });
}

cudaError_t cudaInitDevice(int ordinal, unsigned /*device_flags*/, unsigned /*flags*/) {
  return cudaSetDevice(ordinal);
}

cudaError_t cudaDeviceCanAccessPeer(int* can_access, int ordinal, int peer) {
  return inquire([&](Device&) {
    require_device(ordinal);
    require_device(peer);
    out(can_access) = 0;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return call([](Device& device) { device.streams().synchronize_all(); });
}

cudaError_t cudaDeviceReset() {
  return inquire([](Device& device) {
    if (!device.failure()) device.synchronize();
    device.reset();
    program_code().forget_modules();
    preferences = {};
    fail(cudaSuccess);
  });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return inquire([&](Device&) {
    require((flags & ~cudaDeviceMask) == 0);
    preferences.flags = flags | cudaDeviceMapHost;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return inquire([&](Device&) { out(flags) = preferences.flags; });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return inquire([&](Device&) { preferences.cache = cache; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) {
  return inquire([&](Device&) { out(cache) = preferences.cache; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return inquire([&](Device&) { preferences.limit(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return inquire([&](Device&) { out(value) = preferences.limit(limit); });
}

// Every kernel is in the report.
extern "C" cudaError_t cudaProfilerStart() { return cudaSuccess; }
extern "C" cudaError_t cudaProfilerStop() { return cudaSuccess; }
