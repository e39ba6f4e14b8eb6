// Integer arithmetic in 128 bits, and operations on bits one bit at a time.
#include <algorithm>
#include <map>

#include "reference.h"

namespace warpline::test {
namespace {

struct Operands {
  const Trial& trial;
  unsigned width;
  Integer a, b, c, e;

  [[nodiscard]] bool has(std::string_view modifier) const { return trial.has(modifier); }
  [[nodiscard]] Integer saturated(Integer value) const { return has("sat") ? clamped(trial.types[0], value) : value; }
};

bool bit(Integer value, Integer position) { return (value >> std::min<Integer>(position, 127) & 1) != 0; }

template <typename BitAt>
Integer from_bits(unsigned width, BitAt bit_at) {
  Bits bits = 0;
  for (unsigned position = 0; position < width; ++position) bits |= Bits{bit_at(position)} << position;
  return bits;
}

Integer product(const Operands& x) {
  // The product of two unsigned 64-bit numbers needs all 128 bits.
  const __uint128_t whole = static_cast<__uint128_t>(x.a) * static_cast<__uint128_t>(x.b);
  return x.has("wide") ? whole : integer_of(x.trial.types[0], x.has("hi") ? whole >> x.width : whole);
}

Integer product24(const Operands& x) {
  const Format narrow{.width = 24, .is_signed = x.has("s32")};
  return integer_of(narrow, x.a) * integer_of(narrow, x.b) >> (x.has("hi") ? 16 : 0);
}

Integer dot_product(const Operands& x, unsigned count) {
  const Format of_a{.width = 32 / count, .is_signed = x.trial.types[0].is_signed};
  const Format of_b{.width = 8, .is_signed = x.trial.types[1].is_signed};
  Integer sum = x.c;
  for (unsigned index = 0; index < count; ++index) {
    sum +=
        integer_of(of_a, of_a.element(x.a, index)) * integer_of(of_b, of_b.element(x.b, index + (x.has("hi") ? 2 : 0)));
  }
  return sum;
}

/// A position or length of a bit field. Hardware takes more than its low byte for 64-bit fields.
Integer field_operand(const Operands& x, Integer value) { return x.width == 32 ? value & 0xFF : value; }

Integer extracted_field(const Operands& x) {
  const Integer position = field_operand(x, x.b);
  const Integer length = field_operand(x, x.c);
  const Integer top = x.width - 1;
  const bool fill = x.trial.types[0].is_signed && length != 0 && bit(x.a, std::min(position + length - 1, top));
  return from_bits(x.width,
                   [&](unsigned i) { return i < length && position + i <= top ? bit(x.a, position + i) : fill; });
}

Integer inserted_field(const Operands& x) {
  const Integer position = field_operand(x, x.c);
  const Integer end = position + field_operand(x, x.e);
  return from_bits(x.width,
                   [&](unsigned i) { return i >= position && i < end ? bit(x.a, i - position) : bit(x.b, i); });
}

Integer amount(const Operands& x, Integer count) { return x.has("clamp") ? std::min<Integer>(count, 32) : count % 32; }

Integer funnel_shifted(const Operands& x) {
  const Integer both = x.b << 32 | x.a;
  return x.has("l") ? both << amount(x, x.c) >> 32 : both >> amount(x, x.c);
}

Integer permuted(const Operands& x) {
  // The source bytes for each value of c's low two bits, highest first.
  static const std::map<std::string_view, std::array<int, 4>> kModes{
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}}};
  const Integer selectors = x.trial.modifiers.size() == 1 ? x.c : kModes.at(x.trial.modifiers[1])[x.c & 3];
  return from_bits(32, [&](unsigned i) {
    const Integer selector = selectors >> (i / 8 * 4);
    return bit(x.b << 32 | x.a, (selector & 7) * 8 + (bit(selector, 3) ? 7 : i % 8));
  });
}

/// How many bits there are up to the highest that is not a sign bit.
Integer length_of(Integer value) { return value == 0 || value == -1 ? 0 : 1 + length_of(value >> 1); }

Integer ones_in(Integer value) { return value == 0 ? 0 : (value & 1) + ones_in(value >> 1); }

Integer highest_bit(const Operands& x) {
  const Integer length = length_of(x.a);
  return length != 0 && x.has("shiftamt") ? x.width - length : length - 1;
}

Integer nth_bit(const Operands& x) {
  if (x.c == 0) return bit(x.a, x.b) ? x.b : -1;
  Integer wanted = x.c < 0 ? -x.c : x.c;
  for (Integer position = x.b; position >= 0 && position < 32; position += x.c < 0 ? -1 : 1) {
    if (bit(x.a, position) && --wanted == 0) return position;
  }
  return -1;
}

Integer looked_up(const Operands& x) {
  const int table = std::stoi(x.trial.operands[4], nullptr, 16);
  return from_bits(32, [&](unsigned i) { return bit(table, 4 * bit(x.a, i) + 2 * bit(x.b, i) + bit(x.c, i)); });
}

Integer moved(const Operands& x) {
  const unsigned each = x.trial.sources[0].width;
  return x.trial.operands.size() == 2 ? x.a : x.a | (x.b | (x.c | x.e << each) << each) << each;
}

Integer integer_converted(const Operands& x) {
  const Format& to = x.trial.types[0];
  if (!x.has("pack")) return integer_of(to, x.saturated(x.a));
  return (x.c << to.width | (x.saturated(x.a) & ones(to.width))) << to.width | (x.saturated(x.b) & ones(to.width));
}

using X = const Operands&;

const std::map<std::string_view, Integer (*)(X)> kOperations{
    {"add", [](X x) { return x.saturated(x.a + x.b); }},
    {"sub", [](X x) { return x.saturated(x.a - x.b); }},
    {"mul", product},
    {"mad", [](X x) { return x.saturated(product(x) + x.c); }},
    {"mul24", product24},
    {"mad24", [](X x) { return x.saturated(product24(x) + x.c); }},
    {"div", [](X x) { return x.a / x.b; }},
    {"rem", [](X x) { return x.a % x.b; }},
    {"neg", [](X x) { return -x.a; }},
    {"abs", [](X x) { return std::max(x.a, -x.a); }},
    {"min", [](X x) { return std::min(x.a, x.b); }},
    {"max", [](X x) { return std::max(x.a, x.b); }},
    {"sad", [](X x) { return x.c + std::max(x.a - x.b, x.b - x.a); }},
    {"dp2a", [](X x) { return dot_product(x, 2); }},
    {"dp4a", [](X x) { return dot_product(x, 4); }},
    {"mov", moved},
    {"cvt", integer_converted},
    {"and", [](X x) { return x.a & x.b; }},
    {"or", [](X x) { return x.a | x.b; }},
    {"xor", [](X x) { return x.a ^ x.b; }},
    {"not", [](X x) { return ~x.a; }},
    {"cnot", [](X x) { return Integer{x.a == 0}; }},
    {"lop3", looked_up},
    {"shl", [](X x) { return x.b < x.width ? x.a << x.b : 0; }},
    {"shr", [](X x) { return x.a >> std::min<Integer>(x.b, x.width); }},
    {"shf", funnel_shifted},
    {"bfe", extracted_field},
    {"bfi", inserted_field},
    {"bmsk", [](X x) { return Integer{ones(amount(x, x.b))} << amount(x, x.a); }},
    {"szext",
     [](X x) {
       return integer_of({static_cast<unsigned>(amount(x, x.b)), 1, 0, x.has("s32")}, x.a);
     }},
    {"prmt", permuted},
    {"popc", [](X x) { return ones_in(x.a); }},
    {"clz", [](X x) { return x.width - length_of(x.a); }},
    {"brev", [](X x) { return from_bits(x.width, [&](unsigned i) { return bit(x.a, x.width - 1 - i); }); }},
    {"bfind", highest_bit},
    {"fns", nth_bit},
};

/// A subtraction adds the complement of b and a carry, so its carry is set unless it borrows.
Outcome with_carry(const Operands& x) {
  const bool subtracts = x.trial.mnemonic.starts_with("sub");
  const bool multiplies = x.trial.mnemonic.starts_with("mad");
  const Integer first = multiplies ? product(x) : x.a;
  const Integer second = multiplies ? x.c : (subtracts ? ~x.b : x.b);
  const Integer carry = x.trial.takes_carry() ? x.e : subtracts;
  const Integer unsigned_sum = (first & ones(x.width)) + (second & ones(x.width)) + carry;
  return {static_cast<Bits>(x.saturated(first + second + carry)), x.has("cc") && bit(unsigned_sum, x.width)};
}

}  // namespace

Integer integer_of(const Format& format, Bits bits) {
  const Integer value = bits & ones(format.width);
  return format.is_signed && 2 * value > ones(format.width) ? value - (Integer{1} << format.width) : value;
}

Integer clamped(const Format& format, Integer value) {
  const Integer highest = ones(format.width - (format.is_signed ? 1 : 0));
  return std::clamp(value, format.is_signed ? -highest - 1 : 0, highest);
}

std::optional<Outcome> integer_outcome(const Trial& trial, const Sample& sample) {
  const auto operand = [&](unsigned index) { return integer_of(trial.sources[index], sample[index]); };
  const Operands x{trial, trial.types.back().width, operand(0), operand(1), operand(2), operand(3)};
  const std::string& name = trial.mnemonic;
  if ((name == "div" || name == "rem") && x.b == 0) return std::nullopt;
  if (name == "fns" && (x.b > 31 || x.c == INT32_MIN)) return std::nullopt;
  if (trial.takes_carry() || trial.has("cc")) return with_carry(x);
  const auto value = static_cast<Bits>(kOperations.at(name)(x));
  if (name != "lop3" || trial.modifiers.size() == 1) return Outcome{value};
  return Outcome{value, trial.has("and") ? value != 0 && x.e != 0 : value != 0 || x.e != 0};
}

}  // namespace warpline::test
