// The syntax of rocprofiler's definition files, which only looks like XML.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace warpline::metrics {

struct Attribute {
  std::string_view key;
  std::string_view value;  // Without its quotes, but with its escapes.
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

/// The outermost elements, which point into `text`. Throws DefinitionError.
std::vector<Element> parse_markup(std::string_view text, const std::shared_ptr<const std::string>& file);

}  // namespace warpline::metrics
