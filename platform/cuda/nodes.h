// What the calls on graph nodes share.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <vector>

#include "warpline/cuda/errors.h"
#include "warpline/cuda/handles.h"
#include "warpline/driver/executables.h"
#include "warpline/driver/graphs.h"

namespace warpline::cuda {

/// Makes a node's operation from a call's arguments.
using Recipe = std::function<driver::Operation(driver::Device&)>;

/// The whole of a call that adds a node, changes one in its graph, or changes one in an executable.
/// A kernel node keeps its attributes.
cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies, size_t count,
                     const Recipe& recipe, const cudaGraphEdgeData* edges = nullptr);
cudaError_t change_node(cudaGraphNode_t node, const Recipe& recipe);
cudaError_t change_step(cudaGraphExec_t executable, cudaGraphNode_t node, const Recipe& recipe);

/// Throws if the node is of another kind.
template <typename Kind>
Kind& operation_of(driver::Device& device, cudaGraphNode_t node) {
  return out(std::get_if<Kind>(&device.graphs().node(node_of(node)).operation));
}

/// `edges` may be null, for plain ones.
std::vector<driver::Dependency> dependencies_of(const cudaGraphNode_t* nodes, const cudaGraphEdgeData* edges,
                                                size_t count);
std::vector<driver::NodeId> nodes_of(const cudaGraphNode_t* nodes, size_t count);
driver::ExecutableOptions options_of(unsigned long long instantiate_flags);

}  // namespace warpline::cuda
