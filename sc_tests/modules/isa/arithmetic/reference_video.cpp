// The video instructions. The scalar ones depart from the manual as hardware does: see docs/arithmetic.md.
#include <algorithm>
#include <map>

#include "reference.h"

namespace warpline::test {
namespace {

/// What follows the register of an operand, such as "b0".
std::string selector_of(const Trial& trial, unsigned operand, const std::string& usual = "") {
  const std::size_t dot = trial.operands[operand].find('.');
  return dot == std::string::npos ? usual : trial.operands[operand].substr(dot + 1);
}

unsigned width_of(const std::string& selector) { return selector.empty() ? 32 : (selector[0] == 'b' ? 8 : 16); }

/// Of a or b, which are the last two types.
bool is_signed(const Trial& trial, unsigned source) { return trial.types[trial.types.size() - 2 + source].is_signed; }

Integer part_of(Bits bits, unsigned width, unsigned index, bool is_signed) {
  return integer_of({.width = width, .is_signed = is_signed}, bits >> (width * index));
}

Integer scalar_operand(const Trial& trial, const Sample& sample, unsigned source) {
  const std::string selector = selector_of(trial, source + 1);
  return part_of(sample[source], width_of(selector), selector.empty() ? 0 : selector[1] - '0',
                 is_signed(trial, source));
}

Integer primary(const Trial& trial, Integer a, Integer b) {
  const std::string name = trial.mnemonic.substr(0, trial.mnemonic.find_first_of("24"));
  if (name == "vset") return meets_comparison(trial, (a > b) - (a < b));
  if (name == "vshl" || name == "vshr") {
    const Integer count = trial.has("clamp") ? std::min<Integer>(b, 32) : b % 32;
    return name == "vshl" ? a * (Integer{1} << count) : a >> count;
  }
  static const std::map<std::string, Integer (*)(Integer, Integer)> kOperations{
      {"vadd", [](Integer x, Integer y) { return x + y; }},
      {"vsub", [](Integer x, Integer y) { return x - y; }},
      {"vabsdiff", [](Integer x, Integer y) { return std::max(x - y, y - x); }},
      {"vmin", [](Integer x, Integer y) { return std::min(x, y); }},
      {"vmax", [](Integer x, Integer y) { return std::max(x, y); }},
      {"vavrg", [](Integer x, Integer y) { return (x + y + (x + y >= 0 ? 1 : 0)) >> 1; }}};
  return kOperations.at(name)(a, b);
}

Format destination(const Trial& trial, unsigned width) {
  return {.width = width, .is_signed = trial.types.size() == 3 && trial.types[0].is_signed};
}

Bits merged(Bits into, Integer value, unsigned width, unsigned index) {
  const Bits mask = ones(width) << (width * index);
  return (into & ~mask) | (static_cast<Bits>(value) << (width * index) & mask);
}

Integer signed_low_bits(Integer value, unsigned width) { return part_of(value, width, 0, true); }

Integer saturated(const Trial& trial, Integer value, unsigned width) {
  const Format to = destination(trial, width);
  if (trial.mnemonic.starts_with("vsh")) return clamped(destination(trial, 32), signed_low_bits(value, 34));
  if (width < 32) return clamped(to, static_cast<Bits>(value));
  return to.is_signed ? clamped(to, value) : std::max<Integer>(value, 0);
}

Bits scalar(const Trial& trial, const Sample& sample) {
  const std::string& name = trial.mnemonic;
  const std::string selector = selector_of(trial, 0);
  const unsigned width = width_of(selector);
  Integer value = primary(trial, scalar_operand(trial, sample, 0), scalar_operand(trial, sample, 1));
  if (trial.has("sat")) value = saturated(trial, value, width);
  if (!selector.empty()) return merged(sample[2], selector == "h1" ? value >> 16 : value, width, selector[1] - '0');

  if (name == "vadd" || name == "vsub" || (name.starts_with("vsh") && trial.has("sat")))
    value = signed_low_bits(value, 32);
  value = part_of(value, 64, 0, trial.types[0].is_signed);
  const Integer c = integer_of(trial.types[0], sample[2]);
  if (trial.has("min")) return std::min(value, c);
  if (trial.has("max")) return std::max(value, c);
  return trial.has("add") ? value + c : value;
}

Bits multiply_add(const Trial& trial, const Sample& sample) {
  const auto is_negated = [&](unsigned operand) { return trial.operands[operand][0] == '-'; };
  const bool negates_product = is_negated(1) != is_negated(2);
  const Format to{.width = 32,
                  .is_signed = is_signed(trial, 0) || is_signed(trial, 1) || negates_product || is_negated(3)};
  const auto factor = [&](unsigned source) { return signed_low_bits(scalar_operand(trial, sample, source), 32); };
  const Integer product = factor(0) * factor(1);
  const Integer c = signed_low_bits(sample[2], 32);
  const Integer sum = (negates_product ? -product : product) + (is_negated(3) ? -c : c) + (trial.has("po") ? 1 : 0);
  const unsigned scale = trial.has("shr7") ? 7 : (trial.has("shr15") ? 15 : 0);
  const Integer scaled = scale == 0 ? sum : part_of(sum, 64, 0, to.is_signed) >> scale;
  return trial.has("sat") ? clamped(to, scaled) : scaled;
}

Bits simd(const Trial& trial, const Sample& sample, unsigned count) {
  const unsigned width = 32 / count;
  const std::string low = count == 2 ? "h10" : "b3210";
  const std::array selectors{selector_of(trial, 1, low), selector_of(trial, 2, count == 2 ? "h32" : "b7654")};
  Bits result = sample[2];
  for (const char digit : selector_of(trial, 0, low).substr(1)) {
    const unsigned index = digit - '0';
    const auto operand = [&](unsigned source) {
      return part_of(sample[1] << 32 | sample[0], width, selectors[source][count - index] - '0',
                     is_signed(trial, source));
    };
    Integer value = primary(trial, operand(0), operand(1));
    if (trial.has("sat")) value = clamped(destination(trial, width), value);
    result = trial.has("add") ? result + static_cast<Bits>(value) : merged(result, value, width, index);
  }
  return result;
}

}  // namespace

Bits video_result(const Trial& trial, const Sample& sample) {
  const char last = trial.mnemonic.back();
  if (last == '2' || last == '4') return simd(trial, sample, last - '0');
  return trial.mnemonic == "vmad" ? multiply_add(trial, sample) : scalar(trial, sample);
}

}  // namespace warpline::test
