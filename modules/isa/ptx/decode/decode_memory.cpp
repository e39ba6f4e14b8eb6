// Loads, stores, atomics, fences, hints to the caches and address conversions.
#include <fmt/core.h>

#include <utility>

#include "warpline/ptx/decode/address.h"
#include "warpline/ptx/decode/translator.h"
#include "warpline/ptx/execute/async_copy.h"
#include "warpline/ptx/execute/atomic.h"
#include "warpline/ptx/execute/memory.h"
#include "warpline/ptx/execute/system.h"

namespace warpline::ptx {
namespace {

constexpr unsigned kMaxAccessBytes = 16;

/// The registers that a load or store moves.
struct Data {
  Type type;
  std::vector<Operand> elements;

  Data(Decoder& d, std::size_t operand_index, Access& access)
      : type(d.take_type()), elements(d.elements(d.operand(operand_index))) {
    const unsigned count = std::array{2, 4, 8, 1}[d.opcode.take("v2|v4|v8").value_or(3)];
    if (type == kPredicate || count * type.bytes > kMaxAccessBytes) d.unsupported();
    if (elements.size() != count)
      throw DecodeError{fmt::format("expected {} values to move, found {}", count, elements.size())};
    access.bytes = count * type.bytes;
  }
};

void load_kernel_parameter(Decoder& d, const Address& address, const Data& data) {
  std::uint32_t offset = address.checked_offset(d.translator.program().info.parameter_bytes);
  const auto bytes = std::min<std::uint8_t>(data.type.bytes, 4);
  const Constant::Kind kind = data.type.is_signed() && bytes < 4 ? Constant::signed_parameter : Constant::parameter;
  for (const Operand& element : data.elements) {
    for (const Value word : d.target(element, data.type)) {
      d.builder.move({word}, {d.builder.graph().constant({kind, bytes, offset})});
      offset += bytes;
    }
  }
}

void load_argument(Decoder& d, const Address& address, const Data& data) {
  const auto& words = address.symbol().words;
  const std::uint32_t offset = address.checked_offset(4 * words.size());
  const auto first = words.begin() + offset / 4;
  unpack(d, {first, first + (address.access.bytes + 3) / 4}, data.elements, data.type, offset % 4);
}

void decode_ld(Decoder& d) {
  Address address(d, 1);
  const Data data(d, 0, address.access);
  if (address.is_kernel_parameter()) return load_kernel_parameter(d, address, data);
  if (address.is_argument()) return load_argument(d, address, data);

  const bool is_packed = data.type.bytes < 4 && data.elements.size() > 1;
  Node node = address.node(
      Node::load, load_handlers(address.access.space, address.access.bytes, data.type.is_signed() && !is_packed));
  if (is_packed) {
    node.results = d.builder.temporaries((address.access.bytes + 3) / 4);
  } else {
    for (const Operand& element : data.elements) node.results = node.results + d.target(element, data.type);
  }
  d.builder.emit(node);
  if (is_packed) unpack(d, node.results, data.elements, data.type);
}

/// Data moves when an access executes, so a fence has only to wait. One for other SMs goes through the memory system.
/// One that `commits` lets no later access, not even a plain one, execute while the SM still buffers earlier stores.
void emit_fence(Decoder& d, bool leaves_sm, bool commits = false) {
  d.builder.emit(
      {.kind = Node::fence, .handlers = &kNothing, .cost = leaves_sm ? "m" : "c", .access = {.ordered = commits}});
}

void store_argument(Decoder& d, const Address& address, const Words& value) {
  const auto& words = address.symbol().words;
  const std::uint32_t offset = address.checked_offset(4 * words.size());
  const auto first = words.begin() + offset / 4;
  if (address.access.bytes >= 4) return d.builder.move({first, first + value.size()}, value);
  d.builder.emit("bfi.b32", {*first},
                 {value[0], *first, d.builder.literal(offset % 4 * 8), d.builder.literal(8 * address.access.bytes)});
}

void decode_st(Decoder& d) {
  Address address(d, 0);
  const Data data(d, 1, address.access);
  const Words value = pack(d, data.elements, data.type);
  if (address.is_argument()) return store_argument(d, address, value);
  Node node = address.node(Node::store, store_handlers(address.access.space, address.access.bytes));
  node.sources = node.sources + value;
  if (address.releases()) emit_fence(d, address.access.bypasses_l1);
  d.builder.emit(node);
}

/// As ptxas has it from sm_70 to sm_90.
bool is_swap_loop(const Opcode& opcode) {
  return opcode.has("f16|f16x2|f32|f64|u64|s64|b64") && !opcode.has("cas|exch");
}

void decode_atomic(Decoder& d) {
  const std::size_t address_index = d.opcode.mnemonic() == "atom" ? 1 : 0;
  const bool includes_host = d.opcode.has("sys");
  const Timing timing{.is_swap_loop = is_swap_loop(d.opcode)};
  Address address(d, address_index);
  Opcode operation = std::exchange(d.opcode, Opcode(""));
  operation.rename("atom");
  const Semantics& semantics = *d.require_form(operation).semantics;
  address.access.bytes = semantics.result.bytes;
  const bool leaves_sm = std::exchange(address.access.bypasses_l1, true);
  address.access.ordered = true;
  Node node = address.node(Node::atomic, *semantics.plain);
  node.timing = timing;
  if (includes_host) node.mode = detail_bits(kSystemScope);
  for (unsigned index = 1; index < semantics.source_count; ++index) {
    node.sources = node.sources + d.read(address_index + index, semantics.sources[index]);
  }
  node.results = address_index == 1 ? d.target(0, semantics.result) : d.builder.temporaries(semantics.result.words());
  if (address.releases()) emit_fence(d, leaves_sm);
  d.builder.emit(node);
}

std::uint32_t window_of(StateSpace space) {
  if (space == StateSpace::shared) return kSharedWindow;
  return space == StateSpace::local ? kLocalWindow : kParameterWindow;
}

StateSpace require_space(Decoder& d) {
  const std::optional<StateSpace> space = d.opcode.take_space();
  if (!space) d.unsupported();
  return *space == StateSpace::param && !d.translator.in_kernel() ? StateSpace::local : *space;
}

void decode_cvta(Decoder& d) {
  const bool to_generic = !d.opcode.take("to");
  const StateSpace space = require_space(d);
  const Type type = d.require("u64|u32") == 0 || to_generic ? kDoubleWord : kWord;
  const Words from = d.read(1, type);
  const Words to = d.target(0, type);
  if (space == StateSpace::global) return d.builder.move(to, from);
  if (space != StateSpace::constant)
    return d.builder.move(to, {from[0], to_generic ? d.builder.literal(window_of(space)) : kZero});
  const Words base = d.builder.graph().literal(d.translator.module().constant_region().address, type.words());
  d.builder.emit(fmt::format("{}.u{}", to_generic ? "add" : "sub", 8 * type.bytes), to, from + base);
}

void decode_isspacep(Decoder& d) {
  const StateSpace space = require_space(d);
  const Words address = d.read(1, kDoubleWord);
  const Value result = d.target(0, kPredicate)[0];
  if (space == StateSpace::global) {
    // That includes the kernel's parameters, whose window follows the two that are not global.
    const Value window = d.builder.compute("sub.u32", {address[1], d.builder.literal(kSharedWindow)});
    return d.builder.compare("setp.u32", result, {window, d.builder.literal(kLocalWindow - kSharedWindow)},
                             lanes::kGreater);
  }
  if (space != StateSpace::constant)
    return d.builder.compare("setp.u32", result, {address[1], d.builder.literal(window_of(space))}, lanes::kEqual);
  const isa::Region constants = d.translator.module().constant_region();
  const Words offset = d.builder.temporaries(2);
  d.builder.emit("sub.u64", offset, address + d.builder.graph().literal(constants.address, 2));
  d.builder.compare("setp.u64", result, offset + d.builder.graph().literal(constants.size, 2), lanes::kLess);
}

void decode_fence(Decoder& d) {
  if (d.opcode.take("proxy")) {
    d.require("alias");
    emit_fence(d, /*leaves_sm=*/false, /*commits=*/true);  // The buffer knows its lines by one address only.
  } else {
    const bool is_sequentially_consistent = d.opcode.take("sc").has_value() || d.opcode.mnemonic() == "membar";
    d.opcode.take("acq_rel|acquire|release");
    const bool leaves_sm = d.require("cta|cluster|gpu|gl|sys") != 0;
    emit_fence(d, leaves_sm, /*commits=*/leaves_sm && is_sequentially_consistent);
  }
}

void decode_prefetch(Decoder& d) {
  const bool into_l1 = d.opcode.take("L1").has_value();
  d.opcode.take("L2");
  Address address(d, 0);
  address.require_one_of({StateSpace::generic, StateSpace::global, StateSpace::local});
  address.access.bypasses_l1 = !into_l1;
  Node node = address.node(Node::effect, kPrefetch);
  node.timing.action = isa::Action::prefetch;
  d.builder.emit(node);
}

/// applypriority and discard. The L2 has no priorities and writes every dirty line back, so they take only a slot.
void decode_line_hint(Decoder& d) {
  d.opcode.take("L2");
  Node node = Address(d, 0).node(Node::effect, kNothing);
  d.read(1, kWord);
  node.timing.action = isa::Action::compute;
  d.builder.emit(node);
}

/// A policy is opaque, and as the L2 has no priorities, all are the same.
void decode_createpolicy(Decoder& d) {
  const unsigned kind = d.require("range|fractional|cvt");
  d.require("b64");
  d.opcode.take("L2");
  d.opcode.drop_starting_with("L2::");
  if (kind == 0) Address(d, 1).require_one_of({StateSpace::generic, StateSpace::global});
  d.operand(kind == 0 ? 3 : std::min<std::size_t>(d.operand_count(), 2) - 1);
  d.builder.move(d.target(0, kDoubleWord), {kZero, kZero});
}

constexpr InstructionDecoder kDecoders[] = {
    {"prefetch", decode_prefetch},
    {"prefetchu", decode_prefetch},
    {"applypriority", decode_line_hint},
    {"discard", decode_line_hint},
    {"createpolicy", decode_createpolicy},
    {"ld", decode_ld},
    {"ldu", decode_ld},
    {"st", decode_st},
    {"atom", decode_atomic},
    {"red", decode_atomic},
    {"cvta", decode_cvta},
    {"isspacep", decode_isspacep},
    {"membar", decode_fence},
    {"fence", decode_fence},
};

}  // namespace

std::span<const InstructionDecoder> memory_decoders() { return kDecoders; }

}  // namespace warpline::ptx
