#include "warpline/ptx/observe/text_registers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "warpline/isa/lanes/half.h"
#include "warpline/ptx/execute/launch.h"
#include "warpline/ptx/lower/assemble.h"

namespace warpline::ptx {
namespace {

/// One value if all of `lanes` agree. Otherwise a list from lane 0 to the last of them, with a dash for each other.
template <typename Text>
std::string by_lane(Mask lanes, Text text_of) {
  std::vector<std::string> texts(std::bit_width(lanes), "-");
  bool is_uniform = true;
  for (const unsigned lane : LanesOf{lanes}) {
    texts[lane] = text_of(lane);
    is_uniform = is_uniform && texts[lane] == texts[lanes::first_lane(lanes)];
  }
  return is_uniform ? texts.back() : fmt::format("[{}]", fmt::join(texts, ","));
}

std::string type_name(Type type) {
  return type == kPredicate ? "pred" : fmt::format("{}{}", "busf"[type.kind], 8 * type.bytes);
}

}  // namespace

Row& TextRegisters::row(Value value) {
  const auto [entry, is_new] = rows_.try_emplace(value);
  if (is_new && function_.is_constant(value)) {
    entry->second = lanes::broadcast(launch_.evaluate(function_.values[value].definition));
  }
  return entry->second;
}

Mask TextRegisters::where(SourceNames::Condition condition, Mask lanes) {
  return lanes & (row(condition.predicate)[0] ^ (condition.negated ? kAllLanes : 0));
}

void TextRegisters::assign(const Node& node, std::span<const Row> results, Mask lanes) {
  for (std::size_t index = 0; index < node.results.size(); ++index) {
    const Value value = node.results[index];
    Row& own = row(value);
    if (function_.values[value].kind == ValueInfo::predicate) {
      own[0] = (own[0] & ~lanes) | (results[index][0] & lanes);
    } else {
      for (const unsigned lane : LanesOf{lanes}) own[lane] = results[index][lane];
    }
  }
}

void TextRegisters::compute(const Node& node, SimdPath simd, const Context& context, Mask lanes) {
  std::vector<Row> operands;
  std::vector<Slot> slots;
  for (const Value value : node.sources + node.results) {
    slots.push_back({static_cast<std::uint8_t>(Bank::warp), static_cast<std::uint16_t>(operands.size() * kWidth)});
    operands.push_back(row(value));
  }
  const Op op = operation_for(node, simd, slots.data());
  Context own = context;
  own.start = {reinterpret_cast<std::byte*>(operands.data())};
  op.execute(op, own, lanes);
  assign(node, std::span(operands).subspan(node.sources.size()), lanes);
}

std::string TextRegisters::number(Type type, std::span<const Value> words, unsigned lane) {
  if (type == kPredicate) return std::to_string(row(words[0])[0] >> lane & 1);
  const unsigned spare_bits = 64 - 8 * std::min<unsigned>(type.bytes, 8);
  const std::uint64_t top = pair(words[0], words.size() > 1 ? words[1] : kZero, lane) << spare_bits;
  const std::uint64_t bits = top >> spare_bits;
  if (type.bytes == 16) return fmt::format("{:#x}{:016x}", pair(words[2], words[3], lane), bits);
  if (type.kind == Type::bits) return fmt::format("{:#x}", bits);
  if (type.kind == Type::unsigned_integer) return std::to_string(bits);
  if (type.is_signed()) return std::to_string(static_cast<std::int64_t>(top) >> spare_bits);
  if (type.bytes == 2) return fmt::to_string(lanes::to_float(static_cast<lanes::Half>(bits)));
  if (type.bytes == 4) return fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  return fmt::to_string(std::bit_cast<double>(bits));
}

std::string TextRegisters::describe(const SourceNames::Register& named, Mask lanes) {
  const auto text_of = [&](unsigned lane) {
    return number(named.type, {named.words.data(), named.words.size()}, lane);
  };
  return fmt::format(" {}:{}={}", named.name, type_name(named.type), by_lane(lanes, text_of));
}

std::string TextRegisters::describe_address(const Node& access, Mask lanes) {
  const bool is_wide = access.access.space <= StateSpace::global;
  const auto address_of = [&](unsigned lane) {
    const std::uint64_t address = pair(access.sources[0], access.sources[1], lane) + access.access.offset;
    return is_wide ? address : static_cast<std::uint32_t>(address);
  };
  std::string text =
      " address=" + by_lane(lanes, [&](unsigned lane) { return fmt::format("{:#x}", address_of(lane)); });
  const std::uint64_t first = address_of(lanes::first_lane(lanes));
  const std::optional<isa::Region> region = launch_.environment().nearest_region(first);
  if (is_wide && region && region->contains(first, 1)) {
    text += fmt::format(" physical={:#x}", region->physical + (first - region->address));
  }
  return text;
}

}  // namespace warpline::ptx
