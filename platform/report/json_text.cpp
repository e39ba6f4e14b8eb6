#include "warpline/report/json_text.h"

#include <fmt/compile.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpline::json_text {
namespace {

bool is_plain(std::string_view string) {
  return std::ranges::all_of(string, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
}

}  // namespace

void append(std::string& text, double number) {
  char digits[32];
  const std::string_view written(digits, fmt::format_to(digits, FMT_COMPILE("{}"), number));
  text += written;
  if (std::ranges::all_of(written, [](char c) { return c == '-' || (c >= '0' && c <= '9'); })) text += ".0";
}

void append(std::string& text, std::string_view string) {
  if (is_plain(string)) {
    ((text += '"') += string) += '"';
  } else {
    text += nlohmann::json(string).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

std::string take_string(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  if (!text.starts_with('"') || end >= text.size()) throw std::runtime_error("expected a string");
  const std::string_view literal = text.substr(0, end + 1);
  const std::string_view inside = text.substr(1, end - 1);
  text.remove_prefix(literal.size());
  return is_plain(inside) ? std::string(inside) : nlohmann::json::parse(literal).get<std::string>();
}

}  // namespace warpline::json_text
