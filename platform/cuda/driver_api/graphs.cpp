// Graphs, their structure and their executables. The two APIs differ here only in their names.
#include "warpline/cuda/driver_api/driver_call.h"

using namespace warpline::cuda;

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) { return without_context(cudaGraphCreate, graph, flags); }

CUresult cuGraphDestroy(CUgraph graph) { return without_context(cudaGraphDestroy, graph); }

CUresult cuGraphClone(CUgraph* clone, CUgraph graph) { return without_context(cudaGraphClone, clone, graph); }

CUresult cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode node, CUgraph clone) {
  return without_context(cudaGraphNodeFindInClone, found, node, clone);
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags) {
  return without_context(cudaGraphDebugDotPrint, graph, path, flags);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return without_context(cudaGraphGetNodes, graph, nodes, count);
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return without_context(cudaGraphGetRootNodes, graph, nodes, count);
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges, size_t* count) {
  return without_context(cudaGraphGetEdges, graph, from, to, edges, count);
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* edges, size_t count) {
  return without_context(cudaGraphAddDependencies, graph, from, to, edges, count);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edges, size_t count) {
  return without_context(cudaGraphRemoveDependencies, graph, from, to, edges, count);
}

CUresult cuGraphDestroyNode(CUgraphNode node) { return without_context(cudaGraphDestroyNode, node); }

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return without_context(cudaGraphNodeGetType, node, type);
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges, size_t* count) {
  return without_context(cudaGraphNodeGetDependencies, node, nodes, edges, count);
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges, size_t* count) {
  return without_context(cudaGraphNodeGetDependentNodes, node, nodes, edges, count);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph, unsigned long long flags) {
  return through(cudaGraphInstantiateWithFlags, executable, graph, flags);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) { return without_context(cudaGraphExecDestroy, executable); }

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return without_context(cudaGraphExecGetFlags, executable, flags);
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph, CUgraphExecUpdateResultInfo* outcome) {
  return without_context(cudaGraphExecUpdate, executable, graph, outcome);
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  return without_context(cudaGraphNodeGetEnabled, executable, node, enabled);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return without_context(cudaGraphNodeSetEnabled, executable, node, enabled);
}

CUresult cuDeviceGraphMemTrim(CUdevice device) { return without_context(cudaDeviceGraphMemTrim, device); }

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return without_context(cudaDeviceGetGraphMemAttribute, device, attribute, value);
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value) {
  return without_context(cudaDeviceSetGraphMemAttribute, device, attribute, value);
}

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned references, unsigned flags) {
  return without_context(cudaUserObjectCreate, object, data, destroy, references, flags);
}

CUresult cuUserObjectRetain(CUuserObject object, unsigned count) {
  return without_context(cudaUserObjectRetain, object, count);
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count) {
  return without_context(cudaUserObjectRelease, object, count);
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags) {
  return without_context(cudaGraphRetainUserObject, graph, object, count, flags);
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return without_context(cudaGraphReleaseUserObject, graph, object, count);
}
