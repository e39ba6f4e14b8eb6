// The nodes of graphs, kind by kind.
#include <algorithm>
#include <cstring>

#include "warpline/cuda/driver_api/conversions.h"
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

namespace {

template <typename Kernel>
cudaError_t with_kernel(const Kernel* kernel, const std::function<cudaError_t(const cudaKernelNodeParams*)>& body) {
  const Kernel& k = out(kernel);
  void* function = k.func != nullptr ? static_cast<void*>(k.func) : k.kern;
  const cudaKernelNodeParams converted{function,
                                       {k.gridDimX, k.gridDimY, k.gridDimZ},
                                       {k.blockDimX, k.blockDimY, k.blockDimZ},
                                       k.sharedMemBytes,
                                       k.kernelParams,
                                       k.extra};
  return body(&converted);
}

cudaError_t with_copy(const CUDA_MEMCPY3D* copy, const std::function<cudaError_t(const cudaMemcpy3DParms*)>& body) {
  const cudaMemcpy3DParms converted = runtime_copy(copy);
  return body(&converted);
}

/// The other kinds of node have one layout in both APIs.
cudaError_t with_node(CUgraphNodeParams* node, const std::function<cudaError_t(cudaGraphNodeParams*)>& body) {
  auto converted = as<cudaGraphNodeParams>(out(node));
  switch (node->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      std::ranges::fill(converted.reserved1, 0);
      return with_kernel(&node->kernel, [&](const cudaKernelNodeParams* kernel) {
        std::memcpy(converted.reserved1, kernel, sizeof *kernel);  // The same fields begin converted.kernel.
        return body(&converted);
      });
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      std::ranges::fill(converted.reserved1, 0);
      converted.memcpy.copyParams = runtime_copy(&node->memcpy.copyParams);
      return body(&converted);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      throw Unsupported("graph nodes of batched memory operations");
    default:
      return body(as<cudaGraphNodeParams*>(node));
  }
}

}  // namespace

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData* edges,
                        size_t count, CUgraphNodeParams* parameters) {
  return after_init([&] {
    return with_node(parameters, [&](auto* converted) {
      return cudaGraphAddNode(node, graph, after, as<const cudaGraphEdgeData*>(edges), count, converted);
    });
  });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return after_init(
      [&] { return with_node(parameters, [&](auto* converted) { return cudaGraphNodeSetParams(node, converted); }); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams* parameters) {
  return after_init([&] {
    return with_node(parameters,
                     [&](auto* converted) { return cudaGraphExecNodeSetParams(executable, node, converted); });
  });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return after_init([&] {
    return with_kernel(kernel,
                       [&](auto* converted) { return cudaGraphAddKernelNode(node, graph, after, count, converted); });
  });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return after_init([&] {
    return with_kernel(kernel, [&](auto* converted) { return cudaGraphKernelNodeSetParams(node, converted); });
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* kernel) {
  return after_init([&] {
    return with_kernel(kernel,
                       [&](auto* converted) { return cudaGraphExecKernelNodeSetParams(executable, node, converted); });
  });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* kernel) {
  return after_init([&] {
    cudaKernelNodeParams k{};
    check(cudaGraphKernelNodeGetParams(node, &k));
    return give(kernel, CUDA_KERNEL_NODE_PARAMS{as<CUfunction>(k.func), k.gridDim.x, k.gridDim.y, k.gridDim.z,
                                                k.blockDim.x, k.blockDim.y, k.blockDim.z, k.sharedMemBytes,
                                                k.kernelParams, k.extra, as<CUkernel>(k.func), nullptr});
  });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute, CUkernelNodeAttrValue* value) {
  return without_context(cudaGraphKernelNodeGetAttribute, node, attribute, value);
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value) {
  return without_context(cudaGraphKernelNodeSetAttribute, node, attribute, value);
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode target, CUgraphNode source) {
  return without_context(cudaGraphKernelNodeCopyAttributes, target, source);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return after_init([&] {
    return with_copy(copy,
                     [&](auto* converted) { return cudaGraphAddMemcpyNode(node, graph, after, count, converted); });
  });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return after_init(
      [&] { return with_copy(copy, [&](auto* converted) { return cudaGraphMemcpyNodeSetParams(node, converted); }); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D* copy,
                                        CUcontext /*context*/) {
  return after_init([&] {
    return with_copy(copy,
                     [&](auto* converted) { return cudaGraphExecMemcpyNodeSetParams(executable, node, converted); });
  });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  return after_init([&] {
    cudaMemcpy3DParms box{};
    check(cudaGraphMemcpyNodeGetParams(node, &box));
    return give(copy, driver_copy(box));
  });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext /*context*/) {
  return without_context(cudaGraphAddMemsetNode, node, graph, after, count, fill);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  return without_context(cudaGraphMemsetNodeGetParams, node, fill);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return without_context(cudaGraphMemsetNodeSetParams, node, fill);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
  return without_context(cudaGraphExecMemsetNodeSetParams, executable, node, fill);
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                            const CUDA_HOST_NODE_PARAMS* host) {
  return without_context(cudaGraphAddHostNode, node, graph, after, count, host);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* host) {
  return without_context(cudaGraphHostNodeGetParams, node, host);
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* host) {
  return without_context(cudaGraphHostNodeSetParams, node, host);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_HOST_NODE_PARAMS* host) {
  return without_context(cudaGraphExecHostNodeSetParams, executable, node, host);
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
  return without_context(cudaGraphAddEmptyNode, node, graph, after, count);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                  CUgraph child) {
  return without_context(cudaGraphAddChildGraphNode, node, graph, after, count, child);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return without_context(cudaGraphChildGraphNodeGetGraph, node, child);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child) {
  return without_context(cudaGraphExecChildGraphNodeSetParams, executable, node, child);
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                   CUevent event) {
  return without_context(cudaGraphAddEventRecordNode, node, graph, after, count, event);
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return without_context(cudaGraphEventRecordNodeGetEvent, node, event);
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return without_context(cudaGraphEventRecordNodeSetEvent, node, event);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return without_context(cudaGraphExecEventRecordNodeSetEvent, executable, node, event);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                 CUevent event) {
  return without_context(cudaGraphAddEventWaitNode, node, graph, after, count, event);
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return without_context(cudaGraphEventWaitNodeGetEvent, node, event);
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return without_context(cudaGraphEventWaitNodeSetEvent, node, event);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return without_context(cudaGraphExecEventWaitNodeSetEvent, executable, node, event);
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return without_context(cudaGraphAddMemAllocNode, node, graph, after, count, allocation);
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return without_context(cudaGraphMemAllocNodeGetParams, node, allocation);
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                               CUdeviceptr address) {
  return without_context(cudaGraphAddMemFreeNode, node, graph, after, count, address);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return without_context(cudaGraphMemFreeNodeGetParams, node, address);
}
