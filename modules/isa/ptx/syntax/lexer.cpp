#include "warpline/ptx/syntax/lexer.h"

#include <fmt/core.h>

#include <algorithm>

#include "warpline/ptx/syntax/syntax.h"

namespace warpline::ptx {
namespace {

constexpr unsigned kMaxNesting = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_name_part(char c) { return is_letter(c) || is_digit(c); }

}  // namespace

Lexer::Lexer(std::string_view text, std::string file_name) : text_(text), file_name_(std::move(file_name)) {
  if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  while (text_.ends_with('\0')) text_.remove_suffix(1);  // Embedded PTX is terminated and padded.
  take();
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (++lexer_.depth_ > kMaxNesting) lexer_.fail("brackets are nested too deeply");
}

Token Lexer::take() {
  last_ = next_;
  skip_blanks();
  const std::size_t start = position_;
  next_.line = position_ < text_.size() ? line_ : last_.line;
  next_.kind = scan();
  next_.text = text_.substr(start, position_ - start);
  return last_;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (accept(text)) return;
  if (text == ";") next_.line = last_.line;  // That is where it is missing.
  fail_expecting(fmt::format("'{}'", text));
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (next_.kind != kind) fail_expecting(what);
  return take();
}

void Lexer::skip_line(unsigned line) {
  while (next_.kind != Token::end && next_.line == line) take();
}

std::string_view Lexer::text_since(const Token& first) const { return {first.text.begin(), last_.text.end()}; }

void Lexer::fail(std::string_view message) const { throw_code_error(file_name_, next_.line, message); }

void Lexer::fail_expecting(std::string_view what) const {
  fail(next_.kind == Token::end ? fmt::format("expected {}, but the file ends", what)
                                : fmt::format("expected {}, found '{}'", what, next_.text));
}

char Lexer::ahead(std::size_t distance) const {
  return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
}

void Lexer::skip_blanks() {
  while (true) {
    const char c = ahead();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      if (c == '\n' || (c == '\r' && ahead(1) != '\n')) ++line_;
      ++position_;
    } else if (c == '/' && ahead(1) == '/') {
      while (position_ < text_.size() && ahead() != '\n' && ahead() != '\r') ++position_;
    } else if (c == '/' && ahead(1) == '*') {
      const std::size_t close = text_.find("*/", position_ + 2);
      if (close == std::string_view::npos) throw_code_error(file_name_, line_, "this comment never ends");
      line_ += std::count(text_.begin() + position_, text_.begin() + close, '\n');
      position_ = close + 2;
    } else {
      return;
    }
  }
}

Token::Kind Lexer::scan() {
  if (position_ == text_.size()) return Token::end;
  const char first = ahead();
  if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) {
    scan_number();
    return Token::number;
  }
  if (first == '"') {
    scan_string();
    return Token::string;
  }
  ++position_;
  if (is_letter(first) || ((first == '%' || first == '.') && is_name_part(ahead()))) {
    while (is_name_part(ahead()) || (ahead() == '.' && first != '.') || (ahead() == ':' && ahead(1) == ':')) {
      position_ += ahead() == ':' ? 2 : 1;
    }
    return first == '.' ? Token::directive : Token::word;
  }
  if (first < '!' || first > '~') {
    fail(fmt::format("byte {:#04x} is not PTX text. Save the file as ASCII or UTF-8, with plain spaces and quotes",
                     static_cast<std::uint8_t>(first)));
  }
  const bool is_doubled = ahead() == first && std::string_view("<>&|@").find(first) != std::string_view::npos;
  if (is_doubled || (ahead() == '=' && std::string_view("<>=!").find(first) != std::string_view::npos)) ++position_;
  return Token::punctuation;
}

void Lexer::scan_number() {
  const bool decimal = ahead() != '0' || !is_letter(ahead(1)) || ahead(1) == 'e' || ahead(1) == 'E';
  while (is_name_part(ahead()) || ahead() == '.') {
    const bool signed_exponent = decimal && (ahead() == 'e' || ahead() == 'E') && (ahead(1) == '+' || ahead(1) == '-');
    position_ += signed_exponent ? 2 : 1;
  }
}

void Lexer::scan_string() {
  for (++position_; ahead() != '"'; position_ += ahead() == '\\' ? 2 : 1) {
    if (ahead() == '\n' || position_ >= text_.size()) fail("this string never ends");
  }
  ++position_;
}

}  // namespace warpline::ptx
