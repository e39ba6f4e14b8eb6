#pragma once

#include <utility>

#include "warpline/ptx/decode/forms.h"

namespace warpline::ptx {

using LabelId = std::uint32_t;

/// Appends operations to a graph, and keeps its blocks in order.
class Builder {
 public:
  explicit Builder(Graph& graph);

  [[nodiscard]] Graph& graph() { return graph_; }

  /// Operations from now on belong to one more instruction of the source.
  void begin_instruction(std::uint32_t origin);
  void set_origin(std::uint32_t origin) { origin_ = origin; }
  void set_guard(Value predicate, bool negated);
  /// Replaces any guard by a branch around the rest of the instruction. False if there was none.
  bool branch_around();
  /// The same, but it starts a block in either case.
  void isolate_instruction();
  /// The label that those two jump to, which the caller must place after the instruction.
  std::optional<LabelId> take_skip_label() { return std::exchange(skip_label_, std::nullopt); }

  void emit(Node node);
  void emit(std::string_view opcode, const Words& results, const Words& sources) {
    emit(make_node(opcode, results, sources));
  }
  /// Emits an operation that has one word as its result.
  Value compute(std::string_view opcode, const Words& sources);
  void move(const Words& to, const Words& from);
  /// `result` is whether the two sources stand in one of `relations`. `opcode` is a setp with only its type.
  void compare(std::string_view opcode, Value result, const Words& sources, unsigned relations);
  /// Bit `2b + a` of `table` is the result.
  void predicate_logic(Value result, unsigned table, Value a, Value b = kZero);
  /// The low `type.bytes` of a word, extended to all of it.
  Value extend(Value word, Type type);

  Words temporaries(unsigned count);
  Value temporary_predicate() { return graph_.add_value(ValueInfo::predicate, true); }
  Value literal(std::uint32_t word) { return graph_.literal(word); }

  LabelId new_label();
  void place(LabelId label);
  void branch(LabelId target) { branch_if(guard_, guard_negated_, target); }
  void branch_if(Value predicate, bool negated, LabelId target);
  void exit() { leave({.kind = Node::exit, .cost = "c"}); }
  /// Emits an exit or a return.
  void leave(Node node);
  void start_block();
  /// Resolves labels, and removes blocks that are empty or cannot be reached.
  void finish();

 private:
  void start_unreached_block();

  Graph& graph_;
  std::vector<BlockIndex> label_blocks_;
  std::uint32_t origin_ = 0;
  Value guard_ = kOnes;
  bool guard_negated_ = false;
  std::optional<LabelId> skip_label_;
};

}  // namespace warpline::ptx
