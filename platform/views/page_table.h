// A table of numbers for report.html. Launches and samples repeat themselves, but for a drift with temperature, so a
// row that is much like an earlier one is written as the cells that differ.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "warpline/metrics/metric.h"

namespace warpline {

class PageTable {
 public:
  void add_column(std::string_view name);

  /// Adds to the row that is being built. Whole numbers stay exact, and others keep six digits.
  void add(Value value);
  /// Ends the row, whose remaining cells are unknown, and gives its index.
  std::size_t end_row();

  /// {"columns": [NAME, ...], "rows": [ROW, ...]}. A row is [CELL, ...] or {"like": ROW_INDEX, "COLUMN_INDEX": CELL,
  /// ...}, and an unknown cell is null.
  [[nodiscard]] std::string json() const;

 private:
  struct WrittenRow {
    std::size_t index = 0;
    std::vector<double> cells;
  };

  void write_whole();
  void write_changes(const WrittenRow& like);

  std::string columns_;
  std::string rows_;
  std::size_t row_count_ = 0;
  std::vector<double> row_;
  std::unordered_map<std::size_t, WrittenRow> last_by_outline_;
};

}  // namespace warpline
