// Text that is written many times over, with few of its numbers changed.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "warpline/report/json_text.h"
#include "warpline/views/single_precision.h"

namespace warpline {

/// It is laid out once, as pieces that each end with a number. A piece is written again only when its number changes.
class Form {
 public:
  void add_text(std::string_view text) { pending_ += text; }

  /// "KEY = NUMBER", where the number must stay in place.
  void add_line(std::string_view key, const double& number) {
    (pending_ += key) += " = ";
    pieces_.push_back({&number, pending_.size(), std::exchange(pending_, "\n")});
  }
  void add_zero(std::string_view key) { (pending_ += key) += " = 0\n"; }

  void fill_in(std::string& text) {
    for (Piece& piece : pieces_) {
      if (const double shown = rounded(*piece.number); shown != piece.shown) piece.show(shown);
      text += piece.text;
    }
    text += pending_;
  }

 private:
  /// Beyond this a float is too coarse for a count, and the fraction no longer matters.
  static constexpr double kWholeFrom = 1 << 24;

  struct Piece {
    const double* number;
    std::size_t number_at;
    std::string text;
    double shown = std::numeric_limits<double>::quiet_NaN();

    void show(double value) {
      shown = value;
      text.resize(number_at);
      value < kWholeFrom ? append_single(text, value) : json_text::append(text, std::llround(value));
    }
  };

  static double rounded(double number) { return number < kWholeFrom ? static_cast<float>(number) : number; }

  std::vector<Piece> pieces_;
  std::string pending_;
};

}  // namespace warpline
