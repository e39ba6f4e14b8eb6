// The syntax of rocprofiler's definition files, which only looks like XML.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace warpline::metrics {

struct Attribute {
  static constexpr std::string_view kTable = "for";

  std::string_view key;
  std::string_view value;  // Without quotes or escapes. Except in a table, a run of white space is one space.
  unsigned line = 0;
};

struct Element {
  static constexpr std::string_view kInclude = "#include";  // The name of such a line, whose attribute is the file.

  std::string_view name;
  unsigned line = 0;
  std::vector<Attribute> attributes = {};
  std::vector<Element> children = {};

  /// Null if it has none.
  [[nodiscard]] const Attribute* find(std::string_view key) const;
};

/// The outermost elements, which point into `text` and have changed it. Throws DefinitionError.
std::vector<Element> parse_markup(std::span<char> text, std::string_view file);

}  // namespace warpline::metrics
