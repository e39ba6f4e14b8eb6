#include "warpline/metrics/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cctype>
#include <charconv>
#include <cmath>

#include "warpline/core/parameters.h"

namespace warpline {

class Expression::Parser {
 public:
  Parser(std::string_view text, const Resolver& resolve) : rest_(text), resolve_(resolve) {}

  std::vector<Step> parse() && {
    sum();
    if (!rest_.empty()) fail("an operator");
    return std::move(steps_);
  }

 private:
  void sum() { chain("+-", &Parser::product); }
  void product() { chain("*/", &Parser::operand); }

  /// Parts joined by any of `operators`, grouped from the left.
  void chain(std::string_view operators, void (Parser::*part)()) {
    (this->*part)();
    while (const char symbol = take_one_of(operators)) {
      (this->*part)();
      steps_.push_back({.kind = static_cast<Step::Kind>(symbol)});
    }
  }

  void operand() {
    if (take_one_of("(")) {
      sum();
      if (!take_one_of(")")) fail("')'");
    } else if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_.front()))) {
      name();
    } else {
      number();
    }
  }

  void name() {
    const auto in_name = [](unsigned char letter) { return std::isalnum(letter) || letter == '_' || letter == '.'; };
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, in_name));
    steps_.push_back({.kind = Step::input, .index = resolve_(word)});
    rest_.remove_prefix(word.size());
  }

  void number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail("a number, a name or '('");
    steps_.push_back({.kind = Step::number, .value = value});
    rest_.remove_prefix(end - rest_.data());
  }

  /// Skips white space. Gives 0 if what follows is not among `symbols`.
  char take_one_of(std::string_view symbols) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    if (rest_.find_first_of(symbols) != 0) return 0;
    const char symbol = rest_.front();
    rest_.remove_prefix(1);
    return symbol;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw ConfigError(rest_.empty() ? fmt::format("expected {} at the end", expected)
                                    : fmt::format("expected {} at '{}'", expected, rest_));
  }

  std::string_view rest_;
  const Resolver& resolve_;
  std::vector<Step> steps_;
};

Expression::Expression(std::string_view text, const Resolver& resolve) : steps_(Parser(text, resolve).parse()) {}

Value Expression::evaluate(std::span<const Value> inputs) const {
  boost::container::small_vector<double, 8> stack;
  for (const Step& step : steps_) {
    if (step.kind == Step::number || step.kind == Step::input) {
      const Value value = step.kind == Step::number ? step.value : inputs[step.index];
      if (!value) return std::nullopt;
      stack.push_back(*value);
      continue;
    }
    const double right = stack.back();
    stack.pop_back();
    double& left = stack.back();
    if (step.kind == Step::add) left += right;
    if (step.kind == Step::subtract) left -= right;
    if (step.kind == Step::multiply) left *= right;
    if (step.kind == Step::divide) left /= right;
    if (!std::isfinite(left)) return std::nullopt;
  }
  return stack.back();
}

}  // namespace warpline
