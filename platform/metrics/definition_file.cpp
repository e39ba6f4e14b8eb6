#include "warpline/metrics/definition_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "warpline/config/input_file.h"
#include "warpline/metrics/elements.h"

namespace warpline::metrics {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMaxFileBytes = 16 << 20;
constexpr std::size_t kMaxFiles = 256;

std::string text_of(const fs::path& path) { return read_plain_text(path, kMaxFileBytes); }

void check_version(const Element& format, const Place& place) {
  try {
    check_format(format.find("version")->value);
  } catch (const ConfigError& error) {
    throw DefinitionError(place, error.what());
  }
}

}  // namespace

void DefinitionFile::read(const fs::path& path) { parse(text_of(path), path); }

void DefinitionFile::parse(std::string_view text, const fs::path& path) {
  open_.push_back(path);
  const std::string_view file = store_.keep(path.native());
  for (const Element& element : parse_markup(store_.copy(text), file)) {
    const Place place{file, element.line};
    if (element.name == Element::kInclude) {
      include(path.parent_path() / element.attributes.front().value, place);
    } else if (element.name == kFormatKey && element.find("version") != nullptr) {
      check_version(element, place);
    } else {
      add_scope(element, place);
    }
  }
  open_.pop_back();
  finished_.push_back(path);
}

void DefinitionFile::include(const fs::path& path, const Place& from) {
  const auto is_this = [&path](const fs::path& other) {
    std::error_code missing;
    return equivalent(path, other, missing);
  };
  if (std::ranges::any_of(finished_, is_this)) return;
  if (std::ranges::any_of(open_, is_this)) throw DefinitionError(from, path.string() + " comes to include itself");
  if (open_.size() + finished_.size() == kMaxFiles) {
    throw DefinitionError(from, fmt::format("over {} files are included, which is the limit", kMaxFiles));
  }
  std::string text;
  try {
    text = text_of(path);
  } catch (const ConfigError& error) {
    throw DefinitionError(from, error.what());
  }
  parse(text, path);
}

void DefinitionFile::add_scope(const Element& element, const Place& place) {
  if (element.name == "group" || std::ranges::count(Definition::kElementNames, element.name) > 0) {
    throw DefinitionError(place, fmt::format("a <{}> must be inside a scope, such as <global>", element.name));
  }
  const Attribute* base = element.find("base");
  if (base != nullptr && !scopes_.contains(base->value)) {
    throw DefinitionError({place.file, base->line}, fmt::format("the base {} is no earlier scope", base->value));
  }

  std::vector<std::size_t>& scope = scopes_[std::string(element.name)];
  std::size_t next = definitions_.size();
  append_definitions(element, place.file, store_, definitions_, expanded_bytes_);
  while (next < definitions_.size()) scope.push_back(next++);
  if (base == nullptr) return;

  const std::vector<std::size_t>& of_base = scopes_.find(base->value)->second;
  if (&of_base == &scope) return;
  charge(expanded_bytes_, kBytesOfDefinition * (scope.size() + of_base.size()), place);
  std::unordered_set<std::string_view> present;
  for (const std::size_t own : scope) present.insert(definitions_[own].name);
  for (const std::size_t inherited : of_base) {
    if (!present.contains(definitions_[inherited].name)) scope.push_back(inherited);
  }
}

std::vector<Definition*> DefinitionFile::in_scopes(std::span<const std::string> scopes) {
  std::vector<bool> chosen(definitions_.size());
  for (const auto& [name, positions] : scopes_) {
    if (std::ranges::count(scopes, name) == 0) continue;
    for (const std::size_t position : positions) chosen[position] = true;
  }
  std::vector<Definition*> result;
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string_view, const Definition*> by_name(definitions_.size(), &memory);
  for (std::size_t i = 0; i < definitions_.size(); ++i) {
    if (!chosen[i]) continue;
    Definition& definition = definitions_[i];
    if (const auto [first, is_new] = by_name.emplace(definition.name, &definition); !is_new) {
      throw DefinitionError(definition.place,
                            fmt::format("{} is already defined at {}", definition.name, first->second->place.text()));
    }
    result.push_back(&definition);
  }
  return result;
}

}  // namespace warpline::metrics
