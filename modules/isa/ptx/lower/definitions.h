#pragma once

#include <vector>

#include "warpline/ptx/decode/graph.h"

namespace warpline::ptx {

/// By value, how many operands read it.
std::vector<std::uint32_t> count_reads(const Graph& graph);

/// By value, whether it is a constant, or is written in one place that every read must pass first.
/// Such a value is the same at all its reads as it was at the operations between.
std::vector<bool> find_stable_values(const Graph& graph);

/// The first or second operand of a binary operation.
Words operand_of(const Node& node, unsigned side);

/// Makes `node` do something else, under the same guard and for the same line of the source.
void replace_operation(Node& node, Node replacement);

/// Walks a graph, and knows at each node which earlier operations could as well be repeated there.
class Definitions {
 public:
  explicit Definitions(Graph& graph);

  /// `visit` may change a node's operation and sources, but not its results.
  template <typename Visit>
  void for_each_node(Visit visit) {
    for (BasicBlock& block : graph_.blocks) {
      block_start_ = now_;
      for (Node& node : block.nodes) {
        visit(node);
        for (const Value result : node.results) writes_[result] = {&node, now_};
        ++now_;
      }
    }
  }

  /// The unguarded operation that gave `value`, if its sources have not changed since. Otherwise null.
  [[nodiscard]] const Node* of(Value value) const;
  /// The same, if it is that idiom and `words` are all its results.
  [[nodiscard]] const Node* of(const Words& words, Idiom idiom) const;

 private:
  struct Write {
    const Node* node = nullptr;
    std::uint32_t time = 0;  // 0 if the walk has not passed it yet.
  };

  Graph& graph_;
  std::vector<bool> stable_;
  std::vector<Write> writes_;
  std::uint32_t now_ = 1;
  std::uint32_t block_start_ = 1;
};

}  // namespace warpline::ptx
