#include "warpline/views/page_table.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

#include "warpline/report/json_text.h"

namespace warpline {
namespace {

constexpr int kDigits = 6;
constexpr std::uint64_t kDroppedBits = (std::uint64_t{1} << 31) - 1;  // Leaves 21 bits, a little over kDigits.

bool is_whole(double number) { return std::abs(number) < 1e18 && number == std::trunc(number); }

double rounded(double number) {
  if (is_whole(number)) return number;
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(number) + kDroppedBits / 2) & ~kDroppedBits);
}

/// Unlike ==, it holds for two unknown cells.
bool is_same(double a, double b) { return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b); }

/// A hash of each cell's first two digits or so.
std::size_t outline_of(const std::vector<double>& row) {
  constexpr int kFineBits = 46;
  std::size_t hash = 0;
  for (const double cell : row) hash = hash * 1'000'003 + (std::bit_cast<std::uint64_t>(cell) >> kFineBits);
  return hash;
}

void append_number(std::string& text, double number) {
  if (!std::isfinite(number)) {
    text += "null";
  } else if (is_whole(number)) {
    json_text::append(text, static_cast<std::int64_t>(number));
  } else {
    char digits[24];
    text.append(digits, std::to_chars(digits, std::end(digits), number, std::chars_format::general, kDigits).ptr);
  }
}

}  // namespace

void PageTable::add_column(std::string_view name) {
  if (!columns_.empty()) columns_ += ',';
  json_text::append(columns_, name);
}

void PageTable::add(Value value) { row_.push_back(value ? rounded(*value) : std::numeric_limits<double>::quiet_NaN()); }

std::size_t PageTable::end_row() {
  WrittenRow& last = last_by_outline_[outline_of(row_)];
  if (!std::ranges::equal(row_, last.cells, is_same)) {
    if (row_count_ > 0) rows_ += ",\n";
    row_.size() == last.cells.size() ? write_changes(last) : write_whole();
    last.index = row_count_++;
    last.cells = row_;
  }
  row_.clear();
  return last.index;
}

void PageTable::write_whole() {
  char separator = '[';
  for (const double cell : row_) append_number(rows_ += std::exchange(separator, ','), cell);
  rows_ += ']';
}

void PageTable::write_changes(const WrittenRow& like) {
  json_text::append(rows_ += R"({"like":)", like.index);
  for (std::size_t i = 0; i < row_.size(); ++i) {
    if (is_same(row_[i], like.cells[i])) continue;
    json_text::append(rows_ += ",\"", i);
    append_number(rows_ += "\":", row_[i]);
  }
  rows_ += '}';
}

std::string PageTable::json() const { return R"({"columns":[)" + columns_ + R"(],"rows":[)" + rows_ + "]}"; }

}  // namespace warpline
