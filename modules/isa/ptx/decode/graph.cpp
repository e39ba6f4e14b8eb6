#include "warpline/ptx/decode/graph.h"

namespace warpline::ptx {

Graph::Graph() {
  literal(0);    // kZero
  literal(~0U);  // kOnes
}

Value Graph::add_value(ValueInfo::Kind kind, bool temporary) {
  values.push_back({.kind = kind, .temporary = temporary});
  return static_cast<Value>(values.size() - 1);
}

Value Graph::constant(const Constant& constant) {
  const auto [entry, is_new] = constants_.try_emplace(constant.key(), values.size());
  if (is_new) values.push_back({.kind = ValueInfo::constant, .definition = constant});
  return entry->second;
}

Words Graph::literal(std::uint64_t bits, unsigned words) {
  Words result;
  for (unsigned index = 0; index < words; ++index) result.push_back(literal(bits >> (32 * index)));
  return result;
}

std::optional<std::uint32_t> Graph::literal_of(Value value) const {
  const Constant& definition = values[value].definition;
  return is_constant(value) && definition.kind == Constant::literal ? std::optional(definition.value) : std::nullopt;
}

}  // namespace warpline::ptx
