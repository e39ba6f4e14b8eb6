#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "warpline/driver/graphs.h"

namespace warpline::driver {

/// Why a plan cannot take the operations of another.
struct Mismatch {
  enum class Reason : std::uint8_t { topology, kind, attributes };

  Reason reason;
  NodeId node{};        // Of the other plan's graph.
  NodeId dependency{};  // If an edge differs.
};

/// A snapshot of a graph and its children, sorted for launching.
struct Plan {
  struct Step {
    NodeId node{};
    Operation operation;
    std::vector<std::size_t> after = {};
    std::vector<Plan> child = {};  // One, if the operation is a ChildGraph.
    bool enabled = true;
  };

  /// Throws if the graph has a cycle.
  Plan(Graphs& graphs, GraphId id);

  /// Steps are paired in the order in which their nodes were added.
  [[nodiscard]] std::optional<Mismatch> compare(const Plan& other) const;
  /// From a plan that compare() has accepted. Steps keep their places, their nodes and whether they are enabled.
  void take_operations(Plan other);

  /// Calls `visit` for the steps of children too, each after those that it depends on.
  void for_each_step(const std::function<void(Step&)>& visit);

  std::vector<Step> steps;
  std::vector<std::size_t> order;
  References objects;
};

}  // namespace warpline::driver
