// Branches, barriers and operations across a warp.
#include <fmt/core.h>

#include "warpline/ptx/decode/translator.h"
#include "warpline/ptx/execute/collectives.h"
#include "warpline/ptx/execute/system.h"
#include "warpline/ptx/execute/thread_block.h"

namespace warpline::ptx {
namespace {

template <typename Kind>
std::uint32_t detail(Kind kind) {
  return detail_bits(static_cast<std::uint32_t>(kind));
}

const Symbol& require_symbol(Decoder& d, const Operand& operand, Symbol::Kind kind, std::string_view what) {
  const Symbol& symbol = d.symbol(operand);
  if (symbol.kind != kind) throw DecodeError{fmt::format("'{}' is not {}", operand.name, what)};
  return symbol;
}

LabelId label_of(Decoder& d, const Operand& operand) {
  return require_symbol(d, operand, Symbol::label, "a label").label_id;
}

void decode_bra(Decoder& d) {
  d.opcode.take("uni");
  d.builder.branch(label_of(d, d.operand(0)));
}

/// A binary search for the entry that the index names.
void branch_by_index(Decoder& d, Value index, std::span<const Operand> targets, std::uint32_t first) {
  Builder& builder = d.builder;
  if (targets.size() == 1) return builder.branch(label_of(d, targets[0]));
  const std::uint32_t half = targets.size() / 2;
  const Value is_low = builder.temporary_predicate();
  builder.compare("setp.u32", is_low, {index, builder.literal(first + half)}, lanes::kLess);
  const LabelId upper = builder.new_label();
  builder.branch_if(is_low, true, upper);
  branch_by_index(d, index, targets.first(half), first);
  builder.place(upper);
  branch_by_index(d, index, targets.subspan(half), first + half);
}

void decode_brx(Decoder& d) {
  d.require("idx");
  d.opcode.take("uni");
  const Value index = d.read(0, kWord)[0];
  d.builder.isolate_instruction();
  const Label& table = *require_symbol(d, d.operand(1), Symbol::table, "a list of targets").list;
  if (table.kind != Label::branch_targets) throw DecodeError{fmt::format("'{}' does not list labels", table.name)};
  branch_by_index(d, index, table.targets, 0);
}

void decode_exit(Decoder& d) { d.builder.exit(); }

void decode_trap(Decoder& d) { d.builder.emit({.kind = Node::effect, .handlers = &kTrap, .cost = "c"}); }

void decode_nanosleep(Decoder& d) {
  d.require("u32");
  d.builder.emit({.kind = Node::effect,
                  .handlers = &kSleep,
                  .cost = "c",
                  .sources = d.read(0, kWord),
                  .timing = {.action = isa::Action::sleep}});
}

/// Only a profiler's counter would see it.
void decode_pmevent(Decoder& d) {
  d.opcode.take("mask");
  d.builder.emit({.kind = Node::effect, .handlers = &kNothing, .cost = "c", .sources = d.read(0, kWord)});
}

void emit_collective(Decoder& d, Collective group, Node node) {
  node.kind = group == Collective::barrier ? Node::barrier : Node::collective;
  node.group = group;
  if (node.sources.size() < 3) node.sources.resize(3, kZero);
  d.builder.isolate_instruction();
  d.builder.emit(node);
  if (group == Collective::barrier) d.builder.start_block();
}

/// The forms without .sync, which predate independent threads, are for whichever lanes are there.
Words members(Decoder& d, std::size_t index) {
  if (d.opcode.take("sync")) return d.read(index, kWord);
  Words active = d.builder.temporaries(1);
  d.builder.emit({.handlers = &kReadSpecial, .results = active, .mode = detail(Special::active_lanes)});
  return active;
}

void decode_barrier(Decoder& d) {
  Node node{.handlers = &kNothing, .cost = "c"};
  if (d.opcode.take("warp")) {
    node.sources = members(d, 0);
    return emit_collective(d, Collective::sync, node);
  }
  d.opcode.take("cta");
  d.opcode.take("aligned");
  auto kind = static_cast<BarrierKind>(d.require("sync|arrive|red"));
  const std::size_t results = kind == BarrierKind::count ? 1 : 0;
  if (results == 1) {
    kind = std::array{BarrierKind::count, BarrierKind::all, BarrierKind::any}[d.require("popc|and|or")];
    d.require(kind == BarrierKind::count ? "u32" : "pred");
    node.results = d.target(0, kind == BarrierKind::count ? kWord : kPredicate);
  }
  const bool has_count = d.operand_count() > 1 + 2 * results;
  node.sources = {kOnes, results == 1 ? d.read(has_count ? 3 : 2, kPredicate)[0] : kZero, d.read(results, kWord)[0],
                  has_count ? d.read(results + 1, kWord)[0] : kZero};
  node.mode = detail(kind);
  emit_collective(d, Collective::barrier, node);
}

Words value_and_predicate(Decoder& d) {
  return {d.target(Decoder::first_of(d.operand(0)), kWord)[0], d.second_target(d.operand(0))};
}

void decode_shfl(Decoder& d) {
  d.require("b32");
  emit_collective(d, Collective::shuffle,
                  {.handlers = &kShuffle,
                   .cost = "m",
                   .results = value_and_predicate(d),
                   .sources = {members(d, 4)[0], d.read(1, kWord)[0], kZero, d.read(2, kWord)[0], d.read(3, kWord)[0]},
                   .mode = detail_bits(d.require("up|down|bfly|idx"))});
}

void decode_vote(Decoder& d) {
  const auto kind = static_cast<VoteKind>(d.require("all|any|uni|ballot"));
  d.require(kind == VoteKind::ballot ? "b32" : "pred");
  emit_collective(d, Collective::vote,
                  {.handlers = &kVote,
                   .results = d.target(0, kind == VoteKind::ballot ? kWord : kPredicate),
                   .sources = {members(d, 2)[0], d.read(1, kPredicate)[0]},
                   .mode = detail(kind)});
}

void decode_match(Decoder& d) {
  Node node{.handlers = &kMatch, .cost = "s", .results = value_and_predicate(d), .sources = members(d, 2)};
  node.sources = node.sources + d.read(1, d.require("b32|b64") == 0 ? kWord : kDoubleWord);
  node.mode = detail_bits(d.require("any|all"));
  emit_collective(d, Collective::match, node);
}

void decode_redux(Decoder& d) {
  auto kind = static_cast<ReduceKind>(d.require("add|min|max|and|or|xor"));
  if (d.require("s32|u32|b32") == 0 && (kind == ReduceKind::min || kind == ReduceKind::max)) {
    kind = kind == ReduceKind::min ? ReduceKind::signed_min : ReduceKind::signed_max;
  }
  emit_collective(d, Collective::reduce,
                  {.handlers = &kReduce,
                   .cost = "s",
                   .results = d.target(0, kWord),
                   .sources = {members(d, 2)[0], d.read(1, kWord)[0]},
                   .mode = detail(kind)});
}

void decode_activemask(Decoder& d) {
  d.require("b32");
  d.builder.emit({.kind = Node::effect,
                  .handlers = &kReadSpecial,
                  .results = d.target(0, kWord),
                  .mode = detail(Special::active_lanes)});
}

constexpr InstructionDecoder kDecoders[] = {
    {"bra", decode_bra},         {"brx", decode_brx},
    {"exit", decode_exit},       {"trap", decode_trap},
    {"brkpt", decode_trap},      {"nanosleep", decode_nanosleep},
    {"pmevent", decode_pmevent}, {"bar", decode_barrier},
    {"barrier", decode_barrier}, {"shfl", decode_shfl},
    {"vote", decode_vote},       {"match", decode_match},
    {"redux", decode_redux},     {"activemask", decode_activemask},
};

}  // namespace

std::span<const InstructionDecoder> control_decoders() { return kDecoders; }

}  // namespace warpline::ptx
