#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "warpline/driver/plan.h"

namespace warpline::driver {

class Channel;
class GraphMemory;
class Issuer;
class Queues;
class Streams;

struct ExecutableOptions {
  bool frees_before_launch = false;  // Frees what its last launch left allocated, which otherwise forbids a launch.
  bool uses_node_priority = false;   // In place of the launching stream's.
};

/// Graphs that are ready to launch. Later changes to a graph do not reach its executables, nor do changes to an
/// executable reach the launches that it has had.
class Executables {
 public:
  Executables(Channel& channel, Queues& queues, Streams& streams, Issuer& issuer, Graphs& graphs, GraphMemory& memory);

  [[nodiscard]] ExecutableId instantiate(GraphId graph, ExecutableOptions options = {});
  /// Its launches go on.
  void destroy(ExecutableId id) { executables_.take(id); }
  [[nodiscard]] const ExecutableOptions& options(ExecutableId id);

  /// Follows the stream's work and the executable's last launch. Independent branches overlap.
  void launch(ExecutableId id, StreamId stream);
  /// Makes ready whatever its first launch would.
  void upload(ExecutableId id, StreamId stream);

  /// Takes the operations of a graph of the same shape, or says why it cannot.
  [[nodiscard]] std::optional<Mismatch> update(ExecutableId id, GraphId graph);
  /// These name a step by the node that it was instantiated from.
  [[nodiscard]] const Operation& operation(ExecutableId id, NodeId node) { return step(id, node).operation; }
  void replace(ExecutableId id, NodeId node, Operation operation);
  /// Only kernels, copies and fills can be switched off.
  [[nodiscard]] bool& enabled(ExecutableId id, NodeId node);

 private:
  struct Executable;

  Plan::Step& step(ExecutableId id, NodeId node);

  Channel& channel_;
  Queues& queues_;
  Streams& streams_;
  Issuer& issuer_;
  Graphs& graphs_;
  GraphMemory& memory_;
  Table<ExecutableId, std::shared_ptr<Executable>> executables_{Status::invalid_value, "there is no such executable"};
};

}  // namespace warpline::driver
