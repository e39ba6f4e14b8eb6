#pragma once

#include <string>
#include <string_view>

namespace warpline::csv {

/// Appends a quoted field. One that a spreadsheet would take for a formula gets an apostrophe in front.
void append_text(std::string& line, std::string_view text);

}  // namespace warpline::csv
