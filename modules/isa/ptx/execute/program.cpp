#include "warpline/ptx/execute/program.h"

#include <fmt/core.h>

namespace warpline::ptx {

std::string Origin::text_on_one_line() const {
  std::string one_line;
  for (const char c : text) {
    if (c > ' ') {
      one_line += c;
    } else if (!one_line.ends_with(' ')) {
      one_line += ' ';
    }
  }
  return one_line;
}

std::string Program::describe(std::uint32_t origin) const {
  const Origin& at = origins[origin];
  const std::string source = at.source_line == 0 ? "" : fmt::format(" ({}:{})", at.source_file, at.source_line);
  return fmt::format("'{}' at {}:{}{}", at.text_on_one_line(), file_name, at.line, source);
}

}  // namespace warpline::ptx
