#include "warpline/metrics/elements.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/metrics/expression.h"
#include "warpline/metrics/words.h"

namespace warpline::metrics {
namespace {

constexpr std::size_t kMaxElements = 100'000;  // Tables within tables multiply.
constexpr std::size_t kMaxColumns = 256;
constexpr std::size_t kMaxExpandedBytes = 64 << 20;

/// By kDefinitionFields. An element has its own attributes, and those of the groups around it.
using Attributes = std::array<const Attribute*, kDefinitionFields.size()>;

std::vector<std::string_view> rows_of(std::string_view table) {
  std::vector<std::string_view> rows;
  for (const std::string_view line : split(table, '\n')) {
    for (const std::string_view row : split(line, ';')) {
      if (!row.empty()) rows.push_back(row);
    }
  }
  return rows;
}

class Expander {
 public:
  Expander(std::string_view file, TextStore& store, std::deque<Definition>& definitions, std::size_t& expanded_bytes)
      : file_(file), store_(store), definitions_(definitions), expanded_bytes_(expanded_bytes) {}

  void add_children(const Element& parent, const Attributes& inherited) {
    for (const Element& child : parent.children) add(child, inherited);
  }

 private:
  struct Column {
    std::string_view heading;
    std::string_view cell;
  };

  void add(const Element& element, Attributes attributes) {
    if (++elements_ > kMaxElements) fail(element.line, "the tables make too many definitions");
    for (const Attribute& attribute : element.attributes) {
      const auto field = std::ranges::find(kDefinitionFields, attribute.key, &DefinitionField::attribute);
      if (field != kDefinitionFields.end()) attributes[field - kDefinitionFields.begin()] = &attribute;
    }
    const Attribute* table = element.find(Attribute::kTable);
    if (table == nullptr) return add_once(element, attributes);

    spend(table->value.size(), table->line);
    const std::vector<std::string_view> rows = rows_of(table->value);
    if (rows.size() < 2) fail(table->line, "a table needs a row of headings and at least one more");
    const auto headings = split(rows.front(), '|');
    if (columns_.size() + headings.size() > kMaxColumns) {
      fail(table->line, fmt::format("the tables have over {} columns, which is the limit", kMaxColumns));
    }
    for (const std::string_view row : std::span(rows).subspan(1)) {
      const auto cells = split(row, '|');
      if (cells.size() != headings.size()) fail(table->line, fmt::format("'{}' is not {} cells", row, headings.size()));
      for (std::size_t i = 0; i < cells.size(); ++i) columns_.push_back({headings[i], cells[i]});
      add_once(element, attributes);
      columns_.resize(columns_.size() - cells.size());
    }
  }

  void add_once(const Element& element, const Attributes& attributes) {
    spend(kBytesOfDefinition, element.line);
    if (element.name == "group") return add_children(element, attributes);
    const auto kind = std::ranges::find(Definition::kElementNames, element.name);
    if (kind == Definition::kElementNames.end()) {
      fail(element.line, fmt::format("expected <metric>, not <{}>", element.name));
    }
    if (!element.children.empty()) fail(element.line, fmt::format("<{0}> has no </{0}>", element.name));

    Definition& definition = definitions_.emplace_back();
    definition.kind = static_cast<Definition::Kind>(kind - Definition::kElementNames.begin());
    const Attribute* formula = element.find("expr");
    definition.place = {file_, formula != nullptr ? formula->line : element.line};
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      if (attributes[i] != nullptr) definition.*kDefinitionFields[i].text = text_of(*attributes[i]);
    }
    if (definition.name.empty()) fail(element.line, fmt::format("a <{}> needs a name", element.name));
    if (const char* missing = lack_of(definition))
      fail(element.line, fmt::format("{} needs {}", definition.name, missing));
  }

  static const char* lack_of(const Definition& definition) {
    const bool has_formula = !definition.expr.empty();
    switch (definition.kind) {
      case Definition::metric:
        if (has_formula == (!definition.block.empty() && !definition.event.empty())) return "expr, or block and event";
        break;
      case Definition::counter:
        if (has_formula != definition.each.empty()) return "either expr or each";
        if (definition.per.empty() || definition.peak.empty()) return "per and peak";
        break;
      case Definition::ratio:
        if (!has_formula || definition.peak.empty()) return "expr and peak";
        break;
      case Definition::throughput:
        if (definition.parts.empty()) return "parts";
    }
    return nullptr;
  }

  /// With each {heading} replaced by its cell.
  std::string_view text_of(const Attribute& attribute) {
    const std::string_view value = attribute.value;
    spend(value.size(), attribute.line);
    if (columns_.empty() || value.find('{') == std::string_view::npos) return trim(value);
    text_.clear();
    append_filled(value, columns_.size(), attribute.line);
    return store_.keep(trim(text_));
  }

  /// Uses the first `columns`. A cell may in turn use those before its own.
  void append_filled(std::string_view value, std::size_t columns, unsigned line) {
    while (true) {
      const std::size_t open = value.find('{');
      const std::size_t close = value.find('}', open);
      if (close == std::string_view::npos) break;
      const std::string_view heading = value.substr(open + 1, close - open - 1);
      std::size_t column = columns;
      while (column > 0 && columns_[column - 1].heading != heading) --column;
      text_ += value.substr(0, column == 0 ? close + 1 : open);
      if (column > 0) {
        spend(columns_[column - 1].cell.size(), line);
        append_filled(columns_[column - 1].cell, column - 1, line);
      }
      value.remove_prefix(close + 1);
    }
    text_ += value;
  }

  void spend(std::size_t bytes, unsigned line) { charge(expanded_bytes_, bytes, {file_, line}); }

  [[noreturn]] void fail(unsigned line, const std::string& message) const {
    throw DefinitionError({file_, line}, message);
  }

  std::string_view file_;
  TextStore& store_;
  std::deque<Definition>& definitions_;
  std::size_t& expanded_bytes_;
  std::vector<Column> columns_;  // Of the present row of each table around the element.
  std::string text_;
  std::size_t elements_ = 0;
};

}  // namespace

void charge(std::size_t& expanded_bytes, std::size_t more, const Place& place) {
  expanded_bytes += more;
  if (expanded_bytes <= kMaxExpandedBytes) return;
  throw DefinitionError(
      place, fmt::format("tables and bases make the file larger than the limit of {} MiB", kMaxExpandedBytes >> 20));
}

void append_definitions(const Element& scope, std::string_view file, TextStore& store,
                        std::deque<Definition>& definitions, std::size_t& expanded_bytes) {
  Expander(file, store, definitions, expanded_bytes).add_children(scope, {});
}

void check_syntax(const Definition& definition) {
  try {
    if (!is_name(definition.name)) {
      throw ConfigError(
          fmt::format("'{}' is no name. A name is a letter, and then letters, digits, '_' and '.'.", definition.name));
    }
    for (const std::string_view formula : {definition.expr, definition.each, definition.counts, definition.peak}) {
      if (!formula.empty()) parse_expression(formula);
    }
  } catch (const ConfigError& error) {
    throw DefinitionError(definition.place, error.what());
  }
}

std::string to_markup(std::span<const Definition* const> definitions) {
  std::string text = "<global>\n";
  for (const Definition* definition : definitions) {
    const std::string_view element = Definition::kElementNames[definition->kind];
    (text += '<') += element;
    for (const DefinitionField& field : kDefinitionFields) {
      if ((definition->*field.text).empty()) continue;
      text += fmt::format(" {}=\"", field.attribute);
      for (const char letter : definition->*field.text) (text += letter == '"' || letter == '\\' ? "\\" : "") += letter;
      text += '"';
    }
    text += fmt::format("></{}>\n", element);
  }
  return text + "</global>\n";
}

}  // namespace warpline::metrics
