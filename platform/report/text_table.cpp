#include "warpline/report/text_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace warpline {

void write_table(const TextTable& table, std::ostream& out) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : table) {
    out << fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t i = 1; i < row.size(); ++i) out << fmt::format("  {:>{}}", row[i], widths[i]);
    out << '\n';
  }
}

}  // namespace warpline
