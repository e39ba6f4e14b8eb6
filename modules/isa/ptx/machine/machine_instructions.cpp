#include "warpline/ptx/machine/machine_instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/ptx/execute/thread_block.h"
#include "warpline/ptx/machine/machine_code.h"
#include "warpline/ptx/machine/operations.h"

namespace warpline::ptx {
namespace {

isa::Action action_of(const Node& node) {
  if (node.timing.action) return *node.timing.action;
  // clang-format off
  switch (node.kind) {
    case Node::load: return isa::Action::load;
    case Node::store: return isa::Action::store;
    case Node::atomic: return isa::Action::atomic;
    case Node::fence: return isa::Action::wait;
    case Node::branch:
    case Node::call:
    case Node::ret: return isa::Action::branch;
    default: return node.group == Collective::shuffle ? isa::Action::shuffle : isa::Action::compute;
  }
  // clang-format on
}

bool is_multiply(const Node& node) { return node.timing.action == isa::Action::multiply; }

/// Only a barrier lets others see a reduction in shared memory.
bool is_ordered(const Node& node) {
  if (node.timing.action) return node.access.ordered || node.timing.action == isa::Action::sleep;
  if (node.kind == Node::barrier) return static_cast<BarrierKind>(detail_of(node.mode)) == BarrierKind::arrive;
  if (node.operation == isa::Operation::reduction && node.access.space == StateSpace::shared) return false;
  return node.access.ordered || node.kind == Node::fence || node.kind == Node::effect;
}

}  // namespace

MachineInstructions::MachineInstructions(const Graph& machine_code, const Options& options, Program& program)
    : graph_(machine_code), registers_(name_registers(machine_code)), options_(options), program_(program) {}

unsigned MachineInstructions::list_registers(const Words& values, std::span<isa::Register> list) const {
  unsigned words = 0;
  for (const Value value : values) {
    const isa::Register name = registers_.names[value];
    const auto place = std::find_if(list.begin(), list.end(),
                                    [name](isa::Register other) { return other == name || other == isa::kNoRegister; });
    if (place != list.end()) *place = name;
    if (name != isa::kNoRegister && graph_.values[value].kind == ValueInfo::word) ++words;
  }
  return words;
}

std::size_t MachineInstructions::count_for(const Node& node) { return is_multiply(node) ? 2 : node.cost.size(); }

void MachineInstructions::add(isa::Instruction instruction, std::uint32_t origin) const {
  instruction.number = program_.instructions.size();
  program_.instructions.push_back(instruction);
  program_.instruction_origins.push_back(origin);
}

void MachineInstructions::append_multiply(const Node& node) const {
  const std::string objection = options_.objection_to ? options_.objection_to(node.timing.format) : "";
  if (!objection.empty()) {
    const Origin& origin = program_.origins[node.origin];
    const std::string_view opcode = origin.text.substr(0, origin.text.find('{'));
    throw_code_error(program_.file_name, origin.line,
                     fmt::format("'{}' {}", opcode.substr(0, opcode.find_last_not_of(" \t\r\n") + 1), objection));
  }
  isa::Instruction entry{.unit = isa::Unit::tensor,
                         .action = isa::Action::multiply,
                         .operation = product_operation(node.timing.format),
                         .format = node.timing.format,
                         .multiply_adds = node.timing.multiply_adds};
  std::array<isa::Register, 2 * entry.reads.size()> reads{};
  std::array<isa::Register, 2 * entry.writes.size()> writes{};
  entry.operand_words = list_registers(node.sources, reads) + list_registers(node.results, writes);
  for (std::size_t half = 0; half < 2; ++half) {
    std::copy_n(&reads[half * entry.reads.size()], entry.reads.size(), entry.reads.begin());
    std::copy_n(&writes[half * entry.writes.size()], entry.writes.size(), entry.writes.begin());
    add(entry, node.origin);
  }
}

void MachineInstructions::append(const Node& node) const {
  if (is_marker(node)) return;
  if (is_multiply(node)) return append_multiply(node);
  isa::Instruction instruction{.unit = unit_of(node.cost[0]),
                               .action = action_of(node),
                               .wait_limit = node.timing.wait_limit,
                               .ordered = is_ordered(node),
                               .is_swap_loop = node.timing.is_swap_loop,
                               .operation = *node.operation,
                               .delay = node.timing.delay,
                               .passes = passes_of(node)};
  list_registers({node.guard}, instruction.reads);
  const unsigned words =
      list_registers(node.sources, instruction.reads) + list_registers(node.results, instruction.writes);
  instruction.operand_words = node.kind >= Node::receive ? 0 : words;  // Real arguments are passed where they lie.
  add(instruction, node.origin);
}

void MachineInstructions::append_skipped(std::span<const isa::Instruction> instructions) const {
  for (const isa::Instruction& real : instructions) {
    isa::Instruction skipped{.unit = real.unit, .operation = real.operation, .reads = real.reads};
    // The waits for these are fixed in the code.
    if (real.unit <= isa::Unit::fp16) skipped = real;
    skipped.operand_words = 0;
    add(skipped, program_.instruction_origins[real.number]);
  }
}

}  // namespace warpline::ptx
