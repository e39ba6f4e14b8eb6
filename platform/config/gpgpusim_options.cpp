#include "warpline/config/gpgpusim_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <sstream>

#include "warpline/config/input_file.h"
#include "warpline/config/text.h"
#include "warpline/core/parameters.h"

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxIncludeDepth = 16;
constexpr std::size_t kMaxFiles = 64;
constexpr std::size_t kMaxOptions = 2000;
constexpr std::size_t kMaxTypos = 2;

struct Word {
  std::string text;
  int line = 0;

  [[nodiscard]] bool is_option() const {
    return text.size() > 1 && text[0] == '-' && std::isalpha(static_cast<unsigned char>(text[1])) != 0;
  }
};

/// Without the comments.
std::vector<Word> read_words(const fs::path& file) {
  std::vector<Word> words;
  int line = 0;
  for (const std::string& text : split_trimmed(read_plain_text(file), '\n')) {
    ++line;
    std::istringstream stream(split_once(text, '#').first);
    for (std::string word; stream >> word;) words.push_back({word, line});
  }
  return words;
}

/// Takes the option's value from the front of `words`. A quoted one may have many words, on many lines.
void take_value(GpgpusimOption& option, std::deque<Word>& words) {
  if (words.empty() || words.front().is_option()) return;
  std::string& value = option.value;
  const auto is_open = [&] { return value.starts_with('"') && (value.size() == 1 || !value.ends_with('"')); };
  for (; value.empty() || is_open(); words.pop_front()) {
    if (words.empty())
      throw ConfigError(fmt::format("{}: the quote after {} is never closed", option.place, option.name));
    value += (value.empty() ? "" : " ") + words.front().text;
  }
  if (value.starts_with('"')) value = value.substr(1, value.size() - 2);
}

}  // namespace

bool is_gpgpusim_config(const fs::path& file) {
  if (!is_regular_file(file)) return false;  // A pipe can be read only once.
  if (file.filename() == "gpgpusim.config") return true;
  // Only YAML may be UTF-16.
  if (read_bytes(file, kMaxConfigBytes).find('\0') != std::string::npos) return file.extension() == ".config";
  const std::vector<Word> words = read_words(file);
  return !words.empty() && words.front().is_option();
}

std::uint32_t GpgpusimOption::whole(std::uint32_t least, std::uint32_t most) const {
  char* end = nullptr;
  const std::int64_t number = std::strtoll(value.c_str(), &end, 0);  // GPGPU-Sim takes octal and hexadecimal too.
  if (value.empty() || *end != '\0' || number < least || number > most) {
    refuse(most == INT32_MAX ? fmt::format("a whole number from {}", least)
                             : fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<std::uint32_t>(number);
}

bool GpgpusimOption::flag() const { return value.empty() || whole(0, 1) == 1; }

std::vector<std::uint32_t> GpgpusimOption::wholes(char separator, std::size_t count, std::string_view form) const {
  std::vector<std::uint32_t> numbers;
  for (const std::string& text : split_trimmed(value, separator)) numbers.push_back(piece(text, form));
  if (numbers.size() < count) refuse(form);
  return numbers;
}

std::uint32_t GpgpusimOption::piece(const std::string& text, std::string_view form) const {
  const double number = parse_number(text).value_or(-1);
  if (number < 0 || number > INT32_MAX || number != std::floor(number)) refuse(form);
  return static_cast<std::uint32_t>(number);
}

void GpgpusimOption::refuse(std::string_view expected) const {
  throw ConfigError(fmt::format("{}: {} is '{}', but must be {}", place, name, value, expected));
}

GpgpusimOptions::GpgpusimOptions(const fs::path& file) : file_(file) {
  read(file, 0);
  const fs::path trace = file.parent_path() / "trace.config";
  const auto is_trace = [&](const fs::path& other) { return equivalent(other, trace); };
  if (is_regular_file(trace) && std::ranges::none_of(files_read_, is_trace)) read(trace, 0);
}

void GpgpusimOptions::read(const fs::path& file, int depth) {
  files_read_.push_back(file);
  const std::vector<Word> all = read_words(file);
  for (std::deque<Word> words(all.begin(), all.end()); !words.empty();) {
    GpgpusimOption option{words.front().text, "", fmt::format("{}:{}", file.string(), words.front().line)};
    if (!words.front().is_option()) {
      throw ConfigError(fmt::format("{}: expected an option, but found '{}'. A value with spaces needs double quotes.",
                                    option.place, option.name));
    }
    if (option.name.find('=') != std::string::npos) {
      throw ConfigError(fmt::format("{}: '{}' must have a space before its value, not '='", option.place, option.name));
    }
    words.pop_front();
    take_value(option, words);
    if (option.name == "-config") {
      include(option, file.parent_path(), depth);
    } else {
      std::erase_if(options_, [&](const GpgpusimOption& earlier) { return earlier.name == option.name; });
      options_.push_back(option);
      if (options_.size() > kMaxOptions) {
        throw ConfigError(fmt::format("{}: there are over {} options, which is the limit", option.place, kMaxOptions));
      }
    }
  }
}

void GpgpusimOptions::include(const GpgpusimOption& option, const fs::path& folder, int depth) {
  // GPGPU-Sim runs in the folder of its config.
  const fs::path file = folder / option.value;
  if (!is_regular_file(file)) option.refuse("a file");
  if (depth == kMaxIncludeDepth) option.refuse("a file that does not include itself");
  if (files_read_.size() == kMaxFiles) {
    throw ConfigError(fmt::format("{}: over {} files are included, which is the limit", option.place, kMaxFiles));
  }
  read(file, depth + 1);
}

const GpgpusimOption* GpgpusimOptions::find(std::string_view name) {
  const auto found = std::ranges::find(options_, name, &GpgpusimOption::name);
  if (found == options_.end()) return nullptr;
  found->is_read = true;
  return &*found;
}

const GpgpusimOption& GpgpusimOptions::get(std::string_view name, std::string_view fallback) {
  if (const GpgpusimOption* option = find(name)) return *option;
  options_.push_back({std::string(name), std::string(fallback), file_, /*is_default=*/true, /*is_read=*/true});
  return options_.back();
}

const GpgpusimOption& GpgpusimOptions::require(std::string_view name) {
  if (const GpgpusimOption* option = find(name)) return *option;
  throw ConfigError(fmt::format("{} does not set {}, which every gpgpusim.config needs", file_, name));
}

std::vector<OptionNote> GpgpusimOptions::notes() const {
  using Kind = OptionNote::Kind;
  std::vector<OptionNote> notes;
  for (const GpgpusimOption& option : options_) {
    if (option.is_default) notes.push_back({Kind::defaulted, option.name, option.value, ""});
    if (option.is_read) continue;
    const auto meant = std::ranges::find_if(options_, [&](const GpgpusimOption& other) {
      // The names of caches, after a colon, differ by a letter on purpose.
      const bool same_cache = split_once(option.name, ':').second == split_once(other.name, ':').second;
      return other.is_default && same_cache && edit_distance(option.name, other.name) <= kMaxTypos;
    });
    if (meant == options_.end()) {
      notes.push_back({Kind::no_counterpart, option.name, option.value, ""});
    } else {
      notes.push_back({Kind::misspelt, option.name, option.value, fmt::format("Did you mean {}?", meant->name)});
    }
  }
  return notes;
}

}  // namespace warpline
