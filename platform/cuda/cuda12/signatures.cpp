// Calls that have other parameters in CUDA 12, and take no stream.
#include "warpline/cuda/cuda12/common.h"
#include "warpline/cuda/runtime.h"

using namespace warpline::cuda;

extern "C" {

cudaError_t cuda12RuntimeGetVersion(int* version) {
  return inquire([&](Device&) { out(version) = kCuda12Version; });
}

// These convert only for a GPU that has no doubles.
cudaError_t cuda12SetDoubleForDevice(double* /*value*/) { return cudaSuccess; }
cudaError_t cuda12SetDoubleForHost(double* /*value*/) { return cudaSuccess; }

cudaError_t cuda12MemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int ordinal) {
  return cudaMemAdvise(pointer, bytes, advice, location_of(ordinal));
}

cudaError_t cuda12GraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                               size_t count, cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode(node, graph, dependencies, nullptr, count, parameters);
}

cudaError_t cuda12GraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                       size_t count) {
  return cudaGraphAddDependencies(graph, from, to, nullptr, count);
}

cudaError_t cuda12GraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                          size_t count) {
  return cudaGraphRemoveDependencies(graph, from, to, nullptr, count);
}

cudaError_t cuda12GraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* count) {
  return cudaGraphGetEdges(graph, from, to, nullptr, count);
}

cudaError_t cuda12GraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* dependencies, size_t* count) {
  return cudaGraphNodeGetDependencies(node, dependencies, nullptr, count);
}

cudaError_t cuda12GraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* dependents, size_t* count) {
  return cudaGraphNodeGetDependentNodes(node, dependents, nullptr, count);
}

}  // extern "C"
