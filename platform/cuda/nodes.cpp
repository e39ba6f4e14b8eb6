#include "warpline/cuda/nodes.h"

#include <bit>
#include <utility>

#include "warpline/cuda/kernel_calls.h"
#include "warpline/cuda/runtime.h"

namespace warpline::cuda {
namespace {

using driver::KernelCall;
using driver::Operation;

Operation follow(const Recipe& recipe, Device& device) {
  Operation operation = recipe(device);
  if (const auto* copy = std::get_if<driver::Copy>(&operation)) require(!copy->extent.empty());
  if (const auto* fill = std::get_if<driver::Fill>(&operation)) require(!fill->extent.empty());
  return operation;
}

Operation successor_of(const Operation& old, Operation operation) {
  auto* call = std::get_if<KernelCall>(&operation);
  const auto* old_call = std::get_if<KernelCall>(&old);
  if (call != nullptr && old_call != nullptr) copy_attributes(*call, *old_call);
  return operation;
}

}  // namespace

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies, size_t count,
                     const Recipe& recipe, const cudaGraphEdgeData* edges) {
  return inquire([&](Device& device) {
    require(node != nullptr);
    *node = handle_of(
        device.graphs().add(graph_of(graph), follow(recipe, device), dependencies_of(dependencies, edges, count)));
  });
}

cudaError_t change_node(cudaGraphNode_t node, const Recipe& recipe) {
  return inquire([&](Device& device) {
    const Operation& old = device.graphs().node(node_of(node)).operation;
    device.graphs().replace(node_of(node), successor_of(old, follow(recipe, device)));
  });
}

cudaError_t change_step(cudaGraphExec_t executable, cudaGraphNode_t node, const Recipe& recipe) {
  return inquire([&](Device& device) {
    const Operation& old = device.executables().operation(executable_of(executable), node_of(node));
    device.executables().replace(executable_of(executable), node_of(node), successor_of(old, follow(recipe, device)));
  });
}

std::vector<driver::Dependency> dependencies_of(const cudaGraphNode_t* nodes, const cudaGraphEdgeData* edges,
                                                size_t count) {
  std::vector<driver::Dependency> dependencies;
  for (cudaGraphNode_t node : array_of(nodes, count)) {
    const cudaGraphEdgeData edge = edges != nullptr ? edges[dependencies.size()] : cudaGraphEdgeData{};
    require(edge.type <= cudaGraphDependencyTypeProgrammatic && edge.to_port == 0 &&
            edge.from_port <= cudaGraphKernelNodePortLaunchCompletion);
    dependencies.push_back({node_of(node), std::bit_cast<std::uint64_t>(edge)});
  }
  return dependencies;
}

std::vector<driver::NodeId> nodes_of(const cudaGraphNode_t* nodes, size_t count) {
  std::vector<driver::NodeId> ids;
  for (cudaGraphNode_t node : array_of(nodes, count)) ids.push_back(node_of(node));
  return ids;
}

driver::ExecutableOptions options_of(unsigned long long instantiate_flags) {
  if ((instantiate_flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) throw Unsupported("graphs that kernels launch");
  require((instantiate_flags & ~(cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority)) ==
          0);
  return {.frees_before_launch = (instantiate_flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0,
          .uses_node_priority = (instantiate_flags & cudaGraphInstantiateFlagUseNodePriority) != 0};
}

}  // namespace warpline::cuda
