#include "warpline/metrics/markup.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/metrics/definition.h"
#include "warpline/metrics/words.h"

namespace warpline::metrics {
namespace {

constexpr unsigned kMaxDepth = 16;
constexpr std::size_t kMaxAttributes = 64;

class Parser {
 public:
  Parser(std::span<char> text, std::string_view file) : text_(text), rest_(text.data(), text.size()), place_{file, 1} {}

  std::vector<Element> parse() {
    std::vector<Element> elements;
    for (skip_blanks(); !rest_.empty(); skip_blanks()) elements.push_back(at_include() ? include() : element(0));
    return elements;
  }

 private:
  [[nodiscard]] bool at_include() const {
    if (!rest_.starts_with(Element::kInclude)) return false;
    const std::size_t next = rest_.find_first_not_of(" \t", Element::kInclude.size());
    return next != std::string_view::npos && rest_[next] == '"';
  }

  Element include() {
    advance(rest_.find('"'));
    Element line{Element::kInclude, place_.line};
    line.attributes.push_back({"file", quoted_value(/*keeps_space=*/true), line.line});
    return line;
  }

  Element element(unsigned depth) {
    if (depth > kMaxDepth) throw DefinitionError(place_, "elements are nested too deeply");
    if (at_include()) throw DefinitionError(place_, "an #include must be outside every scope");
    if (!take("<")) fail("'<', or '#' before a comment");
    Element result{word(), place_.line};
    if (result.name.empty()) fail("the name of an element");
    result.attributes.reserve(4);
    for (skip_blanks(); !take(">"); skip_blanks()) {
      if (take("/>")) return result;
      add_attribute(result);
    }
    for (skip_blanks(); !rest_.empty() && !rest_.starts_with("</"); skip_blanks()) {
      result.children.push_back(element(depth + 1));
    }
    close(result);
    return result;
  }

  void close(const Element& open) {
    const bool named = take("</") && word() == open.name;
    if (!named) throw DefinitionError({place_.file, open.line}, fmt::format("<{0}> has no </{0}>", open.name));
    skip_blanks();
    if (!take(">")) fail("'>'");
  }

  void add_attribute(Element& owner) {
    const Place start = place_;
    const std::string_view key = word();
    skip_blanks();
    if (key.empty() || !take("=")) {
      throw DefinitionError(start, fmt::format("expected KEY=VALUE or '>' {}. A value with spaces needs quotes.",
                                               key.empty() ? position() : fmt::format("at '{}'", key)));
    }
    if (owner.attributes.size() == kMaxAttributes) {
      throw DefinitionError(start,
                            fmt::format("<{}> has over {} attributes, which is the limit", owner.name, kMaxAttributes));
    }
    if (owner.find(key) != nullptr) throw DefinitionError(start, fmt::format("{} is given twice", key));
    advance(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    owner.attributes.push_back(
        {key, rest_.starts_with('"') ? quoted_value(key == Attribute::kTable) : bare_value(), start.line});
  }

  std::string_view bare_value() {
    const auto ends = [](char letter) { return is_space(letter) || letter == '>' || letter == '#'; };
    std::size_t length = std::ranges::find_if(rest_, ends) - rest_.begin();
    if (length > 0 && rest_.substr(length - 1).starts_with("/>")) --length;
    return advance(length);
  }

  /// Tidies it where it lies.
  std::string_view quoted_value(bool keeps_space) {
    char* const start = &text_[text_.size() - rest_.size()];
    const char* const end = start + rest_.size();
    const char* from = start + 1;
    char* to = start;
    unsigned lines = 0;
    for (; from != end && *from != '"'; ++from) {
      if (*from == '\\' && from + 1 != end && (from[1] == '"' || from[1] == '\\')) ++from;
      if (*from == '\n') ++lines;
      if (keeps_space || !is_space(*from)) {
        *to++ = *from;
      } else if (to != start && to[-1] != ' ') {
        *to++ = ' ';
      }
    }
    if (from == end) throw DefinitionError(place_, "a quote is not closed");
    place_.line += lines;
    rest_.remove_prefix(from + 1 - start);
    return {start, to};
  }

  std::string_view word() {
    const auto in_word = [](char letter) {
      return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
             letter == '_' || letter == '-' || letter == '.';
    };
    return advance(std::ranges::find_if_not(rest_, in_word) - rest_.begin());
  }

  /// White space and comments.
  void skip_blanks() {
    while (true) {
      advance(std::ranges::find_if_not(rest_, [](char letter) { return is_space(letter); }) - rest_.begin());
      if (!rest_.starts_with('#') || at_include()) return;
      rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
    }
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  std::string_view advance(std::size_t count) {
    const std::string_view passed = rest_.substr(0, count);
    place_.line += std::ranges::count(passed, '\n');
    rest_.remove_prefix(count);
    return passed;
  }

  [[nodiscard]] std::string position() const {
    return rest_.empty() ? "at the end" : fmt::format("at '{:.40}'", rest_.substr(0, rest_.find_first_of("\r\n")));
  }

  [[noreturn]] void fail(std::string_view expected) const {
    throw DefinitionError(place_, fmt::format("expected {} {}", expected, position()));
  }

  std::span<char> text_;
  std::string_view rest_;
  Place place_;
};

}  // namespace

const Attribute* Element::find(std::string_view key) const {
  const auto found = std::ranges::find(attributes, key, &Attribute::key);
  return found == attributes.end() ? nullptr : &*found;
}

std::vector<Element> parse_markup(std::span<char> text, std::string_view file) { return Parser(text, file).parse(); }

}  // namespace warpline::metrics
