#include "warpline/cuda/driver_api/contexts.h"

#include <map>
#include <mutex>
#include <vector>

#include "warpline/cuda/driver_api/driver_call.h"

namespace warpline::cuda {
namespace {

/// A handle is a number that is never used again, and is the context's id too.
CUcontext numbered(std::uint64_t number) { return static_cast<CUcontext>(pointer_to(number)); }

struct Owned {
  CUcontext owner;
  std::function<void()> release;
};

struct Contexts {
  std::recursive_mutex mutex;
  std::map<CUcontext, unsigned> flags;  // Of each live context but the primary.
  std::uint64_t last_number = 1;
  unsigned primary_references = 0;
  std::map<const void*, Owned> resources;
} contexts;

/// This has no destructor, so that contexts work during exit too.
std::vector<CUcontext>& context_stack() {
  thread_local auto* stack = new std::vector<CUcontext>;
  return *stack;
}

bool primary_is_active() { return contexts.primary_references > 0 || runtime_is_in_use(); }

/// Runs `body` with the table of contexts to itself.
CUresult with_contexts(const DriverBody& body) {
  return after_init([&] {
    const std::lock_guard lock(contexts.mutex);
    return body();
  });
}

/// A context that is alone takes everything with it, even a fault.
cudaError_t clear(CUcontext context, bool is_alone) {
  std::vector<std::function<void()>> releases;
  std::erase_if(contexts.resources, [&](const auto& resource) {
    if (resource.second.owner == context) releases.push_back(resource.second.release);
    return resource.second.owner == context;
  });
  for (const auto& release : releases) release();
  return is_alone ? cudaDeviceReset() : cudaSuccess;
}

CUresult create(CUcontext* context, unsigned flags, CUdevice device, bool limits_resources) {
  return with_contexts([&] {
    require_device(device);
    require(context != nullptr && (flags & ~CU_CTX_FLAGS_MASK) == 0);
    require(!limits_resources, cudaErrorUnsupportedExecAffinity);
    *context = numbered(++contexts.last_number);
    contexts.flags[*context] = flags;
    context_stack().push_back(*context);
    return cudaSuccess;
  });
}

}  // namespace

CUcontext current_context() { return context_stack().empty() ? nullptr : context_stack().back(); }
CUcontext primary_context() { return numbered(1); }

CUcontext live_context(CUcontext context) {
  const bool implied = context == nullptr;
  if (implied) context = current_context();
  const std::lock_guard lock(contexts.mutex);
  if (context == primary_context() ? primary_is_active() : contexts.flags.contains(context)) return context;
  throw ApiError(implied && context != nullptr ? cudaErrorContextIsDestroyed : cudaErrorDeviceUninitialized);
}

void note_runtime_call() {
  if (context_stack().empty()) context_stack().push_back(primary_context());
}

void own(const void* resource, std::function<void()> release) {
  const std::lock_guard lock(contexts.mutex);
  contexts.resources[resource] = {current_context(), std::move(release)};
}

bool disown(const void* resource) {
  const std::lock_guard lock(contexts.mutex);
  return contexts.resources.erase(resource) != 0;
}

CUcontext owner_of(const void* resource) {
  const std::lock_guard lock(contexts.mutex);
  const auto found = contexts.resources.find(resource);
  return found == contexts.resources.end() ? primary_context() : found->second.owner;
}

}  // namespace warpline::cuda

using namespace warpline::cuda;

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return with_contexts([&] {
    require_device(device);
    out(context) = primary_context();
    ++contexts.primary_references;
    return cudaSuccess;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return with_contexts([&] {
    require_device(device);
    require(contexts.primary_references > 0, cudaErrorDeviceUninitialized);
    --contexts.primary_references;
    return primary_is_active() ? cudaSuccess : clear(primary_context(), contexts.flags.empty());
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return with_contexts([&] {
    require_device(device);
    return clear(primary_context(), contexts.flags.empty());
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return after_init([&] {
    require_device(device);
    return cudaSetDeviceFlags(flags);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return with_contexts([&] {
    require_device(device);
    check(cudaGetDeviceFlags(flags));
    *flags &= ~cudaDeviceMapHost;  // Only the runtime reports it.
    return give(active, primary_is_active());
  });
}

CUresult cuCtxCreate_v2(CUcontext* context, unsigned flags, CUdevice device) {
  return create(context, flags, device, false);
}

CUresult cuCtxCreate_v3(CUcontext* context, CUexecAffinityParam* /*limits*/, int count, unsigned flags,
                        CUdevice device) {
  return create(context, flags, device, count > 0);
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return create(context, flags, device, parameters != nullptr && parameters->numExecAffinityParams > 0);
}

CUresult cuCtxDestroy(CUcontext context) {
  return with_contexts([&] {
    require(context != nullptr);
    require(contexts.flags.erase(context) == 1, cudaErrorDeviceUninitialized);
    if (current_context() == context) context_stack().pop_back();
    return clear(context, contexts.flags.empty() && !primary_is_active());
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return after_init([&] {
    require(context != nullptr);
    context_stack().push_back(live_context(context));
    return cudaSuccess;
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return after_init([&] {
    require(current_context() != nullptr, cudaErrorDeviceUninitialized);
    give_if_wanted(context, current_context());
    context_stack().pop_back();
    return cudaSuccess;
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return after_init([&] {
    if (context != nullptr) live_context(context);
    if (current_context() != nullptr) context_stack().pop_back();
    if (context != nullptr) context_stack().push_back(context);
    return cudaSuccess;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return after_init([&] { return give(context, current_context()); });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return with_contexts([&] {
    CUcontext context = live_context();
    return context == primary_context() ? cudaGetDeviceFlags(flags) : give(flags, contexts.flags[context]);
  });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return with_contexts([&] {
    CUcontext context = live_context();
    require((flags & ~CU_CTX_FLAGS_MASK) == 0);
    return context == primary_context() ? cudaSetDeviceFlags(flags) : give(&contexts.flags[context], flags);
  });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return after_init([&] { return give(id, live_context(context)); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return after_init([&] {
    live_context(context);
    return give(version, 3020);  // The release that made pointers 64 bits wide. Contexts have not changed since.
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return after_init([&] {
    live_context(context);
    return give(device, 0);
  });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return after_init([&] {
    live_context(context);
    return cudaDeviceSynchronize();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }
CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }
CUresult cuCtxGetLimit(size_t* value, CUlimit limit) { return through(cudaDeviceGetLimit, value, limit); }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { return through(cudaDeviceSetLimit, limit, value); }
CUresult cuCtxGetCacheConfig(CUfunc_cache* cache) { return through(cudaDeviceGetCacheConfig, cache); }
CUresult cuCtxSetCacheConfig(CUfunc_cache cache) { return through(cudaDeviceSetCacheConfig, cache); }
CUresult cuCtxGetSharedMemConfig(CUsharedconfig* banks) { return through(cudaDeviceGetSharedMemConfig, banks); }
CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks) { return through(cudaDeviceSetSharedMemConfig, banks); }
CUresult cuCtxResetPersistingL2Cache() { return through(cudaCtxResetPersistingL2Cache); }

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return through(cudaDeviceGetStreamPriorityRange, least, greatest);
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned /*flags*/) {
  return in_context([&] {
    live_context(peer);
    return cudaErrorPeerAccessUnsupported;  // A GPU is not its own peer.
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext /*peer*/) {
  return in_context([] { return cudaErrorPeerAccessNotEnabled; });
}

}  // extern "C"
