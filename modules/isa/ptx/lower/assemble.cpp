#include "warpline/ptx/lower/assemble.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "warpline/ptx/execute/system.h"
#include "warpline/ptx/execute/thread_block.h"
#include "warpline/ptx/lower/allocate.h"
#include "warpline/ptx/lower/analysis.h"

namespace warpline::ptx {
namespace {

/// The stack pointer, reserved registers, and what an assembler spends on pairs and on scheduling.
constexpr std::uint32_t kRegisterOverhead = 6;

isa::Unit unit_of(char letter) {
  constexpr std::string_view kLetters = "ifdhstcm";  // In the order of isa::Unit.
  return static_cast<isa::Unit>(kLetters.find(letter));
}

isa::Action action_of(const Node& node) {
  if (node.timing.action) return *node.timing.action;
  // clang-format off
  switch (node.kind) {
    case Node::load: return isa::Action::load;
    case Node::store: return isa::Action::store;
    case Node::atomic: return isa::Action::atomic;
    case Node::fence: return isa::Action::wait;
    case Node::branch: return isa::Action::branch;
    default: return node.group == Collective::shuffle ? isa::Action::shuffle : isa::Action::compute;
  }
  // clang-format on
}

bool is_multiply(const Node& node) { return node.timing.action == isa::Action::multiply; }

/// A reduction is an atomic whose result is not used. In shared memory, only a barrier lets others see it.
bool is_ordered(const Node& node, bool is_reduction) {
  if (node.timing.action) return node.access.ordered;
  if (node.kind == Node::barrier) return static_cast<BarrierKind>(detail_of(node.mode)) == BarrierKind::arrive;
  if (is_reduction && node.access.space == StateSpace::shared) return false;
  return node.access.ordered || node.kind == Node::fence || node.kind == Node::effect;
}

class Assembler {
 public:
  Assembler(const Graph& graph, const Options& options, Program& program)
      : graph_(graph),
        options_(options),
        program_(program),
        allocation_(allocate(graph, program)),
        order_(find_block_order(graph)) {}

  void assemble() {
    // Runs point into these vectors and at each other, so nothing may move once the first is made.
    std::size_t runs = 0;
    std::size_t nodes = 0;
    std::size_t instructions = 0;
    for (const BasicBlock& block : graph_.blocks) {
      first_runs_.push_back(runs);
      for (std::size_t index = 0; index < block.nodes.size(); ++index) {
        runs += leads_run(block.nodes, index) ? 1 : 0;
        instructions += is_multiply(block.nodes[index]) ? 2 : block.nodes[index].cost.size();
        block.nodes[index].for_each_input([this](Value value) { is_read_[value] = true; });
      }
      nodes += block.nodes.size();
    }
    program_.runs.resize(runs);
    program_.ops.reserve(nodes);
    program_.instructions.reserve(instructions);
    for (BlockIndex index = 0; index < graph_.blocks.size(); ++index) add_block(index);
    program_.info.estimated_registers = allocation_.peak_words + kRegisterOverhead;
  }

 private:
  void add_block(BlockIndex index) {
    const BasicBlock& block = graph_.blocks[index];
    const std::vector<Node>& nodes = block.nodes;
    // Lowering leaves no one-to-one relation, so a block's source instructions are spread evenly over its nodes.
    const auto share = [&](std::size_t count) {
      return static_cast<std::uint32_t>(block.source_instructions * count / nodes.size());
    };
    Run* run = &program_.runs[first_runs_[index]];
    for (std::size_t first = 0, last = 1; first < nodes.size(); first = last++, ++run) {
      while (last < nodes.size() && !leads_run(nodes, last)) ++last;
      fill_run(*run, {nodes.begin() + first, nodes.begin() + last});
      run->source_instructions = share(last) - share(first);
      run->next = {run + 1, order_.places[index].rank, Edge::forward};
    }
    --run;
    const Node& last = nodes.back();
    run->ending = last.kind == Node::exit ? Run::exit : (last.kind == Node::barrier ? Run::barrier : Run::branch);
    if (last.kind == Node::branch) run->condition = guard_of(last);
    run->next = edge(index, block.next);
    run->taken = edge(index, block.taken);
  }

  void fill_run(Run& run, std::span<const Node> nodes) {
    run.first_op = program_.ops.data() + program_.ops.size();
    run.begin = program_.instructions.data() + program_.instructions.size();
    for (const Node& node : nodes) {
      if (node.handlers != nullptr) add_op(node);
      add_instructions(node);
    }
    run.last_op = program_.ops.data() + program_.ops.size();
    run.end = program_.instructions.data() + program_.instructions.size();
    run.collective = nodes.front().group;
    run.condition = {allocation_.slots[kZero], 0};
  }

  [[nodiscard]] Edge edge(BlockIndex from, BlockIndex to) const {
    if (to == kNoBlock) return {};
    Edge edge = order_.edge(from, to);
    edge.run = &program_.runs[first_runs_[to]];
    return edge;
  }

  [[nodiscard]] Guard guard_of(const Node& node) const {
    return {allocation_.slots[node.guard], node.guard_negated ? kAllLanes : 0};
  }

  void add_op(const Node& node) {
    Op& op = program_.ops.emplace_back();
    op.execute = (*node.handlers)[static_cast<std::size_t>(options_.simd)];
    if (node.sets_rounding) op.rounded = std::exchange(op.execute, with_rounding);
    if (node.is_guarded()) op.guarded = std::exchange(op.execute, with_guard);
    op.guard = guard_of(node);
    const auto slot_of = [this](Value value) { return allocation_.slots[value]; };
    std::transform(node.sources.begin(), node.sources.end(), op.in.begin(), slot_of);
    std::transform(node.results.begin(), node.results.end(), op.out.begin(), slot_of);
    op.mode = node.mode;
    op.origin = node.origin;
    op.offset = node.access.offset;
    op.space = node.access.space;
    op.bypasses_l1 = node.access.bypasses_l1;
    if (node.is_access() || node.kind == Node::effect) op.site = program_.sites++;
  }

  /// Adds the registers of `values` to a list that is filled from the front, and counts those that are words.
  template <std::size_t kSize>
  unsigned list_registers(const Words& values, std::array<isa::Register, kSize>& list) const {
    unsigned words = 0;
    for (const Value value : values) {
      const isa::Register name = allocation_.registers[value];
      const auto place = std::find_if(
          list.begin(), list.end(), [name](isa::Register other) { return other == name || other == isa::kNoRegister; });
      if (place != list.end()) *place = name;
      if (name != isa::kNoRegister && graph_.values[value].kind == ValueInfo::word) ++words;
    }
    return words;
  }

  void add_multiply(const Node& node) {
    const std::string objection = options_.objection_to ? options_.objection_to(node.timing.format) : "";
    if (!objection.empty()) {
      const Origin& origin = program_.origins[node.origin];
      const std::string_view opcode = origin.text.substr(0, origin.text.find('{'));
      throw_code_error(program_.file_name, origin.line,
                       fmt::format("'{}' {}", opcode.substr(0, opcode.find_last_not_of(" \t\r\n") + 1), objection));
    }
    isa::Instruction entry{.unit = isa::Unit::tensor,
                           .action = isa::Action::multiply,
                           .format = node.timing.format,
                           .multiply_adds = node.timing.multiply_adds};
    std::array<isa::Register, 2 * entry.reads.size()> reads{};
    std::array<isa::Register, 2 * entry.writes.size()> writes{};
    entry.operand_words = list_registers(node.sources, reads) + list_registers(node.results, writes);
    for (std::size_t half = 0; half < 2; ++half) {
      std::copy_n(&reads[half * entry.reads.size()], entry.reads.size(), entry.reads.begin());
      std::copy_n(&writes[half * entry.writes.size()], entry.writes.size(), entry.writes.begin());
      program_.instructions.push_back(entry);
    }
  }

  void add_instructions(const Node& node) {
    if (is_multiply(node)) return add_multiply(node);
    isa::Instruction whole{.action = action_of(node), .wait_limit = node.timing.wait_limit};
    const bool is_reduction =
        node.kind == Node::atomic && !is_read_[node.results.front()] && !is_read_[node.results.back()];
    list_registers({node.guard}, whole.reads);
    whole.operand_words = list_registers(node.sources, whole.reads) + list_registers(node.results, whole.writes);
    if (is_reduction) whole.writes = {};
    const Cost cost = options_.lower ? node.cost : node.cost.substr(0, 1);
    const isa::Register link = whole.writes[0] == isa::kNoRegister ? kChainRegister : whole.writes[0];
    for (std::size_t index = 0; index < cost.size(); ++index) {
      isa::Instruction& part = program_.instructions.emplace_back(whole);
      part.unit = unit_of(cost[index]);
      part.ordered = index == 0 && is_ordered(node, is_reduction);
      if (cost.size() > 1) part.operand_words = part.unit == isa::Unit::fp64 ? 6 : 3;
      if (index > 0) part.reads = {link};
      if (index + 1 < cost.size()) part.writes = {link};
    }
  }

  const Graph& graph_;
  const Options& options_;
  Program& program_;
  Allocation allocation_;
  BlockOrder order_;
  std::vector<bool> is_read_ = std::vector<bool>(graph_.values.size());
  std::vector<std::size_t> first_runs_;  // By block.
};

}  // namespace

void assemble(Graph& graph, const Options& options, Program& program) {
  for (BasicBlock& block : graph.blocks) {
    if (block.nodes.empty()) block.nodes.emplace_back();  // A run needs an instruction to stand for what is gone.
  }
  Assembler(graph, options, program).assemble();
}

}  // namespace warpline::ptx
