#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace warpline {

/// Rows of equally many cells.
using TextTable = std::vector<std::vector<std::string>>;

/// Lines up the first column on the left, and the others on the right.
void write_table(const TextTable& table, std::ostream& out);

}  // namespace warpline
