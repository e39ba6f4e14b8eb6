#include "warpline/config/yaml_entries.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace warpline {
namespace {

constexpr int kMaxDepth = 8;  // An alias can make a section contain itself.

class Flattener {
 public:
  explicit Flattener(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] std::string place(const YAML::Mark& mark) const { return fmt::format("{}:{}", file_, mark.line + 1); }

  void add_section(const YAML::Node& section, const std::string& prefix, int depth) {
    if (!section.IsMap()) fail(section, "expected lines of the form `key: value`");
    if (depth > kMaxDepth) fail(section, "sections are nested too deeply");
    for (const auto& item : section) {
      const std::string key = prefix + scalar(item.first);
      if (item.second.IsMap()) {
        add_section(item.second, key + '.', depth + 1);
        continue;
      }
      if (const auto first = std::ranges::find(entries, key, &YamlEntry::key); first != entries.end()) {
        fail(item.first, fmt::format("{} is already set at {}", key, first->place));
      }
      entries.push_back({key, text(item.second), place(item.first.Mark())});
    }
  }

  std::vector<YamlEntry> entries;

 private:
  [[noreturn]] void fail(const YAML::Node& node, const std::string& message) const {
    throw ConfigError(place(node.Mark()) + ": " + message);
  }

  [[nodiscard]] std::string scalar(const YAML::Node& node) const {
    if (!node.IsScalar()) fail(node, "expected a name or a number");
    return node.Scalar();
  }

  [[nodiscard]] std::optional<std::string> text(const YAML::Node& value) const {
    if (value.IsNull()) return std::nullopt;
    if (value.IsScalar()) return value.Scalar();
    std::vector<std::string> items;
    for (const YAML::Node& item : value) items.push_back(scalar(item));
    return fmt::format("[{}]", fmt::join(items, ", "));
  }

  std::string file_;
};

}  // namespace

std::vector<YamlEntry> read_yaml_entries(const std::filesystem::path& file) {
  if (is_directory(file)) throw ConfigError(fmt::format("{} is a folder, not a YAML file", file.string()));
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw ConfigError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));

  Flattener flattener(file.string());
  try {
    for (const YAML::Node& document : YAML::LoadAll(stream)) {
      if (!document.IsNull()) flattener.add_section(document, "", 0);
    }
  } catch (const YAML::Exception& error) {
    throw ConfigError(
        fmt::format("{}: not valid YAML: {}. Check the indentation, and use plain spaces rather than tabs.",
                    flattener.place(error.mark), error.msg));
  }
  if (flattener.entries.empty()) throw ConfigError(fmt::format("{} sets no key", file.string()));
  return std::move(flattener.entries);
}

}  // namespace warpline
