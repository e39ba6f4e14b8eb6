#include "warpline/driver/listener.h"

#include <fmt/core.h>

#include <cstdio>

namespace warpline::driver {

// Through stdio, so that the text keeps its place among the program's own.
void Listener::printed(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); }

void Listener::warned(std::string_view message) { fmt::print(stderr, "warpline: warning: {}\n", message); }

}  // namespace warpline::driver
