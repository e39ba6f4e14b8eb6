#include "format.h"

#include <map>

namespace warpline::test {

std::optional<Format> format_named(std::string_view name) {
  static const std::map<std::string_view, Format> kOthers{
      {"pred", {1}},       {"f16", {16, 1, 5}},  {"f16x2", {16, 2, 5}}, {"bf16", {16, 1, 8}},  {"bf16x2", {16, 2, 8}},
      {"f32", {32, 1, 8}}, {"tf32", {32, 1, 8}}, {"f64", {64, 1, 11}},  {"e4m3x2", {8, 2, 4}}, {"e5m2x2", {8, 2, 5}}};
  static const std::map<std::string_view, unsigned> kWidths{{"2", 2},   {"4", 4},   {"8", 8},
                                                            {"16", 16}, {"32", 32}, {"64", 64}};
  if (kOthers.contains(name)) return kOthers.at(name);
  if (name.find_first_of("bsu") != 0 || !kWidths.contains(name.substr(1))) return std::nullopt;
  return Format{.width = kWidths.at(name.substr(1)), .is_signed = name[0] == 's'};
}

}  // namespace warpline::test
