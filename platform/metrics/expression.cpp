#include "warpline/metrics/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "warpline/core/parameters.h"

namespace warpline::metrics {
namespace {

constexpr unsigned kMaxNesting = 100;
constexpr std::size_t kLongestExpression = 1 << 16;

struct Function {
  std::string_view name;
  Operation operation;
};

constexpr std::array kFunctions{
    Function{"sum", Operation::sum},
    Function{"avr", Operation::average},
    Function{"min", Operation::minimum},
    Function{"max", Operation::maximum},
    Function{"greatest", Operation::greatest},
    Function{"least", Operation::least},
    Function{"first_known", Operation::first_known},
    Function{"floor", Operation::floor},
    Function{"ceil", Operation::ceil},
};

bool starts_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}
bool starts_number(char letter) { return (letter >= '0' && letter <= '9') || letter == '.'; }

std::string_view leading_name(std::string_view text) {
  if (text.empty() || !starts_name(text.front())) return {};
  const auto in_name = [](char letter) { return starts_name(letter) || starts_number(letter); };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

class Parser {
 public:
  explicit Parser(std::string_view text) : rest_(text) { terms_.reserve(8); }

  std::vector<Term> parse() && {
    if (rest_.size() > kLongestExpression) {
      throw ConfigError(fmt::format("the expression has over {} characters, which is the limit", kLongestExpression));
    }
    sum();
    if (!rest_.empty()) fail("an operator");
    return std::move(terms_);
  }

 private:
  void sum() { chain(&Parser::product, '+', Operation::add, '-', Operation::subtract); }
  void product() { chain(&Parser::operand, '*', Operation::multiply, '/', Operation::divide); }

  /// Parts joined by either of two operators, grouped from the left.
  void chain(void (Parser::*part)(), char symbol, Operation operation, char inverse_symbol, Operation inverse) {
    (this->*part)();
    for (bool direct = false; (direct = take(symbol)) || take(inverse_symbol);) {
      (this->*part)();
      apply(direct ? operation : inverse);
    }
  }

  void operand() {
    if (++nesting_ > kMaxNesting) throw ConfigError("the expression is nested too deeply");
    if (take('(')) {
      sum();
      expect(')');
    } else if (take('-')) {
      operand();
      apply(Operation::negate);
    } else if (const std::string_view word = take_name(); word.empty()) {
      number();
    } else if (take('(')) {
      call(word);
    } else if (take('[')) {
      sum();
      expect(']');
      apply(Operation::instance, word);
    } else {
      terms_.push_back({.kind = Term::name, .word = word});
    }
    --nesting_;
  }

  void call(std::string_view name) {
    const auto function = std::ranges::find(kFunctions, name, &Function::name);
    if (function == kFunctions.end()) {
      std::string known;
      for (const Function& other : kFunctions) (known += known.empty() ? "" : ", ") += other.name;
      throw ConfigError(fmt::format("unknown function {}. There are {}.", name, known));
    }
    const Operation operation = function->operation;
    std::string_view counter;
    if (takes_instances(operation)) {
      counter = take_name();
      if (counter.empty() || !take(',')) fail(fmt::format("the form {}(COUNTER, INSTANCES)", name));
    }
    sum();
    if (!takes_two_numbers(operation)) apply(operation, counter);
    while (takes_two_numbers(operation) && take(',')) {
      sum();
      apply(operation);
    }
    expect(')');
  }

  void number() {
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail("a number, a name or '('");
    terms_.push_back({.kind = Term::number, .value = value});
    rest_.remove_prefix(end - rest_.data());
  }

  void apply(Operation operation, std::string_view counter = {}) {
    terms_.push_back({.kind = Term::apply, .operation = operation, .word = counter});
  }

  void skip_space() {
    while (!rest_.empty() && static_cast<unsigned char>(rest_.front()) <= ' ') rest_.remove_prefix(1);
  }

  std::string_view take_name() {
    skip_space();
    const std::string_view word = leading_name(rest_);
    rest_.remove_prefix(word.size());
    return word;
  }

  bool take(char symbol) {
    skip_space();
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!take(symbol)) fail(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw ConfigError(rest_.empty() ? fmt::format("expected {} at the end", expected)
                                    : fmt::format("expected {} at '{:.60}'", expected, rest_));
  }

  std::string_view rest_;
  unsigned nesting_ = 0;
  std::vector<Term> terms_;
};

}  // namespace

std::vector<Term> parse_expression(std::string_view text) { return Parser(text).parse(); }

bool is_name(std::string_view text) { return !text.empty() && leading_name(text).size() == text.size(); }

}  // namespace warpline::metrics
