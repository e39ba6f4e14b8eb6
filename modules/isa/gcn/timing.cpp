// Sorts instructions for the SM. The rates are those of LLVM's scheduling model for chips that have slow doubles.
#include <algorithm>

#include "warpline/gcn/program.h"

namespace warpline::gcn {
namespace {

using isa::Action, isa::Category, isa::Operation, isa::Unit;

constexpr unsigned kQuarterRate = 4;

void describe_vector(const Op& op, isa::Instruction& timing) {
  const Semantics& does = op.opcode->does;
  const Operation operation = timing.operation;
  const bool has_doubles = does.result == Type::f64 || does.sources[0] == Type::f64;
  timing.category = Category::vector;
  if (operation == Operation::conversion || (operation == Operation::special && !has_doubles)) {
    timing.unit = Unit::special;
  } else if (has_doubles) {
    timing.unit = Unit::fp64;
  } else if (operation >= Operation::hadd && operation <= Operation::fp16_other) {
    timing.unit = Unit::fp16;
  } else if (operation == Operation::integer_multiply ||
             (operation >= Operation::fadd && operation <= Operation::fp32_other)) {
    timing.unit = Unit::fp32;
    if (operation == Operation::integer_multiply || op.opcode->has(kFused)) timing.passes = kQuarterRate;
  } else {
    timing.unit = Unit::integer;
    timing.passes = std::max(words_in(does.sources[1]), 1U);
  }
}

void describe_control(const Op& op, isa::Instruction& timing) {
  timing.category = Category::internal;
  if (timing.action == Action::wait_for_counts)
    timing.wait_limit = isa::count_limits(op.immediate & 15, op.immediate >> 8 & 15);
  if (op.opcode->has(kIdles)) timing.delay = 4 * (op.immediate & 15);
  if (op.opcode->has(kSleeps)) {
    timing.action = Action::sleep;
    timing.delay = op.immediate & 7;  // Later generations read seven bits.
  }
}

void describe_access(const Op& op, Category category, isa::Instruction& timing) {
  timing.category = category;
  if (timing.action == Action::compute) return;
  if (category != Category::scalar_memory) timing.unit = Unit::load_store;
  if (op.opcode->has(kTwoAddresses)) timing.passes = 2;
  if (timing.action == Action::atomic && !op.result) timing.operation = Operation::reduction;
  // Nothing can tell when a work-group's own memory takes an update that has no result.
  const bool is_seen = timing.action == Action::atomic && (op.result || category != Category::lds);
  timing.ordered = timing.ordered || op.glc || is_seen;
}

}  // namespace

isa::Instruction timing_of(const Op& op) {
  isa::Instruction timing{.unit = Unit::control, .operation = Operation::control, .category = Category::internal};
  if (op.opcode == nullptr) return timing;
  timing.action = op.opcode->does.action;
  timing.operation = op.opcode->operation;
  timing.ordered = op.opcode->has(kOrdered | kReadsClock);
  for (const Operand& operand : {op.result, op.sources[0], op.sources[1], op.sources[2]}) {
    if (operand.is_vector()) timing.operand_words += words_in(operand.type);
  }
  switch (op.opcode->encoding) {
    case Encoding::vop:
      describe_vector(op, timing);
      break;
    case Encoding::sopp:
      describe_control(op, timing);
      break;
    case Encoding::smem:
      describe_access(op, Category::scalar_memory, timing);
      break;
    case Encoding::ds:
      describe_access(op, Category::lds, timing);
      break;
    case Encoding::flat:
      describe_access(op, Category::flat, timing);
      break;
    case Encoding::mubuf:
      describe_access(op, Category::buffer, timing);
      break;
    default:
      timing.category = Category::scalar;
      timing.operation = Operation::control;
  }
  if (op.opcode->has(kRelative | kCalls)) {
    timing.category = Category::branch;
    timing.action = Action::branch;
    timing.operation = Operation::branch;
  }
  return timing;
}

}  // namespace warpline::gcn
