#include "warpline/ptx/lower/definitions.h"

#include <algorithm>

#include "warpline/ptx/lower/analysis.h"

namespace warpline::ptx {

std::vector<std::uint32_t> count_reads(const Graph& graph) {
  std::vector<std::uint32_t> reads(graph.values.size());
  for (const BasicBlock& block : graph.blocks) {
    for (const Node& node : block.nodes) node.for_each_input([&](Value value) { ++reads[value]; });
  }
  return reads;
}

std::vector<bool> find_stable_values(const Graph& graph) {
  std::vector<bool> written(graph.values.size());
  std::vector<bool> stable(graph.values.size(), true);
  for (const BasicBlock& block : graph.blocks) {
    for (const Node& node : block.nodes) {
      for (const Value result : node.results) {
        stable[result] = !written[result];
        written[result] = true;
      }
    }
  }
  const Liveness live = find_liveness(graph);
  for (const Value undefined : live.in.front()) stable[undefined] = false;
  return stable;
}

Words operand_of(const Node& node, unsigned side) {
  const std::size_t size = node.sources.size() / 2;
  return {node.sources.begin() + side * size, node.sources.begin() + (side + 1) * size};
}

void replace_operation(Node& node, Node replacement) {
  replacement.guard = node.guard;
  replacement.guard_negated = node.guard_negated;
  replacement.origin = node.origin;
  node = std::move(replacement);
}

Definitions::Definitions(Graph& graph)
    : graph_(graph), stable_(find_stable_values(graph)), writes_(graph.values.size()) {
  for (const BasicBlock& block : graph.blocks) {
    for (const Node& node : block.nodes) {
      for (const Value result : node.results) writes_[result].node = &node;
    }
  }
}

const Node* Definitions::of(Value value) const {
  if (value >= writes_.size()) return nullptr;  // A constant that was made during the walk.
  const Write& write = writes_[value];
  const bool in_this_block = write.time >= block_start_;
  if (write.node == nullptr || write.node->is_guarded() || (!in_this_block && !stable_[value])) return nullptr;
  const auto is_unchanged = [&](Value source) {
    return graph_.is_constant(source) || (in_this_block ? writes_[source].time < write.time : stable_[source]);
  };
  return std::all_of(write.node->sources.begin(), write.node->sources.end(), is_unchanged) ? write.node : nullptr;
}

const Node* Definitions::of(const Words& words, Idiom idiom) const {
  const Node* const node = of(words.front());
  return node != nullptr && node->idiom == idiom && node->results == words && of(words.back()) == node ? node : nullptr;
}

}  // namespace warpline::ptx
