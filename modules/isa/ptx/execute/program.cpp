#include "warpline/ptx/execute/program.h"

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

}  // namespace warpline::ptx
