#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpline/workload/workload.h"

namespace warpline::workload {

/// A part of a YAML file that knows where it is. Asking it for what it is not throws a WorkloadError that says so.
class Field {
 public:
  static Field load(const std::filesystem::path& file);

  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[noreturn]] void fail(const std::string& message) const;

  [[nodiscard]] bool is_list() const { return node_.IsSequence(); }
  [[nodiscard]] bool is_map() const { return node_.IsMap(); }
  [[nodiscard]] std::string text() const;
  /// Anything but a list counts as a list of one.
  [[nodiscard]] std::vector<Field> items() const;
  [[nodiscard]] std::vector<Field> members() const;

  /// Throws if a member has any other key.
  void allow_only(const std::vector<std::string>& keys) const;
  [[nodiscard]] std::optional<Field> find(const std::string& key) const;
  [[nodiscard]] Field at(const std::string& key) const;

 private:
  Field(const YAML::Node& node, std::string key, Place place)
      : node_(node), key_(std::move(key)), place_(std::move(place)) {}

  [[nodiscard]] Place place_of(const YAML::Node& node) const { return {place_.file, node.Mark().line + 1}; }

  YAML::Node node_;
  std::string key_;
  Place place_;
};

}  // namespace warpline::workload
