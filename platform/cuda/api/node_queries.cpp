// Reading graph nodes, and the attributes of kernel nodes.
#include <cuda.h>

#include <array>

#include "warpline/cuda/copies.h"
#include "warpline/cuda/kernel_calls.h"
#include "warpline/cuda/nodes.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

constexpr int kValueNode = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP;  // Only the driver API has these.

/// By the alternatives of Operation.
constexpr auto kTypes = std::to_array<int>(
    {cudaGraphNodeTypeEmpty, cudaGraphNodeTypeKernel, cudaGraphNodeTypeMemcpy, cudaGraphNodeTypeMemset,
     cudaGraphNodeTypeHost, cudaGraphNodeTypeHost, cudaGraphNodeTypeEventRecord, cudaGraphNodeTypeWaitEvent, kValueNode,
     kValueNode, cudaGraphNodeTypeMemAlloc, cudaGraphNodeTypeMemFree, cudaGraphNodeTypeGraph});
static_assert(kTypes.size() == std::variant_size_v<Operation>);

template <typename Kind>
cudaError_t with_operation(cudaGraphNode_t node, const std::function<void(Kind&)>& body) {
  return inquire([&](Device& device) { body(operation_of<Kind>(device, node)); });
}

dim3 sizes(warpline::isa::Dim3 size) { return {size.x, size.y, size.z}; }

}  // namespace

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return inquire([&](Device& device) {
    out(type) = static_cast<cudaGraphNodeType>(kTypes[device.graphs().node(node_of(node)).operation.index()]);
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* parameters) {
  return inquire([&](Device& device) {
    auto& kernel = operation_of<KernelCall>(device, node);
    std::vector<void*>& pointers = device.graphs().node(node_of(node)).argument_pointers;
    pointers.clear();
    for (const wl_parameter& each : kernel.function->parameters()) pointers.push_back(&kernel.arguments[each.offset]);
    const Launch& shape = kernel.launch;
    out(parameters) = {const_cast<void*>(kernel.handle),
                       sizes(shape.grid),
                       sizes(shape.block),
                       static_cast<unsigned>(shape.dynamic_shared_bytes),
                       pointers.data(),
                       nullptr};
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue* value) {
  return with_operation<KernelCall>(node, [&](KernelCall& kernel) { out(value) = attribute(kernel, id); });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue* value) {
  return with_operation<KernelCall>(node, [&](KernelCall& kernel) { set_attribute(kernel, id, out(value)); });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t target, cudaGraphNode_t source) {
  return inquire([&](Device& device) {
    copy_attributes(operation_of<KernelCall>(device, target), operation_of<KernelCall>(device, source));
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* parameters) {
  return with_operation<Copy>(node, [&](Copy& copy) { out(parameters) = parameters_of(copy); });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* parameters) {
  return with_operation<Fill>(node, [&](Fill& fill) { out(parameters) = parameters_of(fill); });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* parameters) {
  return with_operation<HostCall>(node, [&](HostCall& host) { out(parameters) = {host.function, host.data}; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* graph) {
  return with_operation<ChildGraph>(node, [&](ChildGraph& child) { out(graph) = handle_of(child.graph); });
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return with_operation<RecordEvent>(node, [&](RecordEvent& record) { out(event) = handle_of(record.event); });
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return with_operation<WaitEvent>(node, [&](WaitEvent& wait) { out(event) = handle_of(wait.event); });
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* parameters) {
  return with_operation<Allocate>(node, [&](Allocate& allocation) {
    out(parameters) = {};
    parameters->poolProps.allocType = cudaMemAllocationTypePinned;
    parameters->poolProps.location = {cudaMemLocationTypeDevice, 0};
    parameters->bytesize = allocation.bytes;
    parameters->dptr = pointer_to(allocation.address);
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return with_operation<Free>(node, [&](Free& free) { out(static_cast<void**>(pointer)) = pointer_to(free.address); });
}
