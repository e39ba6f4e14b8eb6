// For views with several kilobytes for each launch, where printf's numbers and a system call each would show.
#pragma once

#include <ostream>
#include <string>

namespace warpline {

/// Like "%.*f", with 1 to 6 decimals.
void append_fixed(std::string& text, double number, int decimals);

/// Moves the text to the stream once it is worth a system call. The caller writes what is left in the end.
inline void write_if_long(std::string& text, std::ostream& out) {
  if (text.size() < std::size_t{1} << 17) return;
  out << text;
  text.clear();
}

}  // namespace warpline
