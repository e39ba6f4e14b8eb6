// The passes that drop operations.
#include <algorithm>
#include <boost/range/adaptor/reversed.hpp>

#include "warpline/ptx/decode/forms.h"
#include "warpline/ptx/lower/definitions.h"
#include "warpline/ptx/lower/lower.h"

namespace warpline::ptx {
namespace {

bool is_widening(const Node& node) {
  return node.idiom == Idiom::multiply_wide_signed || node.idiom == Idiom::multiply_wide_unsigned;
}

/// What `value` is a copy of, or itself. An extended word is one too, unless `reader` takes all 64 bits.
Value original_of(Value value, const Node& reader, const Definitions& definitions, const Graph& graph) {
  const Node* const node = definitions.of(value);
  if (node == nullptr) return value;
  const bool is_extension = is_widening(*node) && graph.literal_of(node->sources[1]) == 1U &&
                            std::count(reader.sources.begin(), reader.sources.end(), node->results[1]) == 0;
  return node->idiom == Idiom::move || (is_extension && value == node->results[0]) ? node->sources[0] : value;
}

/// Does 64-bit arithmetic in 32 bits. That suits shared addresses, whose upper word nothing reads.
void drop_upper_word(Node& node) {
  const Words& from = node.sources;
  if (node.idiom == Idiom::add64)
    return replace_operation(node, make_node("add.u32", {node.results[0]}, {from[0], from[2]}));
  if (node.idiom == Idiom::shift64)
    return replace_operation(node, make_node("shl.b32", {node.results[0]}, {from[0], from[2]}));
  if (is_widening(node)) replace_operation(node, make_node("mul.lo.u32", {node.results[0]}, from));
}

/// Returns whether anything changed.
bool remove_unused_from(BasicBlock& block, std::vector<std::uint32_t>& reads) {
  bool changed = false;
  const auto is_unread = [&](Value value) { return reads[value] == 0; };
  auto first_kept = block.nodes.end();
  for (Node& node : boost::adaptors::reverse(block.nodes)) {
    const bool is_idle = node.idiom == Idiom::move && node.results == node.sources;
    const bool is_unused =
        node.kind == Node::compute && (is_idle || std::all_of(node.results.begin(), node.results.end(), is_unread));
    const std::size_t result_count = node.results.size();
    const bool is_half_used = result_count == 2 && is_unread(node.results[1]);
    node.for_each_input([&](Value value) { --reads[value]; });
    if (!is_unused) {
      if (is_half_used) drop_upper_word(node);
      node.for_each_input([&](Value value) { ++reads[value]; });
    }
    changed |= is_unused || node.results.size() != result_count;
    if (!is_unused && &*--first_kept != &node) *first_kept = std::move(node);
  }
  block.nodes.erase(block.nodes.begin(), first_kept);
  return changed;
}

}  // namespace

void propagate_copies(Graph& graph) {
  Definitions definitions(graph);
  definitions.for_each_node([&](Node& node) {
    for (Value& source : node.sources) source = original_of(source, node, definitions, graph);
  });
}

void remove_unused(Graph& graph) {
  std::vector<std::uint32_t> reads = count_reads(graph);
  for (bool changed = true; changed;) {
    changed = false;
    for (BasicBlock& block : boost::adaptors::reverse(graph.blocks)) changed |= remove_unused_from(block, reads);
  }
}

void coalesce_moves(Graph& graph) {
  const std::vector<std::uint32_t> reads = count_reads(graph);
  const std::vector<bool> stable = find_stable_values(graph);
  // Times count the nodes that are kept, through all blocks, from 1.
  std::vector<std::size_t> written_at(graph.values.size());
  std::vector<std::size_t> read_at(graph.values.size());
  std::size_t block_start = 1;
  for (BasicBlock& block : graph.blocks) {
    std::vector<Node> kept;
    for (Node& node : block.nodes) {
      if (node.idiom == Idiom::move && !node.is_guarded()) {
        const Value to = node.results[0];
        const Value from = node.sources[0];
        const std::size_t time = written_at[from];
        const bool is_free = written_at[to] < time && read_at[to] <= time;
        if (time >= block_start && is_free && stable[from] && reads[from] == 1 &&
            !kept[time - block_start].is_guarded()) {
          Words& results = kept[time - block_start].results;
          std::replace(results.begin(), results.end(), from, to);
          written_at[to] = time;
          continue;
        }
      }
      node.for_each_input([&](Value value) { read_at[value] = block_start + kept.size(); });
      for (const Value result : node.results) written_at[result] = block_start + kept.size();
      kept.push_back(std::move(node));
    }
    block_start += kept.size();
    block.nodes = std::move(kept);
  }
}

}  // namespace warpline::ptx
