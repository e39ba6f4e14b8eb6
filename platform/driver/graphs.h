#pragma once

#include <cstdint>
#include <vector>

#include "warpline/driver/operation.h"
#include "warpline/driver/table.h"
#include "warpline/driver/user_objects.h"

namespace warpline::driver {

struct Dependency {
  NodeId node{};
  std::uint64_t ports = 0;  // The API's note that a part of the node would do. All of it is always waited for.

  bool operator==(const Dependency&) const = default;
};

struct Edge {
  Dependency from;
  NodeId to{};
};

struct Node {
  GraphId graph{};
  Operation operation;
  std::vector<Dependency> dependencies = {};
  NodeId original{};                          // If it is part of a clone.
  std::vector<void*> argument_pointers = {};  // Lent to the program when it reads a kernel's parameters.
};

struct Graph {
  std::vector<NodeId> nodes;  // In the order in which they were added.
  References objects;
  bool is_child = false;
  unsigned captures = 0;   // That are adding to it.
  bool allocates = false;  // Or frees. Such a graph can only grow, and can be neither cloned nor a child.
};

/// Graphs as the program builds and reads them. Executables runs them.
class Graphs {
 public:
  [[nodiscard]] GraphId create() { return graphs_.add({}); }
  [[nodiscard]] GraphId clone(GraphId id);
  void destroy(GraphId id);
  [[nodiscard]] Graph& graph(GraphId id) { return graphs_.find(id); }

  /// The node of a ChildGraph gets a clone of its own.
  NodeId add(GraphId id, Operation operation, const std::vector<Dependency>& dependencies = {});
  /// With an operation of the same kind.
  void replace(NodeId id, Operation operation);
  void remove(NodeId id);
  [[nodiscard]] Node& node(NodeId id) { return nodes_.find(id); }
  [[nodiscard]] NodeId find_in_clone(NodeId original, GraphId clone);
  /// Throws unless every node is in the graph.
  void check_members(GraphId id, const std::vector<NodeId>& nodes);

  /// Both change nothing if any edge is wrong.
  void connect(GraphId id, const std::vector<Edge>& edges);
  void disconnect(GraphId id, const std::vector<Edge>& edges);
  [[nodiscard]] std::vector<Edge> edges(GraphId id);

 private:
  void adopt(Operation& operation);
  void discard(const Operation& operation);
  void erase(GraphId id);

  Table<GraphId, Graph> graphs_{Status::invalid_value, "there is no such graph"};
  Table<NodeId, Node> nodes_{Status::invalid_value, "there is no such node"};
};

}  // namespace warpline::driver
