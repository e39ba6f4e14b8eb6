// Reads GPGPU-Sim's files of `-option value` pairs.
#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "warpline/config/option_note.h"

namespace warpline {

/// Whether the file is called gpgpusim.config, or starts with an option.
bool is_gpgpusim_config(const std::filesystem::path& file);

/// Each way to read the value throws ConfigError, with the option's place, if the value has another form.
struct GpgpusimOption {
  std::string name;
  std::string value;  // Empty if none follows.
  std::string place;  // FILE:LINE, or FILE for a default.
  bool is_default = false;
  bool is_read = false;

  [[nodiscard]] std::uint32_t whole(std::uint32_t least = 0, std::uint32_t most = INT32_MAX) const;
  [[nodiscard]] bool flag() const;
  /// At least `count` whole numbers. `form` shows a user what is expected.
  [[nodiscard]] std::vector<std::uint32_t> wholes(char separator, std::size_t count, std::string_view form) const;
  /// A whole number that is a piece of the value.
  [[nodiscard]] std::uint32_t piece(const std::string& text, std::string_view form) const;

  [[noreturn]] void refuse(std::string_view expected) const;
};

/// The options of a gpgpusim.config, of the files that it includes, and of the trace.config beside it.
class GpgpusimOptions {
 public:
  /// Throws ConfigError.
  explicit GpgpusimOptions(const std::filesystem::path& file);

  /// The names of other files count from it.
  [[nodiscard]] std::filesystem::path folder() const { return std::filesystem::path(file_).parent_path(); }

  /// Null if it is not set.
  const GpgpusimOption* find(std::string_view name);
  /// `fallback` is GPGPU-Sim's default.
  const GpgpusimOption& get(std::string_view name, std::string_view fallback);
  /// Throws ConfigError if it is not set.
  const GpgpusimOption& require(std::string_view name);

  /// The options that nothing has asked for, and the defaults that were used.
  [[nodiscard]] std::vector<OptionNote> notes() const;

 private:
  void read(const std::filesystem::path& file, int depth);
  void include(const GpgpusimOption& option, const std::filesystem::path& folder, int depth);

  std::string file_;
  std::vector<std::filesystem::path> files_read_;
  std::deque<GpgpusimOption> options_;  // References stay valid as defaults are added.
};

}  // namespace warpline
