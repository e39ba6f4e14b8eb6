// The driver API's contexts. All of them share the one GPU, its address space and its default stream.
#pragma once

#include <cuda.h>

#include <functional>

namespace warpline::cuda {

/// This thread's, or null.
CUcontext current_context();
/// Throws unless the context exists and has not been destroyed. Null stands for the current one.
CUcontext live_context(CUcontext context = nullptr);
CUcontext primary_context();
/// The runtime makes the primary context current on a thread that has none.
void note_runtime_call();

/// `release` runs when the current context is destroyed, unless the resource has been disowned by then.
void own(const void* resource, std::function<void()> release);
/// False if it had no owner.
bool disown(const void* resource);
/// The primary context has all that no other owns.
CUcontext owner_of(const void* resource);

}  // namespace warpline::cuda
