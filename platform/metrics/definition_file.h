// A definition file with all that it includes, and which of its scopes serve a GPU.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "warpline/metrics/definition.h"

namespace warpline::metrics {

struct Element;

/// Its members throw ConfigError, naming the file and line.
class DefinitionFile {
 public:
  void read(const std::filesystem::path& path);
  /// `path` is what messages call the text.
  void parse(std::string_view text, const std::filesystem::path& path);

  /// In the order of the file. One name may not be defined twice among these scopes.
  [[nodiscard]] std::vector<Definition*> in_scopes(std::span<const std::string> scopes);
  [[nodiscard]] bool has_scope(std::string_view name) const { return scopes_.contains(name); }
  /// Of every scope.
  [[nodiscard]] const std::deque<Definition>& all() const { return definitions_; }

 private:
  void include(const std::filesystem::path& path, const Place& from);
  void add_scope(const Element& element, const Place& place);

  TextStore store_;
  std::deque<Definition> definitions_;
  std::map<std::string, std::vector<std::size_t>, std::less<>> scopes_;  // Positions in definitions_.
  std::vector<std::filesystem::path> open_;                              // Each includes the next.
  std::vector<std::filesystem::path> finished_;
  std::size_t expanded_bytes_ = 0;
};

}  // namespace warpline::metrics
