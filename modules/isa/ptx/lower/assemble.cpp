#include "warpline/ptx/lower/assemble.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "warpline/ptx/execute/foresight.h"
#include "warpline/ptx/execute/system.h"
#include "warpline/ptx/execute/textures.h"
#include "warpline/ptx/lower/allocate.h"
#include "warpline/ptx/lower/analysis.h"
#include "warpline/ptx/lower/definitions.h"
#include "warpline/ptx/lower/shortcuts.h"
#include "warpline/ptx/machine/machine_code.h"
#include "warpline/ptx/machine/machine_instructions.h"
#include "warpline/ptx/machine/operations.h"

namespace warpline::ptx {
namespace {

/// The stack pointer, two reserved registers and the alignment of pairs take four. The assembler is freer with
/// registers as long as they do not limit how many warps an SM holds.
std::uint32_t registers_for(std::uint32_t live_words) { return std::clamp(32U, live_words + 4, live_words + 8); }

/// A function as it executes and as it is timed.
struct Routine {
  Routine(const Graph& executed, bool lowers)
      : graph(executed),
        order(find_block_order(executed)),
        code(lowers ? optimised_machine_code(executed, order) : plain_machine_code(executed)) {}

  const Graph& graph;
  BlockOrder order;
  MachineCode code;
};

bool is_plain_global(const Node& node, Node::Kind kind) {
  const bool may_be_global = node.access.space == StateSpace::global || node.access.space == StateSpace::generic;
  return node.kind == kind && may_be_global && !node.access.ordered && !node.timing.action;
}

std::pair<Value, std::int64_t> address_of(const Node& access) { return {access.sources.front(), access.access.offset}; }

/// The nodes of the run that starts `nodes`, which then holds the rest.
std::span<const Node> take_run(std::span<const Node>& nodes) {
  const std::span run(nodes.begin(), std::find_if(nodes.begin() + 1, nodes.end(), is_leader));
  nodes = nodes.subspan(run.size());
  return run;
}

Run::Ending ending_of(const Node& last) {
  // clang-format off
  switch (last.kind) {
    case Node::exit: return Run::exit;
    case Node::barrier: return Run::barrier;
    case Node::call: return Run::call;
    case Node::ret: return Run::ret;
    default: return Run::branch;
  }
  // clang-format on
}

Handler foresight_of(const Node& leader) {
  for (const Handlers* call : {&kPrint, &kFailAssertion, &kAllocate, &kFree}) {
    if (leader.handlers == call) return foresee_nothing;
  }
  if (leader.kind == Node::fence && leader.access.ordered) return foresee_nothing;
  if (leader.handlers == &kReduceSurface) return foresee_surface_reduction;
  const bool may_be_global = leader.access.space <= StateSpace::global && !leader.timing.action;
  return leader.is_access() && leader.access.ordered && may_be_global ? foresight_for(leader.access.bytes) : nullptr;
}

/// For the runs of one basic block.
void find_stretches(std::span<Run> runs) {
  constexpr std::uint32_t kMostRuns = 24;  // A step that has room for fewer goes run by run.
  for (std::size_t index = runs.size(); index-- > 0;) {
    Run& run = runs[index];
    const isa::RunCounts own{1, run.begin->action >= isa::Action::load ? 1U : 0U,
                             static_cast<std::uint32_t>(run.end - run.begin), run.source_instructions};
    run.stretch = {own, &run, run.last_op, run.begin->ordered || run.begin->gives_way};
    if (run.stretch.ends_step || index + 1 == runs.size()) continue;
    const Run& next = runs[index + 1];
    const isa::RunCounts& rest = next.stretch.counts;
    if (next.begin->ordered || rest.runs == kMostRuns) continue;
    run.stretch = next.stretch;
    run.stretch.counts = {own.runs + rest.runs, own.accesses + rest.accesses, own.instructions + rest.instructions,
                          own.source_instructions + rest.source_instructions};
  }
}

/// Runs point into the program's vectors and at each other, so nothing may move once the first is made.
void reserve(std::span<const Routine> routines, Program& program) {
  std::size_t nodes = 0;
  std::size_t operands = 0;
  std::size_t instructions = 0;
  std::size_t runs = 0;
  for (const Routine& routine : routines) {
    for (BlockIndex index = 0; index < routine.graph.blocks.size(); ++index) {
      const std::size_t copies = routine.code.roles[index].is_arm ? 2 : 1;
      for (const Node& node : routine.graph.blocks[index].nodes) {
        ++nodes;
        operands += node.sources.size() + node.results.size();
        runs += is_leader(node) ? 1 : 0;
      }
      runs += copies;
      for (const Node& node : routine.code.graph.blocks[index].nodes)
        instructions += copies * MachineInstructions::count_for(node);
    }
  }
  program.ops.reserve(nodes);
  program.operands.reserve(operands);
  program.instructions.reserve(instructions);
  program.runs.reserve(runs);
}

/// Appends one function to a program.
class Assembler {
 public:
  Assembler(const Routine& routine, const Allocation& allocation, const Options& options, Program& program)
      : graph_(routine.graph),
        order_(routine.order),
        code_(routine.code),
        allocation_(allocation),
        options_(options),
        program_(program),
        machine_(routine.code.graph, options, program),
        reads_(count_reads(graph_)) {
    for (const BasicBlock& block : graph_.blocks) {
      for (const Node& node : block.nodes) {
        if (is_plain_global(node, Node::store)) stored_.insert(address_of(node));
      }
    }
  }

  [[nodiscard]] const MachineRegisters& registers() const { return machine_.registers(); }

  /// Returns the way in.
  Edge assemble() {
    for (const BasicBlock& block : graph_.blocks) {
      first_runs_.push_back(program_.runs.size());
      for (std::size_t index = 0; index < block.nodes.size(); ++index) {
        if (leads_run(block.nodes, index)) program_.runs.emplace_back();
      }
    }
    first_runs_.push_back(program_.runs.size());
    for (BlockIndex index = 0; index < graph_.blocks.size(); ++index) add_block(index);
    for (BlockIndex index = 0; index < graph_.blocks.size(); ++index) {
      if (code_.roles[index].is_predicated) predicate(index);
    }
    return {&program_.runs[first_runs_.front()]};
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
    std::span<const Node> machine_nodes = code_.graph.blocks[index].nodes;
    for (std::span<const Node> rest = nodes; !rest.empty(); ++run) {
      const std::size_t first = nodes.size() - rest.size();
      fill_run(*run, take_run(rest), take_run(machine_nodes));
      run->source_instructions = share(nodes.size() - rest.size()) - share(first);
      run->next = {run + 1, order_.places[index].rank, Edge::forward};
    }
    find_stretches({&program_.runs[first_runs_[index]], run});
    --run;
    const Node& last = nodes.back();
    run->ending = ending_of(last);
    if (last.kind == Node::branch) run->condition = guard_of(last);
    run->next = edge(index, block.next);
    run->taken = edge(index, block.taken);
    if (last.kind == Node::call) program_.return_sites[*graph_.literal_of(last.sources[2])] = run->next;
  }

  /// Lanes that all go one way pass through a run that times the arm on the other.
  void predicate(BlockIndex index) {
    const BasicBlock& block = graph_.blocks[index];
    Run& branch = program_.runs[first_runs_[index + 1] - 1];
    branch.is_predicated = true;
    for (const auto& [arm, around] : {std::pair(block.next, &branch.taken), std::pair(block.taken, &branch.next)}) {
      if (!code_.roles[arm].is_arm || code_.roles[arm].is_empty_arm) continue;
      Run& skipped = program_.runs.emplace_back();
      skipped.is_skipped = true;
      skipped.ending = Run::branch;
      skipped.condition = {allocation_.slots[kZero], 0};
      skipped.next = std::exchange(*around, {&skipped});
      skipped.begin = end_of_instructions();
      machine_.append_skipped({program_.runs[first_runs_[arm]].begin, program_.runs[first_runs_[arm + 1] - 1].end});
      skipped.end = end_of_instructions();
      find_stretches({&skipped, 1});
    }
  }

  [[nodiscard]] isa::Instruction* end_of_instructions() const {
    return program_.instructions.data() + program_.instructions.size();
  }

  void fill_run(Run& run, std::span<const Node> nodes, std::span<const Node> machine_nodes) {
    isa::Instruction* const leader = end_of_instructions();
    for (const Node& node : machine_nodes) machine_.append(node);
    leader->gives_way = is_plain_global(nodes.front(), Node::load) && stored_.contains(address_of(nodes.front()));
    run.begin = leader;
    run.end = end_of_instructions();

    const std::size_t first_op = program_.ops.size();
    run.first_op = program_.ops.data() + first_op;
    for (const Node& node : nodes) {
      if (node.handlers != nullptr) add_op(node);
    }
    carry_results(std::span(program_.ops).subspan(first_op));
    run.last_op = program_.ops.data() + program_.ops.size();
    run.collective = nodes.front().group;
    run.foresee = foresight_of(nodes.front());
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
    const Slot* const operands = program_.operands.data() + program_.operands.size();
    for (const Words* values : {&node.sources, &node.results}) {
      for (const Value value : *values) program_.operands.push_back(allocation_.slots[value]);
    }
    Op& op = program_.ops.emplace_back(operation_for(node, options_.simd, operands));
    if (options_.lower) take_shortcut(node, graph_, options_.simd, op);
    op.discards_result = std::ranges::all_of(node.results, [this](Value result) { return reads_[result] == 0; });
    if (node.is_guarded()) op.guarded = std::exchange(op.execute, with_guard);
    op.guard = guard_of(node);
    op.operation = operation_of(node, unit_of(node.cost[0]), is_reduction(node, reads_));
    if (node.is_access() || node.kind == Node::effect) op.site = program_.sites++;
  }

  const Graph& graph_;
  const BlockOrder& order_;
  const MachineCode& code_;
  const Allocation& allocation_;
  const Options& options_;
  Program& program_;
  MachineInstructions machine_;
  std::vector<std::uint32_t> reads_;                 // By value.
  std::set<std::pair<Value, std::int64_t>> stored_;  // The addresses of stores that may reach global memory.
  std::vector<std::size_t> first_runs_;              // By block, and one for the end.
};

}  // namespace

Op operation_for(const Node& node, SimdPath simd, const Slot* operands) {
  Op op;
  op.execute = (*node.handlers)[static_cast<std::size_t>(simd)];
  if (node.sets_rounding) op.wrapped = std::exchange(op.execute, with_rounding);
  op.operands = operands;
  op.source_count = node.sources.size();
  op.result_count = node.results.size();
  std::copy_n(operands, std::min(node.sources.size(), kNearSources), op.in.begin());
  std::copy_n(operands + op.source_count, std::min(node.results.size(), kNearResults), op.out.begin());
  op.mode = node.mode;
  op.origin = node.origin;
  op.only_computes = node.kind == Node::compute;
  op.offset = node.access.offset;
  op.space = node.access.space;
  op.bypasses_l1 = node.access.bypasses_l1;
  return op;
}

void assemble(std::span<Graph> functions, const Options& options, Program& program) {
  std::vector<Routine> routines;
  routines.reserve(functions.size());
  for (Graph& graph : functions) {
    for (BasicBlock& block : graph.blocks) {
      if (block.nodes.empty()) block.nodes.emplace_back();  // Its run stands for what is gone.
    }
    routines.emplace_back(graph, options.lower);
  }
  program.simd = options.simd;
  reserve(routines, program);
  const std::vector<Allocation> allocations = allocate(functions, program);
  std::uint32_t peak_words = 0;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    Assembler assembler(routines[index], allocations[index], options, program);
    const Edge entry = assembler.assemble();
    peak_words = std::max(peak_words, assembler.registers().peak_words);
    program.info.scoreboard_registers = std::max(program.info.scoreboard_registers, assembler.registers().highest);
    if (index == 0) continue;
    const std::size_t number = functions[index].function_number;
    program.entries.resize(std::max(program.entries.size(), number + 1));
    program.entries[number] = entry;
  }
  program.info.estimated_registers = registers_for(peak_words);
}

}  // namespace warpline::ptx
