#include "warpline/report/csv.h"

namespace warpline::csv {

void append_text(std::string& line, std::string_view text) {
  line += text.substr(0, 1).find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos; text.remove_prefix(quote + 1)) {
    (line += text.substr(0, quote + 1)) += '"';
  }
  (line += text) += '"';
}

}  // namespace warpline::csv
