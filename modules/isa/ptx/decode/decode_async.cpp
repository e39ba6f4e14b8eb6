// Asynchronous copies, and barriers in shared memory.
#include <algorithm>

#include "warpline/ptx/decode/address.h"
#include "warpline/ptx/execute/async_copy.h"
#include "warpline/ptx/execute/mbarrier.h"
#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

Node barrier_access(Decoder& d, std::size_t operand, const Handlers& handlers, isa::Action action) {
  d.require("b64");
  Address address(d, operand);
  address.require_one_of({StateSpace::generic, StateSpace::shared});
  address.access.bytes = 8;
  address.access.ordered = true;
  Node node = address.node(action == isa::Action::poll ? Node::load : Node::store, handlers);
  node.timing.action = action;
  return node;
}

void emit_update(Decoder& d, Node node, BarrierUpdate update, Value count, const Words& state) {
  node.sources.push_back(count);
  node.results = state;
  node.mode = detail_bits(static_cast<std::uint32_t>(update));
  d.builder.emit(std::move(node));
}

void decode_arrive(Decoder& d, BarrierUpdate update) {
  d.opcode.take("noComplete");
  const Value count = d.operand_count() > 2 ? d.read(2, kWord)[0] : d.builder.literal(1);
  emit_update(d, barrier_access(d, 1, kUpdateBarrier, isa::Action::arrive), update, count, d.target(0, kDoubleWord));
}

void decode_test_wait(Decoder& d) {
  const bool by_parity = d.opcode.take("parity").has_value();
  Node node = barrier_access(d, 1, kPollBarrier, isa::Action::poll);
  node.sources.push_back(d.read(2, by_parity ? kWord : kDoubleWord).back());
  node.results = d.target(0, kPredicate);
  node.mode = detail_bits(by_parity ? 0 : kPhaseBit % 32);
  d.builder.emit(std::move(node));
}

void decode_mbarrier(Decoder& d) {
  if (d.opcode.take("test_wait")) return decode_test_wait(d);
  if (d.opcode.take("arrive")) return decode_arrive(d, BarrierUpdate::arrive);
  if (d.opcode.take("arrive_drop")) return decode_arrive(d, BarrierUpdate::arrive_and_drop);
  if (d.opcode.take("pending_count")) {
    d.require("b64");
    return d.builder.emit("and.b32", d.target(0, kWord), {d.read(1, kDoubleWord)[0], d.builder.literal(kMostArrivals)});
  }
  const bool initialises = d.require("init|inval") == 0;
  emit_update(d, barrier_access(d, 0, kUpdateBarrier, isa::Action::arrive),
              initialises ? BarrierUpdate::initialise : BarrierUpdate::invalidate,
              initialises ? d.read(1, kWord)[0] : kZero, d.builder.temporaries(2));
}

void emit_group_control(Decoder& d, isa::Action action, std::uint64_t groups = 0) {
  const auto limit = static_cast<std::uint8_t>(std::min<std::uint64_t>(groups, UINT8_MAX));
  d.builder.emit(
      {.kind = Node::effect, .handlers = &kNothing, .cost = "c", .timing = {.action = action, .wait_limit = limit}});
}

std::uint64_t read_constant(Decoder& d, std::size_t index) {
  if (d.operand(index).kind != Operand::integer) throw DecodeError{"expected a constant"};
  return d.operand(index).value;
}

/// From a size, or from a predicate that says to read nothing.
Value bytes_to_read(Decoder& d, Value whole) {
  const Operand& operand = d.operand(3);
  if (operand.is_literal() || d.symbol(operand).type != kPredicate) return d.read(operand, kWord)[0];
  return d.builder.compute("selp.b32", {kZero, whole, d.read(operand, kPredicate)[0]});
}

void decode_copy(Decoder& d) {
  if (!d.opcode.has("ca|cg")) d.unsupported();
  const std::size_t operands = d.operand_count() - (d.opcode.has("L2::cache_hint") ? 1 : 0);
  Address to(d, 0);
  Address from(d, 1);
  to.require_one_of({StateSpace::shared});
  from.require_one_of({StateSpace::global});
  const std::uint64_t bytes = read_constant(d, 2);
  from.access.bypasses_l1 = to.access.bypasses_l1;
  if (bytes != 16 && (from.access.bypasses_l1 || (bytes != 4 && bytes != 8)))
    throw DecodeError{"a copy cannot have this size"};
  from.access.bytes = bytes;

  // As a generic store, it keeps its place among the accesses to either space.
  from.access.space = StateSpace::generic;
  Node node = from.node(Node::store, copy_handlers(bytes));
  const Value whole = d.builder.literal(bytes);
  node.sources = node.sources + Words{to.base()[0], d.builder.literal(to.access.offset),
                                      operands > 3 ? bytes_to_read(d, whole) : whole};
  node.timing.action = isa::Action::copy;
  d.builder.emit(std::move(node));
}

void decode_cp(Decoder& d) {
  d.require("async");
  if (d.opcode.take("commit_group")) return emit_group_control(d, isa::Action::commit_copies);
  if (d.opcode.take("wait_group")) return emit_group_control(d, isa::Action::wait_for_copies, read_constant(d, 0));
  if (d.opcode.take("wait_all")) {
    emit_group_control(d, isa::Action::commit_copies);
    return emit_group_control(d, isa::Action::wait_for_copies);
  }
  if (!d.opcode.take("mbarrier")) return decode_copy(d);
  d.require("arrive");
  const Value count = d.opcode.take("noinc") ? d.builder.literal(1) : kZero;
  emit_update(d, barrier_access(d, 0, kUpdateBarrier, isa::Action::arrive_after_copies), BarrierUpdate::arrive, count,
              d.builder.temporaries(2));
}

constexpr InstructionDecoder kDecoders[] = {{"cp", decode_cp}, {"mbarrier", decode_mbarrier}};

}  // namespace

std::span<const InstructionDecoder> async_decoders() { return kDecoders; }

}  // namespace warpline::ptx
