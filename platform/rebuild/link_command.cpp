#include "warpline/rebuild/link_command.h"

#include <fstream>
#include <utility>

namespace warpline::rebuild {
namespace {

/// The words of a response file, in which quotes and backslashes work as in a shell.
cli::Command words_of(std::istream& file) {
  cli::Command words;
  bool in_word = false;
  char quote = 0;
  for (char letter = 0; file.get(letter);) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const bool is_escaped = letter == '\\' && file.get(letter);
    if (!is_escaped && (quote == 0 ? letter == '"' || letter == '\'' : letter == quote)) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  return words;
}

/// The shared runtime that belongs with a static one, or nothing for any other word.
std::string shared_runtime_for(const std::string& word) {
  if (word == "-lcudart_static" || word == "-l:libcudart_static.a") return "-lcudart";
  std::filesystem::path file = word;
  return file.filename() == "libcudart_static.a" ? file.replace_filename("libcudart.so") : "";
}

}  // namespace

std::optional<cli::Command> rewrite_link(const cli::Command& arguments, const std::filesystem::path& libraries) {
  cli::Command rewritten;
  bool links_cuda = false;
  for (const std::string& word : arguments) {
    cli::Command replacement{word};
    if (const std::string shared = shared_runtime_for(word); !shared.empty()) {
      replacement = {"--push-state", "-Bdynamic", shared, "--pop-state"};
    } else if (word == "-lcuda") {
      replacement.push_back("-L" + libraries.string());
    } else if (word.starts_with('@')) {
      std::ifstream file(word.substr(1));
      replacement = rewrite_link(words_of(file), libraries).value_or(replacement);
    }
    links_cuda |= replacement != cli::Command{word} || word == "-lcudart";
    rewritten.insert(rewritten.end(), replacement.begin(), replacement.end());
  }
  return links_cuda ? std::optional(rewritten) : std::nullopt;
}

}  // namespace warpline::rebuild
