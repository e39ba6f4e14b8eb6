#include "warpline/metrics/dictionary.h"

#include <fmt/format.h>

#include <algorithm>

#include "warpline/config/installation.h"
#include "warpline/config/nearest.h"
#include "warpline/config/text.h"
#include "warpline/metrics/elements.h"

namespace warpline::metrics {
namespace {

constexpr std::size_t kSuggestions = 3;

struct BuiltInFile {
  const char* name;
  Provider provider;
};

constexpr std::array kNvidiaFiles{
    BuiltInFile{"warpline.xml", Provider::warpline},
    BuiltInFile{"ncu.xml", Provider::nsight_compute},
    BuiltInFile{"nvprof.xml", Provider::nvprof},
    BuiltInFile{"page.xml", Provider::warpline},
};
constexpr std::array kAmdFiles{
    BuiltInFile{"warpline.xml", Provider::warpline},
    BuiltInFile{"page.xml", Provider::warpline},
    BuiltInFile{"gcn.xml", Provider::warpline},
    BuiltInFile{"rocprofiler.xml", Provider::rocprofiler},
};

}  // namespace

Dictionary::Dictionary(const GpuConfig& gpu, const Knowledge& known) : inputs_(gpu, known) {
  const std::filesystem::path folder = configs_folder() / "metrics";
  for (const BuiltInFile& built_in : inputs_.is_amd() ? kAmdFiles : kNvidiaFiles) {
    DefinitionFile& file = files_.emplace_back();
    file.read(folder / built_in.name);
    for (Definition* definition : file.in_scopes(inputs_.file_scopes())) {
      definition->provider = built_in.provider;
      definition->built_in = true;
      enter(*definition);
      if (!definition->event.empty()) events_.push_back(definition);
    }
  }
}

std::vector<const Definition*> Dictionary::add_file(const std::filesystem::path& path) {
  DefinitionFile& file = files_.emplace_back();
  file.read(path);
  if (file.all().empty()) throw ConfigError(path.string() + " defines no metric");
  for (const Definition& definition : file.all()) {
    check_syntax(definition);
    foreign_.emplace(definition.name, &definition);
  }
  return add_applicable(file);
}

std::vector<const Definition*> Dictionary::add_text(std::string_view text, const std::filesystem::path& origin) {
  files_.emplace_back().parse(text, origin);
  return add_applicable(files_.back());
}

std::vector<const Definition*> Dictionary::add_applicable(DefinitionFile& file) {
  std::vector<std::string> scopes = inputs_.file_scopes();
  if (file.has_scope("gfx803")) std::erase(scopes, "gfx8");  // A chip's scope takes the place of its family's.
  const std::vector<Definition*> definitions = file.in_scopes(scopes);
  for (Definition* definition : definitions) enter(*definition);
  return {definitions.begin(), definitions.end()};
}

void Dictionary::add_formula(std::string_view name, std::string_view formula, const Place& place) {
  Definition& definition = loose_.emplace_back();
  definition.place = {store_.keep(place.file), place.line};
  definition.name = store_.keep(name);
  definition.expr = store_.keep(formula);
  enter(definition);
}

void Dictionary::enter(Definition& definition) {
  const bool is_base = definition.kind != Definition::metric;
  if (!definition.built_in) {
    if (inputs_.has(definition.name)) {
      throw DefinitionError(definition.place,
                            fmt::format("the name {} is taken by a counter or another input", definition.name));
    }
    if (is_base) metrics_.erase(definition.name);
    const Definition* replaced = is_base ? base(definition.name) : metric(definition.name);
    if (replaced != nullptr && !is_base && replaced->built_in && replaced->listed == "no") {
      hidden_helpers_.emplace(replaced->name, replaced);
    } else if (replaced != nullptr) {
      definition.provider = replaced->provider;
      if (definition.title.empty()) definition.title = replaced->title;
      if (definition.unit.empty()) definition.unit = replaced->unit;
    }
  }
  (is_base ? bases_ : metrics_)[definition.name] = &definition;
  entered_.push_back(&definition);
}

const Definition* Dictionary::find(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  return found == index.end() ? nullptr : found->second;
}

const Definition* Dictionary::event(std::string_view block, std::string_view number) const {
  const auto found = std::ranges::find_if(events_, [&](const Definition* each) {
    return each->block == block && parse_number(each->event) == parse_number(number);
  });
  return found == events_.end() ? nullptr : *found;
}

std::optional<SubMetric> Dictionary::sub_metric(std::string_view name) const {
  const std::size_t dot = name.find('.');
  const Definition* owner = dot == std::string_view::npos ? nullptr : base(name.substr(0, dot));
  if (owner == nullptr) return std::nullopt;
  std::optional<Derived> derived = derive(*owner, name.substr(dot));
  return derived ? std::optional(SubMetric{*owner, std::move(*derived)}) : std::nullopt;
}

std::vector<const Definition*> Dictionary::in_force() const {
  std::vector<const Definition*> definitions = entered_;
  std::erase_if(definitions,
                [this](const Definition* one) { return one != metric(one->name) && one != base(one->name); });
  return definitions;
}

// To search every name with every suffix would be slow, so it finds the bases first.
std::string Dictionary::suggestions(std::string_view typed) const {
  std::vector<std::string> candidates = inputs_.names();
  std::vector<std::string> bases;
  for (const Definition* definition : in_force()) {
    (definition->kind == Definition::metric ? candidates : bases).emplace_back(definition->name);
  }
  const std::size_t dot = typed.find('.');
  for (const std::string& name : nearest_names(typed.substr(0, dot), bases, kSuggestions)) {
    candidates.push_back(dot == typed.npos ? name : nearest_name(typed, names_of(*base(name), Suffixes::all)));
  }
  return fmt::format("The nearest are {}.", fmt::join(nearest_names(typed, candidates, kSuggestions), ", "));
}

}  // namespace warpline::metrics
