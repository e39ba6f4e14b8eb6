#include "warpline/ptx/syntax/syntax.h"

#include <fmt/core.h>

#include <bit>

#include "warpline/isa/errors.h"
#include "warpline/isa/lanes/half.h"

namespace warpline::ptx {

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") return kPredicate;
  if (name == "f16x2" || name == "bf16x2" || name == "tf32") return kWord;
  if (name == "bf16" || name == "e4m3x2" || name == "e5m2x2") return Type{Type::bits, 2};
  if (name == "b128") return Type{Type::bits, 16};
  const std::size_t kind = name.empty() ? std::string_view::npos : std::string_view("busf").find(name[0]);
  if (kind == std::string_view::npos || name == "f8") return std::nullopt;
  std::uint8_t bytes = 1;
  for (const std::string_view bits : {"8", "16", "32", "64"}) {
    if (name.substr(1) == bits) return Type{static_cast<Type::Kind>(kind), bytes};
    bytes *= 2;
  }
  return std::nullopt;
}

std::optional<StateSpace> space_named(std::string_view name) {
  if (name == "reg") return StateSpace::reg;
  if (name == "param" || name == "param::entry" || name == "param::func") return StateSpace::param;
  if (name == "global") return StateSpace::global;
  if (name == "shared" || name == "shared::cta") return StateSpace::shared;
  if (name == "local") return StateSpace::local;
  if (name == "const") return StateSpace::constant;
  return std::nullopt;
}

std::uint64_t Operand::bits_as(Type type) const {
  if (kind == integer && type.kind != Type::floating) return value;
  if ((kind == single && type.bytes == 4) || (kind == real && type.bytes == 8)) return value;
  double number = std::bit_cast<double>(value);
  if (kind == integer) number = static_cast<double>(static_cast<std::int64_t>(value));
  if (kind == single) number = std::bit_cast<float>(static_cast<std::uint32_t>(value));
  if (type.bytes == 8) return lanes::bits_of(number);
  if (type.bytes == 4) return lanes::bits_of(static_cast<float>(number));
  return static_cast<std::uint64_t>(lanes::to_half(number));
}

void throw_code_error(std::string_view file_name, unsigned line, std::string_view message) {
  throw isa::CodeError(fmt::format("{}:{}: {}", file_name, line, message));
}

}  // namespace warpline::ptx
