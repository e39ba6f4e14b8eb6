// Graphs as wholes: their shape, their executables and the objects that they own.
#include <algorithm>
#include <bit>
#include <fstream>

#include "warpline/cuda/nodes.h"
#include "warpline/cuda/runtime.h"
#include "warpline/driver/captures.h"
#include "warpline/driver/graph_dot.h"

using namespace warpline::cuda;
using namespace warpline::driver;

namespace {

cudaError_t with_graphs(const std::function<void(Graphs&)>& body) {
  return inquire([&](Device& device) { body(device.graphs()); });
}

cudaError_t with_executables(const std::function<void(Executables&)>& body) {
  return inquire([&](Device& device) { body(device.executables()); });
}

/// Fills the arrays that are not null, which have room for `*count` items, and sets that to how many there are.
void give_edges(const std::vector<Edge>& edges, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* data,
                size_t* count) {
  const bool only_counts = from == nullptr && to == nullptr;
  require(count != nullptr && (data == nullptr || !only_counts));
  for (size_t i = 0; !only_counts && i < *count; ++i) {
    const Edge edge = i < edges.size() ? edges[i] : Edge{};
    require(data != nullptr || edge.from.ports == 0, cudaErrorLossyQuery);
    if (from != nullptr) from[i] = handle_of(edge.from.node);
    if (to != nullptr) to[i] = handle_of(edge.to);
    if (data != nullptr) data[i] = std::bit_cast<cudaGraphEdgeData>(edge.from.ports);
  }
  *count = only_counts ? edges.size() : std::min(*count, edges.size());
}

void give_nodes(const std::vector<NodeId>& all, cudaGraphNode_t* nodes, size_t* count) {
  std::vector<Edge> ends(all.size());
  std::ranges::transform(all, ends.begin(), [](NodeId node) { return Edge{.from = {}, .to = node}; });
  give_edges(ends, nullptr, nodes, nullptr, count);
}

std::vector<Edge> edges_of(const cudaGraphNode_t* from, const cudaGraphNode_t* to, const cudaGraphEdgeData* data,
                           size_t count) {
  const std::vector<NodeId> ends = nodes_of(to, count);
  std::vector<Edge> edges;
  for (const Dependency& start : dependencies_of(from, data, count)) edges.push_back({start, ends[edges.size()]});
  return edges;
}

cudaGraphExecUpdateResult result_of(Mismatch::Reason reason) {
  if (reason == Mismatch::Reason::topology) return cudaGraphExecUpdateErrorTopologyChanged;
  return reason == Mismatch::Reason::kind ? cudaGraphExecUpdateErrorNodeTypeChanged
                                          : cudaGraphExecUpdateErrorAttributesChanged;
}

}  // namespace

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return with_graphs([&](Graphs& graphs) {
    require(graph != nullptr && flags == 0);
    *graph = handle_of(graphs.create());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t original) {
  return with_graphs([&](Graphs& graphs) {
    require(clone != nullptr);
    *clone = handle_of(graphs.clone(graph_of(original)));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return with_graphs([&](Graphs& graphs) { graphs.destroy(graph_of(graph)); });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return with_graphs([&](Graphs& graphs) { graphs.remove(node_of(node)); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone) {
  return with_graphs(
      [&](Graphs& graphs) { out(node) = handle_of(graphs.find_in_clone(node_of(original), graph_of(clone))); });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* data, size_t count) {
  return with_graphs([&](Graphs& graphs) { graphs.connect(graph_of(graph), edges_of(from, to, data, count)); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* data, size_t count) {
  return with_graphs([&](Graphs& graphs) { graphs.disconnect(graph_of(graph), edges_of(from, to, data, count)); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return with_graphs([&](Graphs& graphs) { give_nodes(graphs.graph(graph_of(graph)).nodes, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return with_graphs([&](Graphs& graphs) {
    std::vector<NodeId> roots = graphs.graph(graph_of(graph)).nodes;
    std::erase_if(roots, [&](NodeId node) { return !graphs.node(node).dependencies.empty(); });
    give_nodes(roots, nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* data,
                              size_t* count) {
  return with_graphs([&](Graphs& graphs) {
    require((from == nullptr) == (to == nullptr));
    give_edges(graphs.edges(graph_of(graph)), from, to, data, count);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* data,
                                         size_t* count) {
  return with_graphs([&](Graphs& graphs) {
    std::vector<Edge> edges;
    for (const Dependency& from : graphs.node(node_of(node)).dependencies) edges.push_back({from});
    give_edges(edges, nodes, nullptr, data, count);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* data,
                                           size_t* count) {
  return with_graphs([&](Graphs& graphs) {
    std::vector<Edge> edges = graphs.edges(graphs.node(node_of(node)).graph);
    std::erase_if(edges, [&](const Edge& edge) { return edge.from.node != node_of(node); });
    give_edges(edges, nullptr, nodes, data, count);
  });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return with_graphs([&](Graphs& graphs) {
    const std::string text = dot_text(graphs, graph_of(graph), flags != 0);
    require((std::ofstream(&out(path)) << text << std::flush).good(), cudaErrorOperatingSystem);
  });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return call([&](Device& device) {
    require(executable != nullptr);
    device.captures().check_unrepeatable_call();
    *executable = handle_of(device.executables().instantiate(graph_of(graph), options_of(flags)));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(executable, graph, flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return with_executables([&](Executables& executables) { executables.destroy(executable_of(executable)); });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return with_executables([&](Executables& executables) {
    const ExecutableOptions& options = executables.options(executable_of(executable));
    out(flags) = (options.frees_before_launch ? cudaGraphInstantiateFlagAutoFreeOnLaunch : 0) |
                 (options.uses_node_priority ? cudaGraphInstantiateFlagUseNodePriority : 0);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* info) {
  return call([&](Device& device) {
    out(info) = {cudaGraphExecUpdateError, nullptr, nullptr};
    const std::optional<Mismatch> mismatch = device.executables().update(executable_of(executable), graph_of(graph));
    info->result = cudaGraphExecUpdateSuccess;
    if (mismatch) *info = {result_of(mismatch->reason), handle_of(mismatch->node), handle_of(mismatch->dependency)};
    require(!mismatch, cudaErrorGraphExecUpdateFailure);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled) {
  return with_executables(
      [&](Executables& all) { all.enabled(executable_of(executable), node_of(node)) = enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled) {
  return with_executables(
      [&](Executables& all) { out(enabled) = all.enabled(executable_of(executable), node_of(node)) ? 1 : 0; });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destructor, unsigned count,
                                 unsigned flags) {
  return inquire([&](Device& device) {
    require(object != nullptr && flags == cudaUserObjectNoDestructorSync);
    *object = handle_of(device.user_objects().create({destructor, data}, count));
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count) {
  return inquire([&](Device& device) {
    device.user_objects().retain(user_object_of(object), device.user_objects().of_program(), count);
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count) {
  return inquire([&](Device& device) { device.user_objects().of_program().remove(user_object_of(object), count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count, unsigned flags) {
  return inquire([&](Device& device) {
    require(flags <= cudaGraphUserObjectMove);
    device.user_objects().retain(user_object_of(object), device.graphs().graph(graph_of(graph)).objects, count);
    if (flags == cudaGraphUserObjectMove) device.user_objects().of_program().remove(user_object_of(object), count);
  });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count) {
  return with_graphs(
      [&](Graphs& graphs) { graphs.graph(graph_of(graph)).objects.remove(user_object_of(object), count); });
}
