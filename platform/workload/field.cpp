#include "warpline/workload/field.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "warpline/config/nearest.h"
#include "warpline/config/yaml_file.h"

namespace warpline::workload {

Field Field::load(const std::filesystem::path& file) {
  constexpr std::uint64_t kMaxBytes = 64 << 20;
  const std::vector<YAML::Node> documents = load_yaml(file, kMaxBytes);
  if (documents.empty()) throw WorkloadError({file, 1}, "the file is empty or all comment");
  if (documents.size() > 1) {
    throw WorkloadError({file, documents[1].Mark().line + 1},
                        "the file must be one YAML document, but a second starts here");
  }
  return {documents.front(), "", {file, documents.front().Mark().line + 1}};
}

void Field::fail(const std::string& message) const {
  throw WorkloadError(place_, key_.empty() ? message : key_ + ": " + message);
}

std::string Field::text() const {
  if (!node_.IsScalar()) fail("expected one name or number");
  return node_.Scalar();
}

std::vector<Field> Field::items() const {
  if (node_.IsNull()) return {};
  if (!is_list()) return {*this};
  std::vector<Field> items;
  for (const YAML::Node& item : node_) items.push_back({item, key_, item.IsNull() ? place_ : place_of(item)});
  return items;
}

std::vector<Field> Field::members() const {
  if (!is_map() && !node_.IsNull()) fail("expected entries of the form `key: value`");
  std::vector<Field> members;
  std::unordered_map<std::string_view, int> lines;
  for (const auto& entry : node_) {
    const Place place = place_of(entry.first);
    const Field member{entry.second, Field{entry.first, key_, place}.text(), place};
    if (const auto [first, is_new] = lines.emplace(entry.first.Scalar(), place.line); !is_new) {
      member.fail(fmt::format("already given on line {}", first->second));
    }
    members.push_back(member);
  }
  return members;
}

void Field::allow_only(const std::vector<std::string>& keys) const {
  for (const Field& member : members()) {
    if (std::ranges::find(keys, member.key_) != keys.end()) continue;
    member.fail(fmt::format("unknown key; the nearest is {}. Allowed here: {}", nearest_name(member.key_, keys),
                            fmt::join(keys, ", ")));
  }
}

std::optional<Field> Field::find(const std::string& key) const {
  for (const Field& member : members()) {
    if (member.key_ == key) return member;
  }
  return std::nullopt;
}

Field Field::at(const std::string& key) const {
  const std::optional<Field> member = find(key);
  if (!member) fail(fmt::format("`{}` is missing", key));
  return *member;
}

}  // namespace warpline::workload
