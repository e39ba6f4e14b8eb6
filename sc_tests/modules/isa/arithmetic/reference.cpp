// Comparisons, selections and atomics; and which reference serves each other instruction.
#include "reference.h"

#include <algorithm>
#include <functional>
#include <map>

#include "number.h"

namespace warpline::test {
namespace {

Bits element_of(const Trial& trial, const Sample& sample, unsigned index, unsigned half) {
  const Format& format = trial.sources[index];
  const Bits bits = format.element(sample[index], half);
  return trial.has("ftz") ? flushed(format, bits) : bits;
}

/// The outcome for the low or high elements; or for a scalar, that of the comparison and that of its opposite.
bool compared(const Trial& trial, const Sample& sample, bool second) {
  const Format& format = trial.sources[0];
  const unsigned half = second && format.elements == 2 ? 1 : 0;
  const Number a(format, element_of(trial, sample, 0, half));
  const Number b(format, element_of(trial, sample, 1, half));
  const auto order = a.is_nan() || b.is_nan() ? std::nullopt : std::optional(mpfr_cmp(a, b));
  const bool holds = meets_comparison(trial, order) != (second && format.elements == 1);
  const bool c = sample[2] != 0;
  return trial.has("and") ? holds && c : (trial.has("or") ? holds || c : holds != (trial.has("xor") && c));
}

Bits set(const Trial& trial, const Sample& sample) {
  const Format& format = trial.result;
  const Bits truth = format.is_float() ? Number(Format{8}, 1).as_float(format, MPFR_RNDN) : ~Bits{0};
  const auto word = [&](bool second) { return compared(trial, sample, second) ? truth : 0; };
  return trial.sources[0].elements == 1 ? word(false) : (word(false) & 0xFFFF) | word(true) << 16;
}

Bits select_by_sign(const Trial& trial, const Sample& sample) {
  const Number c(trial.sources[2], element_of(trial, sample, 2, 0));
  return !c.is_nan() && (c.is_zero() || !c.is_negative()) ? sample[0] : sample[1];
}

Bits updated(const Trial& trial, const Sample& sample) {
  const auto [old, b, c, unused] = sample;
  if (trial.has("exch")) return b;
  if (trial.has("cas")) return old == b ? c : old;
  if (trial.has("inc")) return old >= b ? 0 : old + 1;
  if (trial.has("dec")) return old == 0 || old > b ? b : old - 1;
  Trial plain = trial;
  plain.mnemonic = trial.modifiers[trial.has("global") || trial.has("shared") ? 1 : 0];
  plain.result = trial.types[0];
  if (plain.result == format_named("f32") && trial.text.find("%global") != std::string::npos)
    plain.modifiers.emplace_back("ftz");
  return expected_outcome(plain, sample)->value;
}

std::optional<Outcome> unmasked_outcome(const Trial& trial, const Sample& sample) {
  const std::string& name = trial.mnemonic;
  if (trial.is_atomic()) return Outcome{name == "atom" ? sample[0] : 0, updated(trial, sample)};
  if (name == "setp") {
    const bool has_second = trial.operands[0] != "%p";
    return Outcome{0,
                   (compared(trial, sample, false) ? 1U : 0) | (has_second && compared(trial, sample, true) ? 2U : 0)};
  }
  if (trial.has("tf32") && trial.sources[0].is_nan(sample[0])) return std::nullopt;
  if (name == "set") return Outcome{set(trial, sample)};
  if (name == "selp") return Outcome{sample[2] != 0 ? sample[0] : sample[1]};
  if (name == "slct") return Outcome{select_by_sign(trial, sample)};
  if (name[0] == 'v') return Outcome{video_result(trial, sample)};
  const bool has_floats = std::any_of(trial.types.begin(), trial.types.end(), std::mem_fn(&Format::is_float));
  if (!has_floats || name == "mov") return integer_outcome(trial, sample);
  return Outcome{name == "cvt" ? converted(trial, sample) : float_result(trial, sample)};
}

}  // namespace

bool meets_comparison(const Trial& trial, std::optional<int> order) {
  // The orders for which each holds, with '?' for unordered.
  static const std::map<std::string_view, std::string_view> kOrders{
      {"eq", "="},   {"ne", "<>"},   {"lt", "<"},   {"le", "<="},   {"gt", ">"},    {"ge", ">="},
      {"lo", "<"},   {"ls", "<="},   {"hi", ">"},   {"hs", ">="},   {"equ", "=?"},  {"neu", "<>?"},
      {"ltu", "<?"}, {"leu", "<=?"}, {"gtu", ">?"}, {"geu", ">=?"}, {"num", "<=>"}, {"nan", "?"}};
  const char symbol = !order ? '?' : (*order < 0 ? '<' : (*order > 0 ? '>' : '='));
  return kOrders.at(trial.modifiers[trial.mnemonic[0] == 'v' ? 2 : 0]).find(symbol) != std::string_view::npos;
}

std::optional<Outcome> expected_outcome(const Trial& trial, const Sample& sample) {
  Sample operands = sample;
  for (const std::string& operand : trial.operands) {
    if (operand[0] == '!') operands[std::string_view("abce").find(operand[2])] ^= 1;
  }
  std::optional<Outcome> outcome = unmasked_outcome(trial, operands);
  if (outcome) outcome->value &= ones(trial.result.width == 8 ? trial.result_width() : trial.result.total_width());
  return outcome;
}

}  // namespace warpline::test
