#include "warpline/views/page.h"

#include <string_view>

#include "warpline/views/page_data.h"

namespace warpline {
namespace {

using namespace std::string_view_literals;

constexpr struct {
  std::string_view before_data;
  std::string_view after_data;
} kPage{
#include "page.inc"
};

/// With no '<' left, no name can end the script element that holds the JSON, or start a comment in it.
void write_inside_script(std::string_view json, std::ostream& out) {
  for (std::size_t at = json.find('<'); at != json.npos; at = json.find('<')) {
    out << json.substr(0, at) << "\\u003c";
    json.remove_prefix(at + 1);
  }
  out << json;
}

}  // namespace

void write_page(const Report& report, std::ostream& out) {
  out << kPage.before_data;
  write_inside_script(page_data(report), out);
  out << kPage.after_data;
}

}  // namespace warpline
