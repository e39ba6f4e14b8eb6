#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace warpline::sass {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Throws isa::CodeError.
[[noreturn]] void fail_at(const std::filesystem::path& file, std::uint64_t line, std::string_view message);

/// For a message: short, printable and in quotes.
std::string quoted(std::string_view text);

constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

/// Streams a text file, which may be compressed with xz. Everything here throws isa::CodeError.
class LineReader {
 public:
  explicit LineReader(std::filesystem::path file);
  ~LineReader();

  /// The next line that is not blank, trimmed, or an empty one at the end. It is valid until the next call.
  std::string_view next() {
    for (;;) {
      const auto* const end = static_cast<const char*>(std::memchr(unread_.data(), '\n', unread_.size()));
      if (end == nullptr) {
        if (refill()) continue;
        return {};
      }
      const std::string_view line(unread_.data(), end);
      unread_.remove_prefix(line.size() + 1);
      ++number_;
      if (const std::string_view text = trimmed(line); !text.empty()) return text;
    }
  }

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// Of the last line that was read.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  [[noreturn]] void fail(std::string_view message) const;

 private:
  class Bytes;

  bool refill();

  std::filesystem::path file_;
  std::unique_ptr<Bytes> bytes_;
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;
  std::uint64_t number_ = 0;
};

}  // namespace warpline::sass
