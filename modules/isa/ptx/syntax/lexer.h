#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpline::ptx {

struct Token {
  enum Kind : std::uint8_t {
    word,       // A name, or an opcode with its modifiers.
    directive,  // With its leading dot.
    number,
    string,
    punctuation,
    end,
  };
  Kind kind = end;
  std::string_view text;
  unsigned line = 1;
};

/// Splits PTX into tokens, one ahead of its reader.
class Lexer {
 public:
  Lexer(std::string_view text, std::string file_name);

  [[nodiscard]] const Token& peek() const { return next_; }
  [[nodiscard]] bool at(std::string_view text) const { return next_.text == text; }
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);
  /// Skips the tokens that are left on `line`.
  void skip_line(unsigned line);
  /// The text from the start of `first` to the end of the last token taken.
  [[nodiscard]] std::string_view text_since(const Token& first) const;

  [[noreturn]] void fail(std::string_view message) const;
  [[noreturn]] void fail_expecting(std::string_view what) const;

  /// Counts one level of brackets while it lives, so that no input can exhaust the stack.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    ~Nesting() { --lexer_.depth_; }

   private:
    Lexer& lexer_;
  };

 private:
  [[nodiscard]] char ahead(std::size_t distance = 0) const;
  void skip_blanks();
  Token::Kind scan();
  void scan_number();
  void scan_string();

  std::string_view text_;
  std::string file_name_;
  std::size_t position_ = 0;
  unsigned line_ = 1;
  unsigned depth_ = 0;
  Token last_;
  Token next_;
};

}  // namespace warpline::ptx
