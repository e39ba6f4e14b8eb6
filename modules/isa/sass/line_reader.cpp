#include "warpline/sass/line_reader.h"

#include <fmt/core.h>
#include <lzma.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <span>
#include <stdexcept>
#include <utility>

#include "warpline/isa/errors.h"

namespace warpline::sass {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;
constexpr std::size_t kReadBytes = 64 << 10;
constexpr std::uint64_t kMostXzMemory = 128 << 20;  // Twice what `xz -9` needs.
constexpr std::string_view kXzMagic = "\3757zXZ";

const char* meaning_of(lzma_ret status) {
  if (status == LZMA_BUF_ERROR) return "the xz data is truncated";
  return status == LZMA_MEMLIMIT_ERROR ? "the xz data needs over 128 MiB to unpack" : "the xz data is damaged";
}

}  // namespace

void fail_at(const std::filesystem::path& file, std::uint64_t line, std::string_view message) {
  throw isa::CodeError(fmt::format("{}:{}: {}", file.string(), std::max<std::uint64_t>(line, 1), message));
}

std::string quoted(std::string_view text) {
  constexpr std::size_t kMostShown = 60;
  std::string shown(text.substr(0, kMostShown));
  std::ranges::replace_if(
      shown, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return fmt::format("'{}{}'", shown, text.size() > kMostShown ? "..." : "");
}

/// The file's contents, unpacked.
class LineReader::Bytes {
 public:
  explicit Bytes(const std::filesystem::path& file) : file_(file, std::ios::binary) {
    if (!file_) throw isa::CodeError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
    is_packed_ = std::string_view(packed_.data(), read_file(std::span(packed_).first(kXzMagic.size()))) == kXzMagic;
    file_.clear();
    file_.seekg(0);
    if (is_packed_) status_ = lzma_stream_decoder(&xz_, kMostXzMemory, LZMA_CONCATENATED);
  }
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  ~Bytes() { lzma_end(&xz_); }

  /// 0 at the end, which problem() may explain.
  std::size_t read(std::span<char> into) {
    if (!is_packed_) return read_file(into);
    xz_.next_out = reinterpret_cast<std::uint8_t*>(into.data());
    xz_.avail_out = into.size();
    while (status_ == LZMA_OK && xz_.avail_out != 0) {
      if (xz_.avail_in == 0) {
        xz_.next_in = reinterpret_cast<const std::uint8_t*>(packed_.data());
        xz_.avail_in = read_file(packed_);
      }
      status_ = lzma_code(&xz_, xz_.avail_in == 0 ? LZMA_FINISH : LZMA_RUN);
    }
    return into.size() - xz_.avail_out;
  }

  [[nodiscard]] const char* problem() const {
    if (file_.bad()) return "the file cannot be read";
    return status_ == LZMA_OK || status_ == LZMA_STREAM_END ? nullptr : meaning_of(status_);
  }

 private:
  std::size_t read_file(std::span<char> into) { return file_.read(into.data(), std::ssize(into)).gcount(); }

  std::ifstream file_;
  bool is_packed_ = false;
  lzma_stream xz_{};
  lzma_ret status_ = LZMA_OK;
  std::array<char, kReadBytes> packed_{};
};

LineReader::LineReader(std::filesystem::path file)
    : file_(std::move(file)),
      bytes_(std::make_unique<Bytes>(file_)),
      buffer_(std::make_unique_for_overwrite<char[]>(kLongestLine + kReadBytes)),
      unread_(buffer_.get(), 0) {
  refill();
  if (unread_.starts_with(kByteOrderMark)) unread_.remove_prefix(kByteOrderMark.size());
  const std::string_view first_line = unread_.substr(0, unread_.find('\n'));
  if (first_line.find('\0') != std::string_view::npos) fail("the file is binary or UTF-16, but must be UTF-8 or xz");
  if (trimmed(first_line).find('\r') != std::string_view::npos) fail("lines end in CR alone, but need LF or CRLF");
}

LineReader::~LineReader() = default;

void LineReader::fail(std::string_view message) const { fail_at(file_, number_, message); }

bool LineReader::refill() {
  const std::size_t kept = unread_.size();
  if (kept > kLongestLine) fail_at(file_, number_ + 1, "the line is longer than 1 MiB");
  std::memmove(buffer_.get(), unread_.data(), kept);
  std::size_t added = bytes_->read({&buffer_[kept], kReadBytes});
  if (added == 0) {
    if (const char* problem = bytes_->problem()) fail_at(file_, number_ + 1, problem);
    if (kept != 0) buffer_[kept + added++] = '\n';
  }
  unread_ = {buffer_.get(), kept + added};
  return added != 0;
}

}  // namespace warpline::sass
