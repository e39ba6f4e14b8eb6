#include "warpline/config/yaml_entries.h"

#include <fmt/format.h>

#include <unordered_map>

#include "warpline/config/input_file.h"
#include "warpline/config/yaml_file.h"

namespace warpline {
namespace {

constexpr std::size_t kLongestKey = 1000;  // Each entry repeats the names of its sections.

class Flattener {
 public:
  explicit Flattener(std::string file) : file_(std::move(file)) {}

  [[nodiscard]] std::string place(const YAML::Mark& mark) const { return fmt::format("{}:{}", file_, mark.line + 1); }

  void add_section(const YAML::Node& section, const std::string& prefix) {
    if (!section.IsMap()) fail(section, "expected lines of the form `key: value`");
    for (const auto& item : section) {
      const std::string key = prefix + scalar(item.first);
      if (key == kFormatKey) continue;
      if (key.size() > kLongestKey) fail(item.first, fmt::format("a key has over {} characters", kLongestKey));
      if (item.second.IsMap()) {
        add_section(item.second, key + '.');
        continue;
      }
      if (const auto [first, is_new] = positions_.emplace(key, entries.size()); !is_new) {
        fail(item.first, fmt::format("{} is already set at {}", key, entries[first->second].place));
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
  std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace

std::vector<YamlEntry> read_yaml_entries(const std::filesystem::path& file) {
  Flattener flattener(file.string());
  for (const YAML::Node& document : load_yaml(file, kMaxConfigBytes)) flattener.add_section(document, "");
  if (flattener.entries.empty()) throw ConfigError(fmt::format("{} sets no key", file.string()));
  return std::move(flattener.entries);
}

}  // namespace warpline
