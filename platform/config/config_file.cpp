#include "warpline/config/config_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "warpline/config/gpgpusim_conversion.h"
#include "warpline/config/gpgpusim_options.h"
#include "warpline/config/installation.h"
#include "warpline/config/loaded_config.h"
#include "warpline/config/nearest.h"
#include "warpline/config/parameter_table.h"
#include "warpline/config/text.h"
#include "warpline/config/yaml_entries.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxExtended = 32;

/// A kind of file that can be named instead of given by its path.
struct Catalog {
  const char* noun;
  const char* folder;
  const char* key;  // Pulls such a file into a GPU file.

  [[nodiscard]] fs::path file(const std::string& name) const { return configs_folder() / folder / (name + ".yaml"); }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(configs_folder() / folder)) {
      if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
    }
    std::ranges::sort(names);
    return names;
  }

  /// A path counts from the folder `base`.
  [[nodiscard]] fs::path find(const std::string& name_or_path, const fs::path& base) const {
    const std::vector<std::string> shipped = names();
    const std::string name = boost::to_lower_copy(name_or_path);
    if (std::ranges::count(shipped, name) > 0) return file(name);
    if (exists(base / name_or_path)) return base / name_or_path;
    throw ConfigError(fmt::format("'{}' is neither a file nor a shipped {} ({}). The nearest name is {}.", name_or_path,
                                  noun, fmt::join(shipped, ", "), nearest_name(name, shipped)));
  }
};

constexpr Catalog kGpus{"GPU", "gpus", "extends"};
constexpr Catalog kEnergyTables{"energy table", "energy", "energy_table"};
constexpr Catalog kDramTypes{"memory type", "dram", "dram.type"};

std::optional<YamlEntry> take_entry(std::vector<YamlEntry>& entries, std::string_view key) {
  const auto found = std::ranges::find(entries, key, &YamlEntry::key);
  if (found == entries.end()) return std::nullopt;
  YamlEntry entry = *found;
  entries.erase(found);
  return entry;
}

std::string known_dram_type(const std::string& text) {
  std::vector<std::string> types = kDramTypes.names();
  types.emplace_back(DramConfig::kCustomType);
  std::string type = boost::to_lower_copy(boost::trim_copy(text));
  if (std::ranges::count(types, type) > 0) return type;
  throw ConfigError(fmt::format("{} is '{}', but must be one of {}", kDramTypes.key, text, fmt::join(types, ", ")));
}

class Loader {
 public:
  explicit Loader(GpuConfig& config) : config_(config), table_(config) {}

  /// The GPU that it extends comes first, then its memory type, its energy table and its own keys, in whatever order
  /// it lists them.
  void load_gpu(const fs::path& file) {
    const fs::path identity = fs::absolute(file).lexically_normal();
    if (std::ranges::count(loading_, identity) > 0) throw ConfigError(file.string() + " extends itself");
    if (loading_.size() > kMaxExtended) {
      throw ConfigError(fmt::format("over {} files extend one another, which is the limit", kMaxExtended));
    }
    loading_.push_back(identity);
    if (is_gpgpusim_config(file)) return load_gpgpusim(file);

    std::vector<YamlEntry> entries = read_yaml_entries(file);
    const fs::path default_gpu = kGpus.file(std::string(kDefaultGpu));
    if (const auto base = take_entry(entries, kGpus.key)) {
      base->blame([&] { load_gpu(kGpus.find(base->value.value_or(""), file.parent_path())); });
    } else if (identity != default_gpu) {
      load_gpu(default_gpu);
    }
    config_.name = file.stem();
    config_.description.clear();
    if (const auto type = take_entry(entries, kDramTypes.key)) {
      type->blame([&] { load_dram_type(type->value.value_or("")); });
    }
    if (const auto table = take_entry(entries, kEnergyTables.key)) {
      table->blame([&] { load_energy_table(table->value.value_or(""), file.parent_path()); });
    }
    apply(entries, file.parent_path());
  }

  /// In order, but for the memory type, which comes first so that it undoes none of the others.
  void apply_overrides(const std::vector<std::string>& assignments) {
    std::vector<std::pair<std::string, std::string>> settings;
    std::optional<std::string> dram_type;
    for (const std::string& assignment : assignments) {
      if (assignment.find('=') == std::string::npos) {
        throw ConfigError(fmt::format("'{}' must have the form KEY=VALUE, as in sm.count=40", assignment));
      }
      auto [key, value] = split_once(assignment, '=');
      boost::trim(key);
      if (key == kDramTypes.key) {
        dram_type = known_dram_type(value);
      } else {
        settings.emplace_back(key, value);
      }
    }
    if (dram_type) load_dram_type(*dram_type);
    for (const auto& [key, value] : settings) {
      if (key == kEnergyTables.key) {
        load_energy_table(value, {});
      } else {
        set(key, value, {});
      }
    }
  }

  /// Validates the config. A converted file has none of our keys, so a mistake in it is traced to its option.
  void validate() const {
    try {
      config_.validate();
    } catch (const ConfigError& error) {
      const auto entry = std::ranges::find(converted_, split_once(error.what(), ' ').first, &YamlEntry::key);
      if (entry == converted_.end()) throw;
      throw ConfigError(entry->place + ": " + error.what());
    }
  }

  [[nodiscard]] const std::vector<OptionNote>& notes() const { return notes_; }

 private:
  void load_gpgpusim(const fs::path& file) {
    Conversion conversion = convert_gpgpusim_config(file);
    load_gpu(kGpus.file(conversion.base));
    apply(conversion.entries, {});
    converted_ = std::move(conversion.entries);
    notes_ = std::move(conversion.notes);
  }

  /// The type that the GPU has already changes nothing, so what was fitted to its memory stays.
  void load_dram_type(const std::string& text) {
    const std::string type = known_dram_type(text);
    if (type != config_.dram.type && type != DramConfig::kCustomType) {
      apply(read_yaml_entries(kDramTypes.file(type)), {});
    }
    set(kDramTypes.key, type, {});
  }

  void load_energy_table(const std::string& name_or_path, const fs::path& base) {
    const fs::path file = kEnergyTables.find(name_or_path, base);
    apply(read_yaml_entries(file), file.parent_path());
  }

  void apply(const std::vector<YamlEntry>& entries, const fs::path& base) {
    for (const YamlEntry& entry : entries) {
      const bool empty_section = !entry.value && table_.has_section(entry.key);
      if (!empty_section) entry.blame([&] { set(entry.key, entry.value.value_or(""), base); });
    }
  }

  void set(const std::string& key, const std::string& value, const fs::path& base) {
    table_.set(key, value);
    std::erase_if(converted_, [&](const YamlEntry& entry) { return entry.key == key; });
    if (const Parameter& parameter = *table_.find(key); !library_of(parameter).empty()) {
      table_.set(key, fs::absolute(base / value_text(parameter)).string());
    }
  }

  GpuConfig& config_;
  ParameterTable table_;
  std::vector<fs::path> loading_;
  std::vector<YamlEntry> converted_;  // Those that nothing has overridden.
  std::vector<OptionNote> notes_;
};

}  // namespace

LoadedConfig load_config_with_notes(std::string_view name_or_file, const std::vector<std::string>& overrides) {
  LoadedConfig loaded;
  Loader loader(loaded.gpu);
  loader.load_gpu(kGpus.find(std::string(name_or_file), {}));
  loader.apply_overrides(overrides);
  loader.validate();
  loaded.notes = loader.notes();
  return loaded;
}

GpuConfig load_config(std::string_view name_or_file, const std::vector<std::string>& overrides) {
  return load_config_with_notes(name_or_file, overrides).gpu;
}

void apply_overrides(GpuConfig& config, const std::vector<std::string>& overrides) {
  Loader loader(config);
  loader.apply_overrides(overrides);
}

std::vector<std::string> shipped_gpus() { return kGpus.names(); }

}  // namespace warpline
