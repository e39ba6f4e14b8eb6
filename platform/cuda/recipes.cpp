#include "warpline/cuda/recipes.h"

#include "warpline/cuda/copies.h"
#include "warpline/cuda/kernel_calls.h"
#include "warpline/cuda/locations.h"
#include "warpline/driver/graph_memory.h"

namespace warpline::cuda::recipes {
namespace {

using namespace driver;

EventId existing(Device& device, cudaEvent_t event) {
  require(device.streams().exists(event_of(event)));
  return event_of(event);
}

/// The members of cudaGraphNodeParams begin as the older structures do. CUDA 13.2 has more at their ends.
template <typename Older, typename Newer>
Older* as_older(Newer& parameters) {
  static_assert(sizeof(Older) <= sizeof(Newer));
  return reinterpret_cast<Older*>(&parameters);
}

Recipe choose(cudaGraphNodeParams& parameters) {
  switch (parameters.type) {
    case cudaGraphNodeTypeKernel:
      return kernel(as_older<cudaKernelNodeParams>(parameters.kernel));
    case cudaGraphNodeTypeMemcpy:
      return copy(&parameters.memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
      return fill(as_older<cudaMemsetParams>(parameters.memset));
    case cudaGraphNodeTypeHost:
      return host(as_older<cudaHostNodeParams>(parameters.host));
    case cudaGraphNodeTypeGraph:
      if (parameters.graph.ownership != cudaGraphChildGraphOwnershipClone) {
        throw Unsupported("child graphs with cudaGraphChildGraphOwnershipMove");
      }
      return child(parameters.graph.graph);
    case cudaGraphNodeTypeEmpty:
      return empty();
    case cudaGraphNodeTypeEventRecord:
      return record(parameters.eventRecord.event);
    case cudaGraphNodeTypeWaitEvent:
      return wait(parameters.eventWait.event);
    case cudaGraphNodeTypeMemAlloc:
      return allocate(as_older<cudaMemAllocNodeParams>(parameters.alloc));
    case cudaGraphNodeTypeMemFree:
      return free(parameters.free.dptr);
    case cudaGraphNodeTypeConditional:
      throw Unsupported("conditional graph nodes");
    case cudaGraphNodeTypeExtSemaphoreSignal:
    case cudaGraphNodeTypeExtSemaphoreWait:
      throw Unsupported("external semaphores");
    default:
      throw ApiError(cudaErrorInvalidValue);
  }
}

}  // namespace

Recipe kernel(const cudaKernelNodeParams* parameters) {
  return [=](Device& device) { return kernel_call_of(device, out(parameters)); };
}

Recipe copy(const cudaMemcpy3DParms* parameters) {
  return [=](Device& device) { return copy_of(device, out(parameters)); };
}

Recipe copy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind) {
  return [=](Device& device) { return copy_of(device, target, source, bytes, kind); };
}

Recipe to_symbol(const void* symbol, const void* source, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Device& device) { return copy_to_symbol(device, symbol, source, bytes, offset, kind); };
}

Recipe from_symbol(void* target, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Device& device) { return copy_from_symbol(device, target, symbol, bytes, offset, kind); };
}

Recipe fill(const cudaMemsetParams* parameters) {
  return [=](Device& device) { return fill_of(device, out(parameters)); };
}

Recipe host(const cudaHostNodeParams* parameters) {
  return [=](Device&) {
    require(out(parameters).fn != nullptr);
    return HostCall{parameters->fn, parameters->userData};
  };
}

Recipe child(cudaGraph_t graph) {
  return [=](Device&) { return ChildGraph{graph_of(graph)}; };
}

Recipe empty() {
  return [](Device&) { return Nothing{}; };
}

Recipe record(cudaEvent_t event) {
  return [=](Device& device) { return RecordEvent{existing(device, event)}; };
}

Recipe wait(cudaEvent_t event) {
  return [=](Device& device) { return WaitEvent{existing(device, event)}; };
}

Recipe allocate(cudaMemAllocNodeParams* parameters) {
  return [=](Device& device) {
    const cudaMemPoolProps& pool = out(parameters).poolProps;
    require_device_pool(pool.location, pool.allocType);
    require(pool.handleTypes == cudaMemHandleTypeNone);
    Allocate allocation = device.graph_memory().plan_allocation(parameters->bytesize);
    parameters->dptr = pointer_to(allocation.address);
    return allocation;
  };
}

Recipe free(void* pointer) {
  return [=](Device& device) { return device.graph_memory().plan_free(address_of(pointer)); };
}

Recipe any(cudaGraphNodeParams* parameters) {
  return [=](Device& device) { return choose(out(parameters))(device); };
}

}  // namespace warpline::cuda::recipes
