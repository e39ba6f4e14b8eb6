#include "warpline/driver/graphs.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace warpline::driver {
namespace {

bool concerns_memory(const Operation& operation) {
  return std::holds_alternative<Allocate>(operation) || std::holds_alternative<Free>(operation);
}

bool depends_on(const Node& node, NodeId other) {
  return std::ranges::find(node.dependencies, other, &Dependency::node) != node.dependencies.end();
}

void check_does_not_allocate(const Graph& graph) {
  check(!graph.allocates, "the graph allocates or frees memory", Status::not_supported);
}

}  // namespace

GraphId Graphs::clone(GraphId id) {
  const Graph& original = graph(id);
  check_does_not_allocate(original);
  const GraphId clone_id = graphs_.add({.nodes = {}, .objects = original.objects});
  std::map<NodeId, NodeId> copies;
  for (const NodeId each : original.nodes) {
    const NodeId copy = copies[each] = add(clone_id, node(each).operation);
    node(copy).original = each;
  }
  for (const Edge& edge : edges(id)) {
    node(copies[edge.to]).dependencies.push_back({copies[edge.from.node], edge.from.ports});
  }
  return clone_id;
}

void Graphs::destroy(GraphId id) {
  check(!graph(id).is_child, "the graph belongs to a node");
  check(graph(id).captures == 0, "the graph is being captured", Status::illegal_state);
  erase(id);
}

NodeId Graphs::add(GraphId id, Operation operation, const std::vector<Dependency>& dependencies) {
  Graph& owner = graph(id);
  std::set<NodeId> distinct;
  for (const Dependency& dependency : dependencies) {
    check(node(dependency.node).graph == id && distinct.insert(dependency.node).second,
          "a dependency is repeated or belongs to another graph");
  }
  if (const auto* free = std::get_if<Free>(&operation)) {
    const auto frees_it = [&](NodeId other) {
      const auto* earlier = std::get_if<Free>(&node(other).operation);
      return earlier != nullptr && earlier->address == free->address;
    };
    check(std::ranges::none_of(owner.nodes, frees_it), "the graph frees that memory already");
  }
  if (concerns_memory(operation)) {
    check(!owner.is_child, "a child graph cannot allocate or free memory", Status::not_supported);
    owner.allocates = true;
  }
  adopt(operation);
  return owner.nodes.emplace_back(nodes_.add({id, std::move(operation), dependencies}));
}

void Graphs::replace(NodeId id, Operation operation) {
  Operation& own = node(id).operation;
  check(own.index() == operation.index() && !concerns_memory(own), "the node cannot take that operation");
  adopt(operation);
  discard(std::exchange(own, std::move(operation)));
}

void Graphs::remove(NodeId id) {
  Graph& owner = graph(node(id).graph);
  check_does_not_allocate(owner);
  std::erase(owner.nodes, id);
  for (const NodeId other : owner.nodes) {
    std::erase_if(node(other).dependencies, [id](const Dependency& dependency) { return dependency.node == id; });
  }
  discard(nodes_.take(id).operation);
}

NodeId Graphs::find_in_clone(NodeId original, GraphId clone) {
  static_cast<void>(node(original));
  const std::vector<NodeId>& nodes = graph(clone).nodes;
  const auto copy = std::ranges::find(nodes, original, [this](NodeId each) { return node(each).original; });
  check(copy != nodes.end(), "the graph holds no clone of the node");
  return *copy;
}

void Graphs::check_members(GraphId id, const std::vector<NodeId>& nodes) {
  static_cast<void>(graph(id));
  for (const NodeId each : nodes) check(node(each).graph == id, "a node belongs to another graph");
}

void Graphs::connect(GraphId id, const std::vector<Edge>& edges) {
  std::set<std::pair<NodeId, NodeId>> distinct;
  for (const Edge& edge : edges) {
    check_members(id, {edge.from.node, edge.to});
    check(edge.from.node != edge.to, "a node cannot depend on itself");
    check(!depends_on(node(edge.to), edge.from.node) && distinct.emplace(edge.from.node, edge.to).second,
          "the edge exists already");
  }
  for (const Edge& edge : edges) node(edge.to).dependencies.push_back(edge.from);
}

void Graphs::disconnect(GraphId id, const std::vector<Edge>& edges) {
  check_does_not_allocate(graph(id));
  for (const Edge& edge : edges) {
    check_members(id, {edge.to});
    check(std::ranges::count(node(edge.to).dependencies, edge.from) != 0, "there is no such edge");
  }
  for (const Edge& edge : edges) std::erase(node(edge.to).dependencies, edge.from);
}

std::vector<Edge> Graphs::edges(GraphId id) {
  std::vector<Edge> all;
  for (const NodeId to : graph(id).nodes) {
    for (const Dependency& from : node(to).dependencies) all.push_back({from, to});
  }
  return all;
}

void Graphs::adopt(Operation& operation) {
  if (auto* child = std::get_if<ChildGraph>(&operation)) {
    child->graph = clone(child->graph);
    graph(child->graph).is_child = true;
  }
}

void Graphs::discard(const Operation& operation) {
  if (const auto* child = std::get_if<ChildGraph>(&operation)) erase(child->graph);
}

void Graphs::erase(GraphId id) {
  const Graph erased = graphs_.take(id);
  for (const NodeId each : erased.nodes) discard(nodes_.take(each).operation);
}

}  // namespace warpline::driver
