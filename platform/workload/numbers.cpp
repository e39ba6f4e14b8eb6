#include "warpline/workload/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "warpline/core/parameters.h"

namespace warpline::workload {
namespace {

constexpr std::uint32_t kElementsAtOnce = 256;
constexpr std::size_t kMaxConstants = 1000;

std::optional<Number> literal(const std::string& text) {
  char* end = nullptr;
  const Number value = std::strtold(text.c_str(), &end);
  return text.empty() || *end != '\0' ? std::nullopt : std::optional{value};
}

/// A constant by itself may be inf or nan.
Number checked(const Field& field, double result) {
  if (std::isfinite(result) || metrics::is_name(field.text())) return result;
  field.fail(fmt::format("'{}' divides by zero or overflows", field.text()));
}

void store(const Field& field, const ElementType& type, Number value, std::byte* element) {
  if (!type.store(value, element)) field.fail(fmt::format("{} is not a value of type {}", value, type.name));
  if (std::abs(value) >= kExactIntegers && !type.name.starts_with('f') && !literal(field.text())) {
    field.fail(fmt::format("'{}' reaches 2^53, where formulas are no longer exact; list the values", field.text()));
  }
}

void store_results(const Field& formula, const ElementType& type, std::span<const double> values, std::byte* elements) {
  if (type.store_all(values, elements)) return;
  for (std::size_t i = 0; i < values.size(); ++i) {
    store(formula, type, checked(formula, values[i]), elements + i * type.bytes);
  }
}

}  // namespace

void Numbers::define(const Field& constant) {
  if (constant.key() == names_.front()) constant.fail("this name stands for an element's index; choose another");
  if (names_.size() > kMaxConstants) {
    constant.fail(fmt::format("there are over {} constants, which is the limit", kMaxConstants));
  }
  values_.emplace_back(static_cast<double>(number(constant)));
  names_.push_back(constant.key());
}

Number Numbers::number(const Field& field) const {
  if (const auto value = literal(field.text())) return *value;
  metrics::Calculation calculation;
  const metrics::Operand result = formula(field, calculation);
  return checked(field, calculation.start()[result.slot]);
}

std::uint64_t Numbers::whole(const Field& field, std::uint64_t least, std::uint64_t most) const {
  const Number value = number(field);
  if (!(value >= least && value <= most && value == std::floor(value))) {
    field.fail(fmt::format("{} is not a whole number from {} to {}", value, least, most));
  }
  return static_cast<std::uint64_t>(value);
}

driver::Bytes Numbers::element(const Field& field, const ElementType& type) const {
  driver::Bytes bytes(type.bytes);
  store(field, type, number(field), bytes.data());
  return bytes;
}

driver::Bytes Numbers::elements(const Field& field, const ElementType& type, std::uint64_t count) const {
  driver::Bytes bytes(count * type.bytes);
  if (field.is_list()) {
    const std::vector<Field> items = field.items();
    if (items.size() != count) field.fail(fmt::format("{} are listed, but the buffer holds {}", items.size(), count));
    for (std::uint64_t i = 0; i < count; ++i) store(items[i], type, number(items[i]), &bytes[i * type.bytes]);
  } else if (literal(field.text())) {
    const driver::Bytes one = element(field, type);
    std::ranges::copy(one, bytes.begin());
    for (std::size_t full = one.size(); full < bytes.size(); full *= 2) {
      std::copy_n(bytes.data(), std::min(full, bytes.size() - full), &bytes[full]);
    }
  } else {
    metrics::Calculation calculation;
    const metrics::Operand index = calculation.variable(kElementsAtOnce);
    const metrics::Operand result = formula(field, calculation, index);
    std::vector<double> slots = calculation.start();
    const std::vector<double> repeated(kElementsAtOnce, slots[result.slot]);
    for (std::uint64_t first = 0; first < count; first += kElementsAtOnce) {
      for (std::uint32_t i = 0; i < kElementsAtOnce; ++i) slots[index.slot + i] = static_cast<double>(first) + i;
      calculation.execute(slots);
      const std::span<const double> values(result.fixed ? repeated.data() : &slots[result.slot],
                                           std::min<std::uint64_t>(kElementsAtOnce, count - first));
      store_results(field, type, values, &bytes[first * type.bytes]);
    }
  }
  return bytes;
}

metrics::Operand Numbers::formula(const Field& field, metrics::Calculation& calculation,
                                  std::optional<metrics::Operand> index) const {
  const std::span known = std::span(names_).subspan(index ? 0 : 1);
  const auto resolve = [&](std::string_view name) {
    const auto found = std::ranges::find(known, name);
    if (index && found == known.begin()) return *index;
    if (found != known.end()) return calculation.constant(values_[&*found - names_.data()]);
    if (known.empty()) field.fail(fmt::format("'{}' is not a number, and no constant is defined", name));
    field.fail(fmt::format("'{}' is not a number, nor one of: {}", name, fmt::join(known, ", ")));
  };
  try {
    return calculation.formula(field.text(), resolve, [](const metrics::Term& term, auto&) -> metrics::Operand {
      throw ConfigError(fmt::format("{} is a single number", term.word));
    });
  } catch (const ConfigError& error) {
    field.fail(fmt::format("cannot read '{:.200}': {}", field.text(), error.what()));
  }
}

}  // namespace warpline::workload
