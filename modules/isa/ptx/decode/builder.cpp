#include "warpline/ptx/decode/builder.h"

#include <algorithm>

#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {

Builder::Builder(Graph& graph) : graph_(graph) { graph_.blocks.emplace_back(); }

void Builder::begin_instruction(std::uint32_t origin) {
  origin_ = origin;
  set_guard(kOnes, false);
  ++graph_.blocks.back().source_instructions;
}

void Builder::set_guard(Value predicate, bool negated) {
  guard_ = predicate;
  guard_negated_ = negated;
}

bool Builder::branch_around() {
  if (guard_ == kOnes) return false;
  skip_label_ = new_label();
  branch_if(guard_, !guard_negated_, *skip_label_);
  set_guard(kOnes, false);
  return true;
}

void Builder::isolate_instruction() {
  if (branch_around()) return;
  --graph_.blocks.back().source_instructions;
  start_block();
  ++graph_.blocks.back().source_instructions;
}

void Builder::emit(Node node) {
  const auto is_temporary = [this](Value value) { return graph_.values[value].temporary; };
  if (node.kind != Node::compute || !std::all_of(node.results.begin(), node.results.end(), is_temporary)) {
    node.guard = guard_;
    node.guard_negated = guard_negated_;
  }
  node.origin = origin_;
  graph_.blocks.back().nodes.push_back(std::move(node));
}

Value Builder::compute(std::string_view opcode, const Words& sources) {
  const Words result = temporaries(1);
  emit(opcode, result, sources);
  return result[0];
}

void Builder::move(const Words& to, const Words& from) {
  static const Node kMove = make_node("mov.b32", {}, {});
  for (std::size_t index = 0; index < to.size(); ++index) {
    Node node = kMove;
    node.results = {to[index]};
    node.sources = {from[index]};
    emit(node);
  }
}

void Builder::compare(std::string_view opcode, Value result, const Words& sources, unsigned relations) {
  emit(make_node(opcode, {result}, sources + Words{kZero}, detail_bits(relations | relations << 4)));
}

void Builder::predicate_logic(Value result, unsigned table, Value a, Value b) {
  emit({.idiom = Idiom::predicate_logic,
        .handlers = &kPredicateLogic,
        .results = {result},
        .sources = {a, b},
        .mode = detail_bits(table)});
}

Value Builder::extend(Value word, Type type) {
  if (type.bytes >= 4) return word;
  if (!type.is_signed()) return compute("and.b32", {word, literal((1U << (8 * type.bytes)) - 1)});
  return compute("bfe.s32", {word, kZero, literal(8 * type.bytes)});
}

Words Builder::temporaries(unsigned count) {
  Words words;
  while (words.size() < count) words.push_back(graph_.add_value(ValueInfo::word, true));
  return words;
}

LabelId Builder::new_label() {
  label_blocks_.push_back(kNoBlock);
  return static_cast<LabelId>(label_blocks_.size() - 1);
}

void Builder::place(LabelId label) {
  start_block();
  label_blocks_[label] = static_cast<BlockIndex>(graph_.blocks.size() - 1);
}

void Builder::branch_if(Value predicate, bool negated, LabelId target) {
  BasicBlock& block = graph_.blocks.back();
  block.nodes.push_back(
      {.kind = Node::branch, .cost = "c", .guard = predicate, .guard_negated = negated, .origin = origin_});
  block.taken = target;  // A label until finish().
  if (block.nodes.back().is_guarded()) return start_block();
  start_unreached_block();
}

void Builder::leave(Node node) {
  branch_around();
  emit(std::move(node));
  start_unreached_block();
}

void Builder::start_block() {
  graph_.blocks.back().next = static_cast<BlockIndex>(graph_.blocks.size());
  graph_.blocks.emplace_back();
}

void Builder::start_unreached_block() { graph_.blocks.emplace_back(); }

void Builder::finish() {
  std::vector<BasicBlock>& blocks = graph_.blocks;
  const auto past_empty = [&](BlockIndex index) {
    while (index != kNoBlock && blocks[index].nodes.empty() && blocks[index].source_instructions == 0) {
      index = blocks[index].next;
    }
    return index;
  };
  for (BasicBlock& block : blocks) {
    block.next = past_empty(block.next);
    if (block.taken != kNoBlock) block.taken = past_empty(label_blocks_[block.taken]);
  }

  std::vector<bool> reached(blocks.size());
  const BlockIndex entry = past_empty(0);
  for (std::vector<BlockIndex> pending{entry}; !pending.empty();) {
    const BlockIndex index = pending.back();
    pending.pop_back();
    if (index == kNoBlock || reached[index]) continue;
    reached[index] = true;
    pending.insert(pending.end(), {blocks[index].next, blocks[index].taken});
  }

  std::vector<BlockIndex> new_index(blocks.size());
  std::vector<BasicBlock> kept;
  for (BlockIndex index = entry; index < blocks.size(); ++index) {
    new_index[index] = static_cast<BlockIndex>(kept.size());
    if (reached[index]) kept.push_back(std::move(blocks[index]));
  }
  for (BasicBlock& block : kept) {
    for (BlockIndex* edge : {&block.next, &block.taken}) *edge = *edge == kNoBlock ? kNoBlock : new_index[*edge];
  }
  blocks = std::move(kept);
}

}  // namespace warpline::ptx
