#include "warpline/config/input_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "warpline/config/text.h"
#include "warpline/core/parameters.h"

namespace warpline {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& file, std::uint64_t most_bytes) {
  const auto check_size = [&](std::uint64_t bytes) {
    if (bytes <= most_bytes) return;
    throw ConfigError(fmt::format("{} is larger than the limit of {} MiB", file.string(), most_bytes >> 20));
  };
  std::error_code unknown;  // Opening it will say why.
  if (is_directory(file, unknown)) throw ConfigError(file.string() + " is a folder, not a file");
  std::string bytes;
  if (const std::uint64_t size = file_size(file, unknown); !unknown) {
    check_size(size);
    bytes.reserve(size);
  }

  std::ifstream stream(file, std::ios::binary);
  std::array<char, 1 << 14> part{};
  while (const std::size_t count = stream.read(part.data(), part.size()).gcount()) {
    check_size(bytes.size() + count);
    bytes.append(part.data(), count);
  }
  if (!stream.eof()) throw ConfigError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  return bytes;
}

std::string read_lines(const fs::path& file, std::uint64_t most_bytes) {
  std::string bytes = read_bytes(file, most_bytes);
  if (bytes.find('\n') == std::string::npos) std::ranges::replace(bytes, '\r', '\n');
  return bytes;
}

std::string read_plain_text(const fs::path& file, std::uint64_t most_bytes) {
  std::string text = read_lines(file, most_bytes);
  if (text.find('\0') != std::string::npos) {
    throw ConfigError(file.string() + " is binary or UTF-16. Save it as text in UTF-8");
  }
  // What is left may be shown in a YAML comment, which nothing must end.
  std::ranges::replace_if(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7F; }, ' ');
  for (const std::string_view blank : {"\uFEFF", "\u00A0", "\u0085", "\u2028", "\u2029"}) {
    for (std::size_t at = 0; (at = text.find(blank, at)) != std::string::npos;) {
      text.replace(at, blank.size(), blank.size(), ' ');
    }
  }
  return text;
}

void check_format(std::string_view stated) {
  const double format = parse_number(stated).value_or(0);
  if (format == kInputFormat) return;
  throw ConfigError(fmt::format("format '{}' is {}; this one reads format {}", stated,
                                format > kInputFormat ? "from a newer Warpline" : "known to no Warpline",
                                kInputFormat));
}

}  // namespace warpline
