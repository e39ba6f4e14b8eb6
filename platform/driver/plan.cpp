#include "warpline/driver/plan.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <unordered_map>
#include <utility>

namespace warpline::driver {
namespace {

using Reason = Mismatch::Reason;

/// As close to the order of the steps as their dependencies allow. Steps in a cycle are left out.
std::vector<std::size_t> sorted(const std::vector<Plan::Step>& steps) {
  std::vector<std::vector<std::size_t>> followers(steps.size());
  std::vector<std::size_t> unmet(steps.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const std::size_t before : steps[i].after) followers[before].push_back(i);
    unmet[i] = steps[i].after.size();
    if (unmet[i] == 0) ready.push(i);
  }
  std::vector<std::size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const std::size_t follower : followers[order.back()]) {
      if (--unmet[follower] == 0) ready.push(follower);
    }
  }
  return order;
}

std::optional<Reason> compare_operations(const Operation& own, const Operation& other) {
  if (own.index() != other.index()) return Reason::kind;
  const auto* kernel = std::get_if<KernelCall>(&own);
  if (kernel != nullptr && kernel->launch.cooperative != std::get<KernelCall>(other).launch.cooperative) {
    return Reason::attributes;
  }
  return std::nullopt;
}

}  // namespace

Plan::Plan(Graphs& graphs, GraphId id) : objects(graphs.graph(id).objects) {
  const std::vector<NodeId>& nodes = graphs.graph(id).nodes;
  std::unordered_map<NodeId, std::size_t> places;
  for (const NodeId node : nodes) places.emplace(node, places.size());
  for (const NodeId node_id : nodes) {
    const Node& node = graphs.node(node_id);
    Step& step = steps.emplace_back(Step{node_id, node.operation});
    for (const Dependency& dependency : node.dependencies) step.after.push_back(places[dependency.node]);
    if (const auto* child = std::get_if<ChildGraph>(&node.operation)) step.child.emplace_back(graphs, child->graph);
  }
  order = sorted(steps);
  check(order.size() == steps.size(), "the graph has a cycle");
}

std::optional<Mismatch> Plan::compare(const Plan& other) const {
  if (steps.size() != other.steps.size()) return Mismatch{Reason::topology};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& own = steps[i];
    const Step& theirs = other.steps[i];
    if (own.after.size() != theirs.after.size()) return Mismatch{Reason::topology, theirs.node};
    if (const auto edge = std::ranges::mismatch(own.after, theirs.after).in2; edge != theirs.after.end()) {
      return Mismatch{Reason::topology, theirs.node, other.steps[*edge].node};
    }
    if (const auto reason = compare_operations(own.operation, theirs.operation)) return Mismatch{*reason, theirs.node};
    if (own.child.empty()) continue;
    if (const auto mismatch = own.child.front().compare(theirs.child.front())) return mismatch;
  }
  return std::nullopt;
}

void Plan::take_operations(Plan other) {
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].operation = std::move(other.steps[i].operation);
    for (Plan& child : steps[i].child) child.take_operations(std::move(other.steps[i].child.front()));
  }
  objects = std::move(other.objects);
}

void Plan::for_each_step(const std::function<void(Step&)>& visit) {
  for (const std::size_t index : order) {
    visit(steps[index]);
    for (Plan& child : steps[index].child) child.for_each_step(visit);
  }
}

}  // namespace warpline::driver
