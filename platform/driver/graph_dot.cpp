#include "warpline/driver/graph_dot.h"

#include <fmt/core.h>

#include <array>

#include "warpline/driver/function.h"
#include "warpline/driver/graphs.h"

namespace warpline::driver {
namespace {

/// By the alternatives of Operation.
constexpr std::array kKinds{"EMPTY",      "KERNEL",      "MEMCPY",     "MEMSET",    "HOST",     "HOST", "EVENT_RECORD",
                            "EVENT_WAIT", "WRITE_VALUE", "WAIT_VALUE", "MEM_ALLOC", "MEM_FREE", "GRAPH"};
static_assert(kKinds.size() == std::variant_size_v<Operation>);

std::string text_of(Extent extent) { return fmt::format("{}x{}x{} bytes", extent.width, extent.height, extent.depth); }
std::string text_of(isa::Dim3 size) { return fmt::format("({}, {}, {})", size.x, size.y, size.z); }

std::string details_of(const Operation& operation) {
  if (const auto* call = std::get_if<KernelCall>(&operation)) {
    const Launch& launch = call->launch;
    return fmt::format("<<<{}, {}, {}>>>", text_of(launch.grid), text_of(launch.block), launch.dynamic_shared_bytes);
  }
  if (const auto* copy = std::get_if<Copy>(&operation)) {
    return fmt::format("{} from {:#x} to {:#x}", text_of(copy->extent), copy->source.first, copy->target.first);
  }
  if (const auto* fill = std::get_if<Fill>(&operation)) {
    return fmt::format("{} at {:#x} with {:#x}", text_of(fill->extent), fill->target.first, fill->pattern.value);
  }
  if (const auto* allocate = std::get_if<Allocate>(&operation)) {
    return fmt::format("{} bytes at {:#x}", allocate->bytes, allocate->address);
  }
  const auto* free = std::get_if<Free>(&operation);
  return free != nullptr ? fmt::format("{:#x}", free->address) : "";
}

std::string name_of(NodeId node) { return fmt::format("node_{}", static_cast<std::uint64_t>(node)); }

std::string cluster_of(Graphs& graphs, GraphId graph, bool detailed) {
  std::string text = fmt::format("subgraph cluster_{0} {{\nlabel=\"graph {0}\";\n", static_cast<std::uint64_t>(graph));
  for (const NodeId id : graphs.graph(graph).nodes) {
    const Operation& operation = graphs.node(id).operation;
    std::string label = kKinds[operation.index()];
    if (const auto* call = std::get_if<KernelCall>(&operation)) label += "\\n" + call->function->name();
    if (const auto* child = std::get_if<ChildGraph>(&operation)) {
      label += fmt::format(" {}", static_cast<std::uint64_t>(child->graph));
      text += cluster_of(graphs, child->graph, detailed);
    }
    text += fmt::format("{} [label=\"{}\\n{}\"];\n", name_of(id), label, detailed ? details_of(operation) : "");
  }
  for (const Edge& edge : graphs.edges(graph)) {
    text += fmt::format("{} -> {};\n", name_of(edge.from.node), name_of(edge.to));
  }
  return text + "}\n";
}

}  // namespace

std::string dot_text(Graphs& graphs, GraphId graph, bool detailed) {
  return "digraph dot {\nnode [shape=box];\n" + cluster_of(graphs, graph, detailed) + "}\n";
}

}  // namespace warpline::driver
