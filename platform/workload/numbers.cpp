#include "warpline/workload/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "warpline/core/parameters.h"

namespace warpline::workload {
namespace {

constexpr double kExactIntegers = 0x1p53;  // Formulas are computed in double precision.

std::optional<Number> literal(const std::string& text) {
  char* end = nullptr;
  const Number value = std::strtold(text.c_str(), &end);
  return text.empty() || *end != '\0' ? std::nullopt : std::optional{value};
}

Number evaluate(const Field& field, const Expression& formula, std::span<const Value> inputs) {
  const Value value = formula.evaluate(inputs);
  if (!value) field.fail(fmt::format("'{}' divides by zero or overflows", field.text()));
  return *value;
}

void store(const Field& field, const ElementType& type, Number value, std::byte* element) {
  if (!type.store(value, element)) field.fail(fmt::format("{} is not a value of type {}", value, type.name));
  if (std::abs(value) >= kExactIntegers && !type.name.starts_with('f') && !literal(field.text())) {
    field.fail(fmt::format("'{}' reaches 2^53, where formulas are no longer exact; list the values", field.text()));
  }
}

}  // namespace

void Numbers::define(const Field& constant) {
  if (constant.key() == names_.front()) constant.fail("this name stands for an element's index; choose another");
  values_.emplace_back(static_cast<double>(number(constant)));
  names_.push_back(constant.key());
}

Number Numbers::number(const Field& field) const {
  if (const auto value = literal(field.text())) return *value;
  return evaluate(field, formula(field, false), values_);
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
    for (std::uint64_t i = 0; i < count; ++i) std::ranges::copy(one, &bytes[i * type.bytes]);
  } else {
    const Expression each = formula(field, true);
    std::vector<Value> inputs = values_;
    for (std::uint64_t i = 0; i < count; ++i) {
      inputs.front() = static_cast<double>(i);
      store(field, type, evaluate(field, each, inputs), &bytes[i * type.bytes]);
    }
  }
  return bytes;
}

Expression Numbers::formula(const Field& field, bool has_index) const {
  const std::span known = std::span(names_).subspan(has_index ? 0 : 1);
  const auto resolve = [&](std::string_view name) {
    const auto found = std::ranges::find(known, name);
    if (found != known.end()) return static_cast<std::size_t>(&*found - names_.data());
    if (known.empty()) field.fail(fmt::format("'{}' is not a number, and no constant is defined", name));
    field.fail(fmt::format("'{}' is not a number, nor one of: {}", name, fmt::join(known, ", ")));
  };
  try {
    return {field.text(), resolve};
  } catch (const ConfigError& error) {
    field.fail(fmt::format("cannot read '{}': {}", field.text(), error.what()));
  }
}

}  // namespace warpline::workload
